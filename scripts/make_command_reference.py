"""Write docs/commands.md from the commands themselves.

python scripts/make_command_reference.py
"""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path

import click

from faultcast.cli import SECTIONS, cli

PAGE = Path(__file__).resolve().parents[1] / "docs/commands.md"
OPENING = """\
<!-- Written by scripts/make_command_reference.py. -->
# Commands

Results go to standard output and progress to standard error. A flag's default can come from the
[settings file](settings.md). Flags marked … can be repeated.

| Exit code | Meaning |
|---|---|
| 0 | Success |
| 1 | The gate of `review` failed |
| 2 | The command could not run |
| 130 | It was interrupted with Ctrl-C |

## Shell completion

Tab completes commands, flags, choices, paths, data sets, and methods step by step.

| Shell | Add to | This line |
|---|---|---|
| bash 4.4 or later | `~/.bashrc` | `eval "$(_FAULTCAST_COMPLETE=bash_source faultcast)"` |
| zsh | `~/.zshrc`, after `compinit` | `eval "$(_FAULTCAST_COMPLETE=zsh_source faultcast)"` |
| fish | `~/.config/fish/completions/faultcast.fish` | `_FAULTCAST_COMPLETE=fish_source faultcast \\| source` |
"""  # noqa: E501


def blocks(command: click.Command, parent: click.Context) -> Iterator[str]:
    ctx = click.Context(command, parent, command.name)
    yield f"{'#' * (ctx.command_path.count(' ') + 2)} {ctx.command_path}"
    yield f"```text\n{' '.join([ctx.command_path, *command.collect_usage_pieces(ctx)])}\n```"
    yield inspect.cleandoc(command.help or "")
    if rows := [row(each, ctx) for each in command.params if isinstance(each, click.Option)]:
        yield "\n".join(["| Flag | Effect | Default |", "|---|---|---|", *rows])
    for inner in getattr(command, "commands", {}).values():
        yield from blocks(inner, ctx)


def row(option: click.Option, ctx: click.Context) -> str:
    flag, text = option.get_help_record(ctx) or ("", "")
    effect, _, default = text.partition("  [default: ")
    cells = f"`{flag}`{' …' * option.multiple}", effect, default.removesuffix("]")
    return "| " + " | ".join(re.sub(r"[|*]", r"\\\g<0>", cell) for cell in cells) + " |"


def reference() -> str:
    root = click.Context(cli, info_name="faultcast", **cli.context_settings)
    parts = [OPENING.rstrip()]
    for title, commands in SECTIONS.items():
        parts += [f"## {title}", *(block for each in commands for block in blocks(each, root))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="\n")
