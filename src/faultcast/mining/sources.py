"""The metrics of a repository's blobs, each measured once."""

from collections.abc import Iterable, Iterator, Mapping
from typing import cast

from faultcast import progress
from faultcast.mining.cache import Cache
from faultcast.mining.git import Repository
from faultcast.mining.languages import Language, language_of
from faultcast.mining.screening import MAX_BYTES, TOO_LARGE
from faultcast.mining.source import METRICS_FORMAT, Source

ABSENT = "missing from this copy of the repository"
_SPARE = 20_000  # measured blobs that are kept although the last run had no use for them


class Sources:
    """Call `save` to keep what was measured for the next run."""

    def __init__(self, repository: Repository, n_jobs: int | None) -> None:
        self._repository, self._n_jobs = repository, n_jobs
        self._cache = Cache(repository.folder)
        stored = self._cache.load("metrics", METRICS_FORMAT) or {"all": b""}
        self._stored = dict(line.split(b"\t", 1) for line in stored["all"].splitlines())
        self._used: dict[bytes, Source] = {}
        self._has_grown = False

    def of(self, files: Mapping[str, str]) -> dict[str, Source]:
        """The metrics of each path's blob."""
        self.prepare(files.items())
        return {path: self._used[_key(path, blob)] for path, blob in files.items()}

    def prepare(self, files: Iterable[tuple[str, str]]) -> None:
        """Measure these paths and blobs together, which lets a large batch use every core."""
        wanted = {key: file for file in files if (key := _key(*file)) not in self._used}
        for key in wanted.keys() & self._stored.keys():
            self._used[key] = Source.from_bytes(self._stored[key])
        if not (unmeasured := {key: wanted[key] for key in wanted if key not in self._stored}):
            return
        from faultcast.mining.measuring import measure_many

        readable: list[bytes] = []
        with progress.task("Measuring code", len(unmeasured)) as advance:
            measured = measure_many(self._contents(unmeasured, readable), self._n_jobs)
            for position, source in enumerate(measured):
                self._used[key := readable[position]] = source
                self._stored[key], self._has_grown = source.to_bytes(), True
                advance(1)

    def _contents(
        self, files: Mapping[bytes, tuple[str, str]], readable: list[bytes]
    ) -> Iterator[tuple[bytes, Language]]:
        for key, (path, blob) in files.items():
            found = self._repository.describe(blob.encode())
            if found is None or found[1] > MAX_BYTES:
                self._used[key] = Source(skipped=TOO_LARGE if found else ABSENT)
            else:
                readable.append(key)
                yield cast(bytes, self._repository.read(blob)), cast(Language, language_of(path))

    def save(self) -> None:
        if self._has_grown:
            spare = [key for key in self._stored if key not in self._used][-_SPARE:]
            keys = [*spare, *(key for key in self._used if key in self._stored)]
            content = b"\n".join(key + b"\t" + self._stored[key] for key in keys)
            self._cache.save("metrics", METRICS_FORMAT, {"all": content})
            self._has_grown = False


def _key(path: str, blob: str) -> bytes:
    return f"{blob} {cast(Language, language_of(path)).name}".encode()
