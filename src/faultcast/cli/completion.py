"""What the shell offers for a word. Nothing slow may be imported, as it runs on every Tab."""

import glob
from pathlib import Path

import click
from click.shell_completion import CompletionItem


def files(ctx: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    return [CompletionItem(word, "file")]


def tables(ctx: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    """Files and, once the word begins a name, data sets."""
    from faultcast.tables.catalogue import names

    named = [name for name in names() if word and name.startswith(word)]
    if not named:
        return files(ctx, param, word)
    # A shell offers either its own paths or the words that it is given.
    paths = (path + "/" * Path(path).is_dir() for path in glob.glob(f"{glob.escape(word)}*"))  # noqa: PTH207
    return [CompletionItem(each) for each in [*sorted(paths), *named]]


def steps(ctx: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    from faultcast.model.registry import STEPS

    return [CompletionItem(n, help=e.summary) for n, e in STEPS.items() if n.startswith(word)]


def methods(ctx: click.Context, param: click.Parameter, word: str) -> list[CompletionItem]:
    """The steps that can follow those before the last ``+``."""
    from faultcast.model.registry import ROLES, STEPS

    *before, begun = word.split("+")
    known = (STEPS.get(step.partition("(")[0]) for step in before)
    reached = max((ROLES.index(entry.role) for entry in known if entry), default=-1)
    offers = [
        CompletionItem(
            "+".join([*before, name]) + "+" * (entry.role != "learn"), help=entry.summary
        )
        for name, entry in STEPS.items()
        if name.startswith(begun) and ROLES.index(entry.role) > reached
    ]
    if len(offers) == 1 and offers[0].value.endswith("+"):  # the shell would end the word here
        return methods(ctx, param, offers[0].value)
    return offers


def scores(ctx: click.Context, param: click.Parameter, word: str) -> list[str]:
    from faultcast.stats.scores import TITLES

    return [name for name in TITLES if name.startswith(word)]
