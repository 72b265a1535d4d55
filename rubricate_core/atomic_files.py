"""Write files so that a kill never leaves half of one, and so that two runs never write the same."""

import errno
import glob
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PARTIAL, _SCRATCH_DIGITS = ".partial-", 12
# What network shares, memory cards and mounted buckets answer to a call that they do not offer.
_UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to write a file or a folder, which then takes `target`'s place in one step."""
    with _scratch(target.parent, f".{target.name}{_PARTIAL}") as (scratch, mode):
        yield (staged := scratch / target.name)
        _settle(staged, mode)
        if staged.is_dir() and target.is_dir():
            target.rename(scratch / f"{target.name}.old")
        elif target.exists():
            with suppress(OSError):  # not every file system has permissions
                shutil.copymode(target, staged)
        staged.replace(target)


@contextmanager
def replacing_files(folder: Path, order: Callable[[str], int] = len) -> Iterator[Path]:
    """An empty folder, whose files then move into `folder` one by one, in the `order` of their names."""
    with _scratch(folder, _PARTIAL) as (scratch, mode):
        yield scratch
        _settle(scratch, mode)
        for file in sorted(filter(Path.is_file, scratch.rglob("*")), key=lambda file: order(file.name)):
            (target := folder / file.relative_to(scratch)).parent.mkdir(exist_ok=True)
            with suppress(OSError):  # it may be new
                shutil.copymode(target, file)
            file.replace(target)


@contextmanager
def exclusive(
    target: Path, *, wait: bool = False, inside: bool = False, salvage: Callable[[], None] = lambda: None
) -> Iterator[None]:
    """Keep other processes from writing `target` or, with `inside`, the files in it.

    The system frees the lock of a process that is killed, and the next one clears away what that left half written,
    once `salvage` has had its pick.
    """
    from filelock import FileLock, Timeout  # it imports asyncio, which takes long

    folder, stem = (target, "") if inside else (target.parent, f".{target.name}")
    lock = FileLock(folder / f"{stem or '.rubricate'}.lock", timeout=-1 if wait else 0, fallback_to_soft=False)
    try:
        with _where_supported():
            lock.acquire()
    except Timeout:
        raise BlockingIOError(f"Another run is writing {target}. Wait for it, or write elsewhere.") from None
    try:
        salvage()
        for left_over in folder.glob(f"{glob.escape(stem)}{_PARTIAL}{'[0-9a-f]' * _SCRATCH_DIGITS}"):
            if lock.is_locked:  # without a lock, it may be a living run's
                shutil.rmtree(left_over, ignore_errors=True)
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            os.unlink(lock.lock_file)
        lock.release()


@contextmanager
def _scratch(parent: Path, prefix: str) -> Iterator[tuple[Path, int]]:
    """A folder that others cannot look into, and the usual permissions of a file."""
    # On Windows, a file that is moved out of one of tempfile's folders stays its owner's alone.
    (scratch := parent / f"{prefix}{uuid.uuid4().hex[:_SCRATCH_DIGITS]}").mkdir(parents=True)
    try:
        mode = scratch.stat().st_mode
        with suppress(OSError):
            scratch.chmod(mode & ~0o077)
        yield scratch, mode & 0o666
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except (OSError, NotImplementedError) as error:
        if getattr(error, "errno", errno.ENOSYS) not in _UNSUPPORTED:
            raise


def _settle(path: Path, mode: int) -> None:
    """Put each file on the disk, with the usual permissions: safetensors writes for the owner alone."""
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        with suppress(OSError):
            file.chmod(mode)
        with file.open("rb+") as stream, _where_supported():
            os.fsync(stream.fileno())
