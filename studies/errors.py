"""The one error that users are meant to read."""


class InputError(Exception):
    """Bad input. The message says where, what, and what to do, and is shown as it is."""
