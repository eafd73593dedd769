"""Input past each limit in docs/limits.md. Values are written out, so that they check the docs."""
