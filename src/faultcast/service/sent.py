"""The one way from a caller's bytes to the table readers, which otherwise take any path."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from faultcast.errors import DataError


@dataclass(frozen=True)
class SentFile:
    """A table as it arrived. ``name`` is only ever shown, and ``sheet`` picks from a workbook."""

    name: str
    content: bytes
    sheet: str | None = None

    @contextmanager
    def as_source(self) -> Iterator[str]:
        """A source for `load_table` that leads to these bytes and to nothing else."""
        if self.sheet and not re.fullmatch(r"[^/\\#\x00-\x1f]{1,100}", self.sheet):
            raise DataError(f"{self.sheet!r} cannot name a sheet. Rename the sheet.")
        # The readers quote a file's name in their messages, and take a hint from its ending.
        name = re.sub(r"[^\w .,()+-]", "_", self.name)[-60:].strip(" .") or "table"
        with tempfile.TemporaryDirectory(prefix="faultcast-") as folder:
            path = Path(folder, name)
            path.write_bytes(self.content)
            yield f"{path}#{self.sheet}" if self.sheet else str(path)
