"""The flags that choose which files count as source."""

from typing import Any

import click


def selection_options(command: Any) -> Any:
    """Add ``--include`` and ``--exclude``, as the keywords of `Selection`."""
    include = click.option(
        "--include",
        metavar="PATTERN",
        multiple=True,
        help="Count these as source though they look like tests, examples, or others' code.",
    )
    exclude = click.option(
        "--exclude",
        metavar="PATTERN",
        multiple=True,
        help="Leave these out. Patterns are as in .gitignore, such as legacy/ or '*.sql'.",
    )
    return include(exclude(command))
