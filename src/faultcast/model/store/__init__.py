"""The model store: named models with immutable, checksummed versions and a promoted one."""

from faultcast.model.store.shelf import StoreError, home_folder
from faultcast.model.store.versions import (
    NAME,
    REFERENCE,
    Listing,
    ModelStore,
    NotInStoreError,
    Version,
)

__all__ = [
    "NAME",
    "REFERENCE",
    "Listing",
    "ModelStore",
    "NotInStoreError",
    "StoreError",
    "Version",
    "home_folder",
]
