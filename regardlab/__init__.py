"""Wires the apps together: settings, URLs, the command, the demo and the replication."""

__version__ = "0.1.0"
