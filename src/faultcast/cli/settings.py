"""Defaults for the flags, from ``faultcast.toml`` or ``[tool.faultcast]`` in ``pyproject.toml``."""

import os
import tomllib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, cast

import click

from faultcast.cli import completion
from faultcast.errors import SettingsError, did_you_mean
from faultcast.files import expand_home

STEPS = "faultcast.steps"  # the key of the steps' settings in the context's ``meta``
# One name for the files of several commands would have each overwrite the other's.
_PER_COMMAND = {"output", "html"}
# A cloned repository must not send its reader to a cluster, which could run code in return.
# Nor may it choose where a token goes, where models come from, or who can reach a server.
_ONLY_TYPED = {"scheduler", "publish", "name", "server", "registry", "database", "host"}
_ONLY_TYPED |= {"repo", "staged", "worktree", "pr-labels"}  # they say what is under review
_NOT_INHERITED = {
    "predict": {"label", "id"},  # a model remembers them, and the next release may have no label
    "scan": {"method", "set"},  # those meant for a table could make it take hours
    "reproduce": {"repeats", "trials"},  # a paper has its own
}


def apply_settings(ctx: click.Context) -> None:
    """Take the defaults of the command about to run from the working folder's settings."""
    name = str(ctx.invoked_subcommand)
    params = cast(click.Group, ctx.command).commands[name].params
    # For a review, the file here may be part of the change.
    if name != "review" and not any(param.callback is _apply_for_path for param in params):
        ctx.default_map = {name: _defaults(ctx, name, Path.cwd())}


def _apply_for_path(ctx: click.Context, param: click.Parameter, path: str) -> str:
    place = Path(os.path.realpath(expand_home(path)))
    if place.exists():
        folder = place if place.is_dir() else place.parent
        ctx.default_map = _defaults(ctx.find_root(), str(ctx.command.name), folder)
    return path


path_argument = click.argument(
    "path", default=".", is_eager=True, callback=_apply_for_path, shell_complete=completion.files
)
"""The argument of a command that takes its settings from the folder that it is given."""


def _defaults(ctx: click.Context, command: str, start: Path) -> dict[Any, Any]:
    """One command's settings for a folder. It may be a stranger's, so no path may lead out."""
    folders = list(_up_to_root(start))
    root = folders[-1] if (folders[-1] / ".git").exists() else None

    def is_inside(file: Path, folder: Path) -> bool:
        target, limit = Path(os.path.realpath(file)), root or folder
        in_git = ".git" in map(str.casefold, target.parts[len(limit.parts) :])
        return target.is_relative_to(limit) and not in_git

    def read(file: Path) -> bytes | None:
        if file.is_file() and is_inside(file, file.parent):
            return file.read_bytes()
        if file.is_file() and file.name == "faultcast.toml":
            raise SettingsError(f"{file} is a link that leads out of its project. Copy it in.")
        return None

    path, document = _find(folders, read)
    defaults = {}
    for key, option, value in _by_command(ctx, path, document)[command]:
        if isinstance(option.type, click.Path) and not isinstance(value, dict | list):
            if "\0" in str(value) or not is_inside(file := path.parent / str(value), path.parent):
                raise SettingsError(
                    f"In {path}, '{key}' must be within {root or path.parent} and outside .git, "
                    f"which {value!r} is not. For safety, only the flag --{key} can lead there."
                )
            value = os.path.realpath(file)
        defaults[option.name] = _as_typed(path, key, option, value)
    return defaults


def stored_settings(
    ctx: click.Context, folder: str, read: Callable[[str], bytes | None]
) -> dict[Any, Any]:
    """One command's settings in a revision, with paths from its root, as ``read`` takes them."""
    path, document = _find(
        [Path(folder), *Path(folder).parents], lambda file: read(file.as_posix())
    )
    return {
        option.name: path.parent / str(value)
        if isinstance(option.type, click.Path)
        else _as_typed(path, key, option, value)
        for key, option, value in _by_command(ctx.find_root(), path, document)[
            str(ctx.command.name)
        ]
    }


def _by_command(
    ctx: click.Context, path: Path, document: dict[str, Any]
) -> dict[str, list[tuple[str, click.Option, Any]]]:
    commands = cast(click.Group, ctx.command).commands
    flags = {name: _flags(command) for name, command in commands.items()}
    shared = {flag for known in flags.values() for flag in known} - _PER_COMMAND
    steps = _table(path, "steps", document.pop("steps", {}))
    ctx.meta[STEPS] = {
        step: {key.replace("-", "_"): value for key, value in _table(path, step, given).items()}
        for step, given in steps.items()
    }
    sections = {name: _table(path, name, document.pop(name, {})) for name in commands}
    top = _known(path, document, shared | {*commands, "steps"}, "")

    given = {}
    for name, known in flags.items():
        inherited = known.keys() - _NOT_INHERITED.get(name, set())
        values = {key: value for key, value in top.items() if key in inherited}
        values |= _known(path, sections[name], set(known), f" under [{name}]")
        given[name] = [(key, known[key], value) for key, value in values.items()]
    return given


def _up_to_root(start: Path) -> Iterator[Path]:
    """From a folder up to the root of its repository."""
    for folder in (start, *start.parents):
        yield folder
        if (folder / ".git").exists():
            break


def _find(
    folders: Iterable[Path], read: Callable[[Path], bytes | None]
) -> tuple[Path, dict[str, Any]]:
    """The settings in the first folder that has any."""
    for folder in folders:
        if (content := read(path := folder / "faultcast.toml")) is not None:
            return path, _parse(path, content)
        content = read(path := folder / "pyproject.toml") or b""
        try:
            tools = _parse(path, content).get("tool")
        except SettingsError:
            if b"tool.faultcast" in content:
                raise
            continue  # it is other tools' business
        if isinstance(tools, dict) and "faultcast" in tools:
            return path, _table(path, "tool.faultcast", tools["faultcast"])
    return Path("faultcast.toml"), {}


def _parse(path: Path, content: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid TOML in UTF-8: {error}.") from error


def _flags(command: click.Command) -> dict[str, click.Option]:
    options = (param for param in command.params if isinstance(param, click.Option))
    named = {max(option.opts, key=len).lstrip("-"): option for option in options}
    return {name: option for name, option in named.items() if name not in _ONLY_TYPED}


def _table(path: Path, name: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise SettingsError(f"In {path}, '{name}' must be a table of settings, not {value!r}.")
    return value


def _known(path: Path, values: dict[str, Any], keys: set[str], where: str) -> dict[str, Any]:
    spelt = {key.replace("_", "-"): value for key, value in values.items()}
    for key in sorted(spelt.keys() - keys):
        hint = did_you_mean(key, sorted(keys))
        if key in _PER_COMMAND and not where:
            hint = "Put it under a command, such as [train]."
        elif key in _ONLY_TYPED:
            hint = f"For safety, only the flag --{key} can set it."
        raise SettingsError(f"{path} has no use for '{key}'{where}. {hint}")
    return spelt


def _as_typed(path: Path, key: str, option: click.Option, value: Any) -> Any:
    """The value as if typed after its flag, so that click checks it in the same way."""
    values = value if isinstance(value, list) and option.multiple else [value]
    if any(isinstance(each, dict | list) for each in values):
        raise SettingsError(f"In {path}, '{key}' takes a plain value, not {value!r}.")
    try:
        typed = [option.type.convert(str(each), option, None) for each in values]
    except click.BadParameter as error:
        raise SettingsError(f"In {path}, '{key}' is not valid: {error.message}") from error
    return typed if option.multiple else typed[0]
