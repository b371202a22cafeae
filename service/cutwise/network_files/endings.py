"""How networks' files are named. Apart from their readers, so that the command line can tell them quickly."""

# The last three are there to be told which formats to save.
NETWORK_ENDINGS = (".dne", ".dnet", ".xdsl", ".xml", ".xmlbif", ".bifxml", ".bif", ".net", ".neta")
