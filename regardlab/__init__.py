"""Wires the apps together: settings, URLs, the command, the demo and the replication."""
