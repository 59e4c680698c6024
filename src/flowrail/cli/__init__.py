"""The `flowrail` command."""
