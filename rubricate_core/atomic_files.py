"""Write files so that a kill never leaves half of one, and so that two runs never write the same."""

import errno
import glob
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PARTIAL = ".partial-"
# What network shares, memory cards and mounted buckets answer to a call that they do not offer.
_UNSUPPORTED = (errno.ENOSYS, errno.ENOLCK, errno.ENOTSUP, errno.EOPNOTSUPP, errno.EINVAL)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path at which to write a file or a folder, which then takes `target`'s place in one step."""
    with _scratch(target.parent, f".{target.name}{_PARTIAL}") as scratch:
        yield (staged := scratch / target.name)
        _settle(staged)
        if staged.is_dir() and target.is_dir():
            target.rename(scratch / f"{target.name}.old")
        elif target.exists():
            with suppress(OSError):  # not every file system has permissions
                shutil.copymode(target, staged)
        staged.replace(target)


@contextmanager
def replacing_files(folder: Path, last: str = "") -> Iterator[Path]:
    """An empty folder, whose files then move into `folder` one by one. The file named `last` moves last."""
    with _scratch(folder, _PARTIAL) as scratch:
        yield scratch
        _settle(scratch)
        for file in sorted(filter(Path.is_file, scratch.rglob("*")), key=lambda file: file.name == last):
            (target := folder / file.relative_to(scratch)).parent.mkdir(exist_ok=True)
            file.replace(target)


@contextmanager
def exclusive(target: Path, *, wait: bool = False, inside: bool = False) -> Iterator[None]:
    """Keep other processes from writing `target` or, with `inside`, the files in it.

    The system frees the lock of a process that is killed, and the next one clears away what that left half written.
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
        for left_over in folder.glob(f"{glob.escape(stem)}{_PARTIAL}*"):
            if lock.is_locked:  # without a lock, it may be a living run's
                shutil.rmtree(left_over, ignore_errors=True)
        yield
    finally:
        with suppress(OSError):  # Windows removes it on release
            os.unlink(lock.lock_file)
        lock.release()


@contextmanager
def _scratch(parent: Path, prefix: str) -> Iterator[Path]:
    # tempfile's folders are for their owner alone, and on Windows a file keeps those rights when it is moved out.
    (scratch := parent / f"{prefix}{uuid.uuid4().hex[:12]}").mkdir(parents=True)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


@contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except (OSError, NotImplementedError) as error:
        if getattr(error, "errno", errno.ENOSYS) not in _UNSUPPORTED:
            raise


def _settle(path: Path) -> None:
    """Put each file on the disk, with the usual permissions: safetensors writes for the owner alone."""
    for file in [path] if path.is_file() else filter(Path.is_file, path.rglob("*")):
        with suppress(OSError):
            file.chmod(file.parent.stat().st_mode & 0o666)
        with file.open("rb+") as stream, _where_supported():
            os.fsync(stream.fileno())
