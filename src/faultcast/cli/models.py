"""``faultcast models``."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from faultcast import progress
from faultcast.cli import options
from faultcast.cli.output import emit

if TYPE_CHECKING:
    from faultcast.model.store import Version

registry_option = click.option(
    "--registry",
    metavar="URL",
    help="The model store: a folder, or a URL such as s3://bucket/models.  "
    "[default: FAULTCAST_REGISTRY, or a folder in your user data]",
)


@click.group(short_help="Keep named, versioned models in a store.")
def models() -> None:
    """Keep named models with immutable versions, of which one is promoted.

    NAME alone stands for the promoted version. Others are NAME@3, NAME@latest, and NAME@previous
    for the one that was promoted before.
    """


@models.command()
@click.argument("model", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("name")
@click.option("--promote", is_flag=True, help="Promote it too. A first version always is.")
@registry_option
@options.format_option()
def push(model: Path, name: str, promote: bool, registry: str | None, format: str) -> None:
    """Add the file MODEL as the next version of NAME."""
    from faultcast.model.storage import read_model_file
    from faultcast.model.store import ModelStore

    store = ModelStore(registry)
    version = store.push(name, read_model_file(model), str(model))
    if promote:
        store.promote(str(version))
    _emit(version, format)
    if store.promoted(name) == version.version:
        progress.note(f"Pushed to {store.location}, and promoted.")
    else:
        progress.note(
            f"Pushed to {store.location}. To serve it: faultcast models promote {version}"
        )


@models.command("list")
@click.argument("name", required=False)
@registry_option
@options.format_option()
def list_(name: str | None, registry: str | None, format: str) -> None:
    """List the models, or the versions of NAME."""
    from faultcast.model.store import ModelStore
    from faultcast.report.records import render_records

    store = ModelStore(registry)
    if name is None:
        records = [asdict(each.promoted) | {"latest": each.latest} for each in store.listings()]
        records = [record | {"promoted": record["version"]} for record in records]
        shown = ["name", "promoted", "latest", "method", "data", "pushed"]
    else:
        promoted = store.promoted(name)
        records = [asdict(v) | {"promoted": v.version == promoted} for v in store.versions(name)]
        shown = ["version", "promoted", "method", "data", "pushed", "verdict"]
    empty = f"There are no models in {store.location}. Add one with faultcast models push."
    emit(render_records("versions" if name else "models", records, format, shown, empty))


@models.command()
@click.argument("name")
@click.option(
    "-o",
    "--output",
    type=options.OUTPUT_FILE,
    help="Where to save the model.  [default: NAME@N.faultcast]",
)
@registry_option
def pull(name: str, output: Path | None, registry: str | None) -> None:
    """Save NAME or NAME@VERSION as a model file, checking its checksum."""
    from faultcast.model.store import ModelStore

    store = ModelStore(registry)
    version = store.find(name)
    output = output or Path(f"{version}.faultcast")
    emit(store.read(version), output)
    progress.note(f"Saved {version} to {output}.")


@models.command()
@click.argument("name")
@click.argument("version", required=False)
@registry_option
@options.format_option()
def promote(name: str, version: str | None, registry: str | None, format: str) -> None:
    """Make a version the one that NAME stands for: by default, the latest.

    Write NAME VERSION or NAME@VERSION. An older version, or NAME@previous, rolls back. Running
    servers follow within about a second.
    """
    from faultcast.model.store import ModelStore

    reference = name if "@" in name and not version else f"{name}@{version or 'latest'}"
    promoted = ModelStore(registry).promote(reference)
    _emit(promoted, format)
    progress.note(f"{promoted.name} now stands for version {promoted.version}.")


def _emit(version: Version, format: str) -> None:
    from faultcast.report.exports import as_csv, as_json

    record = asdict(version)
    emit({"json": as_json(record), "csv": as_csv([record])}.get(format, f"{version}\n"))
