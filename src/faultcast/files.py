"""Where faultcast keeps its files, and how it writes them."""

import os
from pathlib import Path


def expand_home(path: str | os.PathLike[str]) -> Path:
    """As `Path.expanduser`, which raises on a name such as Excel's ``~$book.xlsx``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def cache_folder(name: str) -> Path:
    """A folder under ``FAULTCAST_CACHE`` or the user's cache. It may not exist yet."""
    import platformdirs  # not for a command's --help

    root = os.environ.get("FAULTCAST_CACHE") or platformdirs.user_cache_dir("faultcast")
    return expand_home(root) / name


def write_atomically(path: str | os.PathLike[str], content: bytes | str) -> None:
    """Replace ``path`` whole or not at all."""
    data = content.encode() if isinstance(content, str) else content
    if Path(path).exists() and not Path(path).is_file():  # a pipe or device must stay one
        Path(path).write_bytes(data)
        return
    target = Path(path).resolve()
    draft = target.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        with draft.open("xb") as file:
            if target.exists():
                draft.chmod(target.stat().st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error
    finally:
        draft.unlink(missing_ok=True)
