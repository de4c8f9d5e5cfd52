"""Writing a file so that it is either whole or untouched."""

import contextlib
import errno
import io
import os
import stat
from typing import BinaryIO

FilePath = str | os.PathLike[str]


def write_atomically(path: FilePath | BinaryIO, content: bytes) -> None:
    """Write beside `path`, flush to the disk, and rename. A link or a file's mode is kept."""
    if isinstance(path, io.RawIOBase):  # It may take only a part, and fail when given the rest.
        rest = memoryview(content)
        while rest:
            rest = rest[path.write(rest) or 0 :]
        return
    if hasattr(path, "write"):  # An open file is the caller's to keep whole.
        path.write(content)
        return
    path = os.fsdecode(path)
    if not os.path.basename(path) or (os.path.exists(path) and not os.path.isfile(path)):
        with open(path, "wb") as stream:  # A pipe or a device must not be replaced.
            stream.write(content)
        return
    if os.path.exists(path) and not os.access(path, os.W_OK):  # A rename would not ask.
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            with contextlib.suppress(FileNotFoundError):
                os.chmod(temporary, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, path) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
