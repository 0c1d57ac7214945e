"""What ``train`` shows."""

from collections import defaultdict
from typing import Any

from faultcast.model.choice import Choice
from faultcast.model.training import Training
from faultcast.report import quality, terminal
from faultcast.report.exports import as_csv, as_json
from faultcast.report.text import decimal, percent
from faultcast.stats.scores import TITLES
from faultcast.tables import Table
from faultcast.tables.words import count

MOST_RULES = 25
SAMPLE_MEASURES = {
    "distance": "Mean column distance",
    "correlation_error": "Correlation error",
    "detection_auc": "AUC of telling them from real rows",
    "nearness": "Distance to the nearest training row",
    "copies": "Share that copy a training row",
}


def render(training: Training, format: str) -> str:
    if format == "json":
        return as_json(training.to_json())
    if format == "csv":
        return as_csv(quality.score_records(training.quality))
    if format == "html":
        from faultcast.report.training_page import training_page

        return training_page(training)

    rules = (training.rules or "").splitlines()
    if len(rules) > MOST_RULES:
        rules[MOST_RULES:] = [
            f"... and {len(rules) - MOST_RULES:,} more, in --html or --format json"
        ]
    samples = sample_rows(training)
    return terminal.page(
        terminal.facts(summary(training)),
        *(block for choice in training.fitted.choices for block in _choice(choice)),
        terminal.lines(rules) if rules else None,
        terminal.table(["Sample quality", "Samples", "Real rows"], samples, right=[1, 2])
        if samples
        else None,
        quality.score_table(training.quality),
        quality.verdict(training.quality),
    )


def table_size(table: Table) -> str:
    size = f"{table.name}: {count(len(table), 'module')}"
    if table.y is None or not len(table):
        return f"{size}, no labels"
    return f"{size}, {table.y.sum():,} defective ({percent(table.y.mean())})"


def table_facts(table: Table) -> list[tuple[str, str]]:
    """What each column is used for, and what reading chose or skipped."""
    roles, left_out = table.roles, defaultdict(list)
    for name, why in roles.excluded.items():
        left_out[why].append(name)
    categories = f" (categories: {', '.join(roles.categories)})" if roles.categories else ""
    return [
        ("Label", roles.positive),
        ("Metrics", f"{len(roles.features)}{categories}"),
        ("Names", ", ".join(roles.ids)),
        ("Size", roles.size or "none, so the baseline ranks by all metrics together"),
        *(("Left out", f"{', '.join(names)}: {why}") for why, names in left_out.items()),
        *(("Note", note) for note in table.notes),
    ]


def summary(training: Training) -> list[tuple[str, str]]:
    """What was read and chosen, a labelled line each."""
    table, model, roles = training.table, training.model, training.table.roles
    selected = [roles.features[index] for index in sorted(set(model.predictor.form.column))]
    dropped = len(table) - model.record["rows"]
    networks = [
        f"{name}{'' if name == model.method else ', on one inner fold'}: "
        f"{network['epochs']} epochs; {network['stopped']}"
        for name, network in training.networks().items()
    ]
    facts = [
        ("Data", table_size(table)),
        *table_facts(table),
        ("Note", f"Training drops {dropped:,} rows with missing values." if dropped else ""),
        ("Method", model.method),
        ("Selected", ", ".join(selected) if training.fitted.method.step("select") else ""),
        *(("Tuned", _search(search.to_json())) for search in training.fitted.searches),
        *(("Network", network) for network in networks),
        ("Threshold", quality.threshold(model)),
        ("Tested by", training.quality.how),
    ]
    return [(label, value) for label, value in facts if value]


def _search(search: dict[str, Any]) -> str:
    if not search["trials"]:
        return f"{search['method']} has no settings left to search"
    return f"{search['best']} was the best of {len(search['trials'])} settings on training rows"


def sample_rows(training: Training) -> list[list[str]]:
    if (samples := training.sample_quality) is None:
        return []
    return [[title, *map(decimal, getattr(samples, key))] for key, title in SAMPLE_MEASURES.items()]


def choice_table(choice: Choice) -> tuple[list[str], list[list[str]]]:
    """The measures behind a choice, with a column for each candidate."""
    keys = ["mcc", "auc", "precision", "recall", "specificity", "f1", "accuracy", "r2", "mse"]
    rows = [[TITLES[key], *(decimal(s[key], 3) for s in choice.scores.values())] for key in keys]
    if choice.fuzzy:
        rows.append(
            ["Fuzzy merit", *(decimal(c.score, 1) for c in choice.fuzzy.candidates.values())]
        )
    return ["Inner folds", *choice.scores], rows


def choice_reason(choice: Choice) -> str:
    if not choice.fuzzy:
        return f"{choice.winner} has the best MCC on held-out training rows."
    candidates = choice.fuzzy.candidates
    passed_over = [
        f" {name} scores higher but "
        + (
            f"is nowhere better than {rival.dominated_by}."
            if rival.dominated_by
            else "flags no better than chance."
        )
        for name, rival in candidates.items()
        if rival.score > candidates[choice.winner].score
    ]
    return f"The fuzzy layer chose {choice.winner}." + "".join(passed_over)


def _choice(choice: Choice) -> list[Any]:
    headers, rows = choice_table(choice)
    fired = choice.fuzzy.candidates[choice.winner].rules[:4] if choice.fuzzy else ()
    return [
        terminal.table(headers, rows, right=range(1, len(headers))),
        terminal.lines(
            [choice_reason(choice), *(f"  {rule.strength:.2f}  {rule.text}" for rule in fired)]
        ),
    ]
