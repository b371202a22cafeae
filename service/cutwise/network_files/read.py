"""The one way a file becomes a network. A format's parser is imported when a file needs it."""

import json
import re
from pathlib import Path
from typing import Literal

from cutwise.contract import limits
from cutwise.contract.code_page import AS_WINDOWS_1252
from cutwise.contract.errors import InputError, within
from cutwise.contract.models import Model, Notice, Result, examples
from cutwise.network_files.assembly import assemble
from cutwise.network_files.drafts import OTHER_KIND, Drafts
from cutwise.networks.model.network import Network

_NETICA = re.compile(r"~->\[DNET-|^[ \t]*bnet\s+\w+\s*\{", re.MULTILINE)


class NetworkFileOptions(Model):
    """How to read a network's file."""

    model_config = examples({"equations": "use"})

    equations: Literal["use", "ignore"] = "use"
    """With `use`, a binned Netica node whose equation picks a known distribution for each state of its parents becomes
    an observation. With `ignore` it keeps its bins and its table."""


class NetworkFile(NetworkFileOptions):
    """A network's file, and how to read it."""

    file: Path
    """Netica text (`.dne`), GeNIe (`.xdsl`) or XMLBIF. The content tells them apart, whatever the name."""


class ImportedNetwork(Result):
    """The network in a file."""

    network: Network
    """The network, as the other operations take it."""
    warnings: list[Notice]
    """Where the network is not simply what the file's own program computes with."""


def read_network(request: NetworkFile) -> ImportedNetwork:
    with within("file"):
        limits.BODY_BYTES.check(request.file.stat().st_size)
        drafts = _drafts(request.file.read_bytes(), use_equations=request.equations == "use")
        network, warnings = assemble(drafts.nodes)
        return ImportedNetwork(network=network, warnings=[*drafts.warnings, *warnings])


def _drafts(raw: bytes, *, use_equations: bool) -> Drafts:
    codec = json.detect_encoding(raw)
    text = raw.decode(codec, AS_WINDOWS_1252).replace("\r\n", "\n").replace("\r", "\n")
    if text.lstrip().startswith("<"):
        from cutwise.network_files import genie, markup, xmlbif

        # XML states its own encoding, but an editor that adds a byte order mark leaves that statement as it was.
        root = markup.parse(raw if codec == "utf-8" else text)
        if reader := {"smile": genie.read, "BIF": xmlbif.read}.get(root.tag):
            return reader(root)
    elif _NETICA.search(text):
        from cutwise.network_files.netica import net

        return net.read(text, use_equations=use_equations)
    raise InputError(OTHER_KIND)
