"""What is known of one source file, and how that is stored."""

import json
from dataclasses import dataclass, field

# Part of the key of anything stored. Raise it whenever the same file would measure differently.
METRICS_FORMAT = 4

LINE_METRICS = ("lines", "code_lines", "comment_lines", "blank_lines", "mixed_lines")
METRICS = (
    *LINE_METRICS,
    *("complexity", "nesting", "parameters", "calls"),
    *("operators", "operands", "distinct_operators", "distinct_operands"),
    *("loops", "returns", "handlers", "comparisons", "numbers", "strings", "todos"),
)
COMPLEX = 10  # McCabe's own limit


@dataclass(slots=True)
class Function:
    """Its metrics, names and calls leave out the nested functions that are listed themselves."""

    name: str  # with those of its classes and enclosing functions; overloads share one
    start_line: int  # from 1, counting line feeds as git does
    end_line: int
    parent: int | None  # the index of the enclosing function
    metrics: dict[str, float]
    names: tuple[str, ...]  # the distinct identifiers that it uses
    calls: tuple[str, ...]  # the distinct simple names that it calls


@dataclass(slots=True)
class Source:
    """A skipped file has no metrics, and one in an unparsed language has `LINE_METRICS` only."""

    metrics: dict[str, float] = field(default_factory=dict)
    functions: list[Function] = field(default_factory=list)  # in order of start
    test_spans: list[tuple[int, int]] = field(default_factory=list)  # first and last whole lines
    has_errors: bool = False  # the parser had to pass over some of it
    skipped: str | None = None  # why, in words that follow "it is"

    def to_bytes(self) -> bytes:
        functions = [
            (
                *(f.name, f.start_line, f.end_line, f.parent),
                *(list(f.metrics.values()), " ".join(f.names), " ".join(f.calls)),
            )
            for f in self.functions
        ]
        metrics = list(self.metrics.values())
        parts = METRICS_FORMAT, metrics, functions, self.test_spans, self.has_errors, self.skipped
        return json.dumps(parts, separators=(",", ":")).encode()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Source:
        """The inverse of `to_bytes`. Anything else raises ValueError."""
        try:
            version, metrics, rows, test_spans, has_errors, skipped = json.loads(stored)
            if version != METRICS_FORMAT:
                raise ValueError(f"These metrics have format {version}, not {METRICS_FORMAT}.")
            functions = [
                Function(*place, _named(values), tuple(names.split()), tuple(calls.split()))  # type: ignore[call-arg]
                for *place, values, names, calls in rows
            ]
            spans = [(first, last) for first, last in test_spans]
            return cls(_named(metrics), functions, spans, has_errors, skipped)
        except (TypeError, AttributeError) as error:
            raise ValueError("These are not stored metrics.") from error


def _named(values: list[float]) -> dict[str, float]:
    return dict(zip(METRICS, values, strict=False))
