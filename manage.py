#!/usr/bin/env python
"""The same as the `regardlab` command."""

from regardlab.cli import main

if __name__ == "__main__":
    main()
