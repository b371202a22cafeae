"""One module per job. Every `Command` at the top level of a module here becomes a subcommand.

All of them are imported for `--help`, so they import numpy, pydantic and the rest of cutwise only inside functions.
"""
