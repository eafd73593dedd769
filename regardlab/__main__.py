import sys

from regardlab.cli import main
from regardlab.namespace import is_shadowed

if is_shadowed():  # `python -m` looks in the current folder first, where the user's audit.py lies.
    sys.path.append(sys.path.pop(0))
main()
