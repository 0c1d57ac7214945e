"""``faultcast review``."""

import os
import posixpath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from faultcast.cli import completion, options
from faultcast.cli.output import emit
from faultcast.cli.settings import stored_settings
from faultcast.errors import SettingsError

if TYPE_CHECKING:
    from faultcast.mining.pending import Pending

FAILED = 1


@click.command(short_help="Score a commit, a range or uncommitted work; the gate for CI.")
@click.argument("range", required=False)
@click.option(
    "--repo", metavar="PATH", default=".", shell_complete=completion.files, help="The repository."
)
@click.option("--staged", is_flag=True, help="Review what git commit would commit.")
@click.option("--worktree", is_flag=True, help="Review all that is uncommitted, with new files.")
@click.option(
    "--fail-above",
    type=click.FloatRange(0, 100),
    metavar="P",
    help="Exit 1 if the change is riskier than P percent of this repository's, such as 90.",
)
@click.option(
    "--pr-labels", metavar="A,B", default="", show_default=False, help="The pull request's labels."
)
@click.option(
    "--waiver-label",
    metavar="NAME",
    default="risk-accepted",
    help="The label that lets a change through the gate.",
)
@options.top_option("hunks", "all in JSON and CSV, otherwise 5")
@options.format_option("markdown", "sarif", "github")
@options.selection_options
@options.fix_options
@click.pass_context
def review(
    ctx: click.Context,
    range: str | None,
    repo: str,
    staged: bool,
    worktree: bool,
    pr_labels: str,
    **flags: Any,
) -> None:
    """Say how likely a change is to need a fix, and which of its hunks to read first.

    RANGE is a commit, or a range such as main..HEAD, which is read from the merge base. Without it,
    the working tree is reviewed, or the last commit if the tree is clean. Settings come from the
    revision that the change is to join, never from the change.
    """
    from faultcast.mining.fixes import FixRules
    from faultcast.mining.pending import open_pending
    from faultcast.mining.selection import Selection
    from faultcast.report import review as report
    from faultcast.risk.changes.reviewing import assess

    with open_pending(repo, range, staged=staged, worktree=worktree) as pending:
        stored = stored_settings(ctx, pending.repository.prefix, pending.read_target)
        stored = {
            name: value
            for name, value in stored.items()
            if ctx.get_parameter_source(name) is ParameterSource.DEFAULT
        }
        flags |= stored
        listed = _target_copy(pending, flags["fix_list"], is_stored="fix_list" in stored)
        rules = FixRules.of(flags["fix_pattern"], flags["fix_list"], listed)
        labels = {label.strip().casefold() for label in pr_labels.split(",")} - {""}
        waiver = flags["waiver_label"] if flags["waiver_label"].casefold() in labels else None
        patterns = Selection(flags["include"], flags["exclude"])
        result = assess(pending, patterns, rules, flags["fail_above"], waiver)
    emit(report.render(result, flags["format"], flags["top"]))
    if result.failed:
        ctx.exit(FAILED)


def _target_copy(pending: Pending, file: Path | None, *, is_stored: bool) -> bytes | None:
    """The list of fixes as the target has it. Only one that was typed may be read from the disk."""
    if file is None:
        return None
    if is_stored:
        if (content := pending.read_target(posixpath.normpath(file.as_posix()))) is None:
            raise SettingsError(
                f"The settings name the fix list {file}, which is not in the revision that the "
                "change is to join. Commit it, or give it with --fix-list."
            )
        return content
    inside = os.path.relpath(file.parent.resolve() / file.name, pending.repository.path.resolve())
    path = posixpath.normpath(pending.repository.prefix + Path(inside).as_posix())
    return None if path.startswith("../") else pending.read_target(path)
