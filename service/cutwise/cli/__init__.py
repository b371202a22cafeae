"""The `cutwise` command."""

from cutwise.cli.program import main as main
