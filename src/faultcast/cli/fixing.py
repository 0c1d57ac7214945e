"""The flags that say which commits are fixes."""

from pathlib import Path
from typing import Any

import click


def fix_options(command: Any) -> Any:
    pattern = click.option(
        "--fix-pattern",
        metavar="REGEX",
        help="What a fix's message matches, in place of the built-in rules.",
    )
    listed = click.option(
        "--fix-list",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        help="A file of bug ticket keys or commit ids, in place of the built-in rules.",
    )
    return pattern(listed(command))
