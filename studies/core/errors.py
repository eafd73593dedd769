"""The one error that users are meant to read, and the one that operators can mend."""

import errno


class InputError(Exception):
    """Bad input. The message says where, what, and what to do, and is shown as it is."""


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
