"""Fetching a public data set from its pinned commit into the cache."""

from pathlib import Path
from urllib.parse import quote

import pooch

from faultcast import files, progress
from faultcast.errors import DataError
from faultcast.tables.catalogue import Dataset

HOST = "https://raw.githubusercontent.com"


def download(dataset: Dataset) -> Path:
    """The cached file. One that is absent or fails its checksum is fetched anew."""
    url = f"{HOST}/{dataset.repository}/{dataset.commit}/{quote(dataset.upstream_path)}"
    path = files.cache_folder("data") / dataset.file

    def fetch(url: str, target: str, _: object) -> None:
        with progress.task(f"Downloading {dataset.name}"):
            pooch.HTTPDownloader(timeout=30)(url, target, None)

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, dataset.sha256, path.name, path.parent, downloader=fetch)
    except OSError as error:  # which the errors of requests are too
        raise DataError(
            f"Cannot download {dataset.name} from {url} into {path.parent} "
            f"({error.strerror or type(error).__name__}). Check the connection and the disk, or "
            f"set FAULTCAST_DATA to a folder that holds {dataset.file}. The tables "
            "example/release-1 and example/release-2 work offline."
        ) from error
    except ValueError as error:
        raise DataError(
            f"The download of {dataset.name} from {url} does not match its checksum, and was "
            "discarded. Try again, and check whether a proxy alters it."
        ) from error
    return path
