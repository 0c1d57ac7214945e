"""Why a change is risky, in terms of its code and never of a person."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultcast.forms.base import Floats
from faultcast.forms.linear import Linear
from faultcast.mining.activity import Activity
from faultcast.mining.edits import Counts
from faultcast.mining.messages import subject_of
from faultcast.mining.partners import Partners
from faultcast.mining.source import COMPLEX, Function
from faultcast.risk.changes.features import FEATURES
from faultcast.risk.changes.model import shipped_prior
from faultcast.risk.changes.reading import Reading
from faultcast.tables.words import count

_MOST = 4


def for_change(features: Floats, form: Linear) -> list[str]:
    """What lifts it most above a typical change."""
    lift = form.weights * (np.log1p(features) - np.log1p(shipped_prior().typical))
    said = _describe(dict(zip(FEATURES, features.tolist(), strict=True)))
    names = [list(FEATURES)[index] for index in np.argsort(-lift, kind="stable")]
    return [said[name] for name in names if name in said][:_MOST]


def _describe(values: dict[str, float]) -> dict[str, str]:
    def some(name: str, noun: str) -> str:
        return count(round(values[name]), noun)

    sentences = {  # each with the least value that is worth saying
        "lines_written": (1, f"Writes {some('lines_written', 'line')} of logic"),
        "lines_erased": (
            values["lines_written"] + 1,
            f"Removes {some('lines_erased', 'line')} of logic",
        ),
        "lines_moved": (1, f"Moves {some('lines_moved', 'line')} of logic"),
        "files": (4, f"Changes the code of {some('files', 'file')}"),
        "new_files": (1, f"Adds {some('new_files', 'source file')}"),
        "hunks_in_file": (5, f"Edits one file in {some('hunks_in_file', 'place')}"),
        "conditions": (1, "Changes conditions"),
        "handlers": (1, "Touches error handling"),
        "calls": (5, f"Writes {some('calls', 'call')}"),
        "indent": (20, "Works in deeply nested code"),
        "prior_file_fixes": (
            2,
            f"Changes a file that was fixed {some('prior_file_fixes', 'time')} in the last year",
        ),
        "prior_changes_nearby": (1.5, "Lands in code that has changed often of late"),
        "prior_fixes_nearby": (0.5, "Lands beside lines that recent fixes wrote"),
    }
    return {name: text for name, (least, text) in sentences.items() if values[name] >= least}


def omissions(reading: Reading) -> Iterator[str]:
    """What usually comes with such a change, and did not."""
    if not reading.tested:
        yield "No test changes with it"
    activity = reading.past.activity
    changes, words = activity.history.changes, activity.history.words
    altered = set(changes["file"][[file.row for file in reading.files]].tolist())
    touched = set(changes["file"][changes["commit"] == reading.n_commits].tolist())
    found = sorted(
        Partners(activity).missing(altered, reading.n_commits), key=lambda p: -p.together
    )
    latest = dict(zip(changes["file"].tolist(), range(len(changes)), strict=True)) if found else {}
    for file, partner, together, out_of in found:
        own, other = changes[latest[file]], changes[latest[partner]]
        if other["blob"] and partner not in touched:
            touched.add(partner)
            yield (
                f"Leaves {words[other['path']]} alone, which changed in {together} of the last "
                f"{out_of} commits to {words[own['path']]}"
            )


def for_hunk(
    counts: Counts, function: Function | None, fixes: Sequence[int], activity: Activity
) -> list[str]:
    lines = {"Writes": counts.written, "Removes": counts.erased, "Moves": counts.moved}
    verb = max(lines, key=lines.__getitem__)
    said = "Rewrites" if counts.written == counts.erased > 0 else verb
    why = [f"{said} {count(lines[verb], 'line')}"]
    why += ["Changes conditions"] * bool(counts.conditions_written or counts.conditions_erased)
    why += ["Touches error handling"] * bool(counts.handlers)
    if function and (complexity := function.metrics["complexity"]) >= COMPLEX:
        why.append(f"The function has complexity {complexity:.0f}")
    if fixes:
        history, latest = activity.history, max(fixes)
        named = f"{history.ids[latest][:10]} {subject_of(history.message(latest))}".strip()
        times = "once, in" if len(fixes) == 1 else f"at least {len(fixes)} times, last in"
        why.append(f"Fixed here {times} {named}")
    return why
