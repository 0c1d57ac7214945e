"""Size, McCabe (1976) and Halstead (1977) counts for a file and each of its functions.

One query finds the structure. Tokens are far more numerous, so they are never visited in Python:
they are split from the text once its comments and literals are masked.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, repeat
from operator import attrgetter, itemgetter

from tree_sitter import Node

from faultcast.mining import lines
from faultcast.mining.languages import Language
from faultcast.mining.macros import without_macros
from faultcast.mining.outline import TESTS, TOP, Outline, Unit, simple_name, start_of
from faultcast.mining.parsing import Parsed, dialect, parse
from faultcast.mining.screening import Skipped, as_utf8, require_handwritten, with_line_feeds
from faultcast.mining.source import LINE_METRICS, METRICS, Function, Source

# A pair of brackets is one operator, so closing ones are absent. The commonest come first.
_SYMBOLS = (
    "( , ; { [ ... ..= .. . === == => = :: := : -> -- -= - **= ** *= * &&= && &= & !== != ! "
    "++ += + <=> <<= << <= <- < >>>= >>= >= > ||= || |= | //= // /= / %= % ^= ^ ??= ?? ?. ?: ? ~ @"
)
_SYMBOL = re.compile("|".join(map(re.escape, _SYMBOLS.split())).encode())
_ONLY_WORDS = bytes(b if b > 127 or chr(b).isalnum() or chr(b) == "_" else 32 for b in range(256))
_TODO = re.compile(rb"(?:TODO|FIXME|XXX|HACK)\b")
_COUNTED = {  # each capture, and the metrics that it adds one to
    "if": ("complexity",),
    "branch": ("complexity",),
    "loop": ("complexity", "loops"),
    "catch": ("complexity", "handlers"),
    "throw": ("handlers",),
    "return": ("returns",),
    "comparison": ("comparisons",),
}
_RAISING_CALLS = {
    "Go": {b"panic", b"recover"},
    "Rust": {b"panic", b"unreachable"},
    "Ruby": {b"raise", b"fail"},
}
_HOLD_ATTRIBUTES = ("field_initializer", "match_arm")  # any other item follows its attributes


@dataclass(slots=True)
class _Tally:
    """What has been found in one holder."""

    metrics: dict[str, float] = field(default_factory=lambda: dict.fromkeys(METRICS, 0))
    words: set[bytes] = field(default_factory=set)
    symbols: set[bytes] = field(default_factory=set)
    literals: set[bytes] = field(default_factory=set)
    calls: set[bytes] = field(default_factory=set)

    def finish(self, keywords: frozenset[bytes], kinds: bytes) -> set[bytes]:
        """Add the counts that are not sums. Returns the identifiers."""
        names, metrics = self.words - keywords, self.metrics
        metrics["distinct_operators"] = len(self.symbols) + len(self.words) - len(names)
        metrics["distinct_operands"] = len(names) + len(self.literals)
        metrics.update(zip(LINE_METRICS, lines.count_lines(kinds), strict=True))
        return names


def measure_source(content: bytes, language: Language) -> Source:
    """Measure a file. One that cannot or should not be measured comes back as ``skipped``."""
    try:
        as_stored = as_utf8(content)
        text = with_line_feeds(as_stored)
        require_handwritten(text, language)
        if not language.parsed:
            counts = lines.count_lines(lines.line_kinds(lines.mask_by_marks(text, language)))
            return Source(dict(zip(LINE_METRICS, counts, strict=True)))
        language = dialect(text, language)
        parsed = parse(without_macros(text, language), language)
        return _Measurement(text, parsed, language).source(as_stored)
    except Skipped as reason:
        return Source(skipped=str(reason))


class _Measurement:
    def __init__(self, text: bytes, parsed: Parsed, language: Language) -> None:
        self.text, self.parsed, self.captures = text, parsed, parsed.captures
        self.outline = Outline(text, parsed)
        self.tallies = [_Tally() for _ in range(len(self.outline.functions) + 2)]  # TESTS and TOP
        self.masked = self._count_and_mask_literals()
        self._count_tokens()
        self._count_captures()
        self._count_calls(_RAISING_CALLS.get(language.name, set()))
        self._find_nesting()

    def source(self, as_stored: bytes) -> Source:
        outline, keywords = self.outline, self.parsed.keywords
        kinds = lines.line_kinds(self.masked)
        units = sorted([*outline.functions, *outline.tests], key=attrgetter("start"))
        rows = _rows(self.text, units)
        git_rows = rows if as_stored == self.text else _rows(as_stored, units)
        inner = defaultdict(list)
        for unit in units:
            inner[unit.parent].append(rows[unit])

        functions = []
        for unit, tally in zip(outline.functions, self.tallies, strict=False):
            tally.metrics["complexity"] += 1
            tally.metrics["parameters"] = outline.count_parameters(unit)
            first, last = rows[unit]
            own = kinds[first - 1 : first] + _without(kinds, first + 1, last, inner[unit.holder])
            names = _words(tally.finish(keywords, own))
            parent = None if unit.parent == TOP else unit.parent
            place = unit.name, *git_rows[unit], parent
            functions.append(Function(*place, tally.metrics, names, _words(tally.calls)))

        whole = _sum([*self.tallies[:TESTS], self.tallies[TOP]])
        whole.metrics["complexity"] += not functions
        whole.finish(
            keywords, _without(kinds, 1, len(kinds), (rows[unit] for unit in outline.tests))
        )
        tests = list(self._test_spans(as_stored, git_rows))
        return Source(whole.metrics, functions, tests, self.parsed.root.has_error)

    def _test_spans(
        self, text: bytes, rows: dict[Unit, tuple[int, int]]
    ) -> Iterator[tuple[int, int]]:
        """Without a line that a test shares with other code, since a review passes over these."""
        for unit in self.outline.tests:
            first, last = rows[unit]
            around = unit.node.parent
            end = around.end_byte if around and around.type in _HOLD_ATTRIBUTES else unit.end
            above, below = text.rfind(b"\n", 0, unit.start), text.find(b"\n", unit.end - 1)
            first += lines.holds_code(self.masked[above + 1 : unit.start])
            last -= lines.holds_code(self.masked[end : below if below >= 0 else None].lstrip(b","))
            if first <= last:
                yield first, last

    def _count_and_mask_literals(self) -> bytes:
        text, masked, done = self.text, bytearray(self.text), 0
        spans = sorted(  # a docstring is both a comment and a string, and the comment sorts first
            (node.start_byte, kind, node.end_byte)
            for kind in ("comment", "number", "string")
            for node in self.captures[kind]
        )
        holders = self.outline.holders(map(itemgetter(0), spans))
        for (start, kind, end), holder in zip(spans, holders, strict=True):
            if start < done:  # inside an interpolated string
                continue
            piece, done, tally = text[start:end], end, self.tallies[holder]
            if kind == "comment":
                masked[start:end] = piece.translate(lines.AS_COMMENT)
                tally.metrics["todos"] += len(_TODO.findall(piece))
            else:
                masked[start:end] = piece.translate(lines.AS_LITERAL)
                tally.metrics[kind + "s"] += 1
                tally.metrics["operands"] += 1
                tally.literals.add(piece)
        return bytes(masked)

    def _count_tokens(self) -> None:
        only_words = self.masked.translate(_ONLY_WORDS)
        is_keyword = self.parsed.keywords.__contains__
        for holder, start, end in self.outline.stretches():
            words, symbols = only_words[start:end].split(), _SYMBOL.findall(self.masked, start, end)
            n_keywords, tally = sum(map(is_keyword, words)), self.tallies[holder]
            tally.metrics["operators"] += len(symbols) + n_keywords
            tally.metrics["operands"] += len(words) - n_keywords
            tally.words.update(words)
            tally.symbols.update(symbols)

    def _count_captures(self) -> None:
        for capture, names in _COUNTED.items():
            for holder, count in Counter(self._holders(self.captures[capture])).items():
                for name in names:
                    self.tallies[holder].metrics[name] += count
        for holder in self._holders(set(self.captures["default"])):
            self.tallies[holder].metrics["complexity"] -= 1

    def _count_calls(self, raising: set[bytes]) -> None:
        text, nodes = self.text, self.captures["call"]
        for node, holder in zip(nodes, self._holders(nodes), strict=True):
            is_plain = not node.child_count
            name = text[node.start_byte : node.end_byte] if is_plain else simple_name(text, node)
            tally = self.tallies[holder]
            tally.calls.add(name)
            tally.metrics["calls"] += 1
            if name in raising:
                tally.metrics["handlers"] += 1

    def _find_nesting(self) -> None:
        """The most control statements that lie within each other. An else-if is no deeper."""
        captures, chained = self.captures, set(map(start_of, self.captures["else_if"]))
        nodes = [*captures["if"], *captures["loop"], *captures["nest"]]
        spans = sorted((node.start_byte, -node.end_byte) for node in nodes)
        unclosed: defaultdict[int, list[int]] = defaultdict(list)
        holders = self.outline.holders(map(itemgetter(0), spans))
        for (start, negated_end), holder in zip(spans, holders, strict=True):
            if start not in chained:
                ends, metrics = unclosed[holder], self.tallies[holder].metrics
                while ends and ends[-1] <= start:
                    ends.pop()
                ends.append(-negated_end)
                metrics["nesting"] = max(metrics["nesting"], len(ends))

    def _holders(self, nodes: Iterable[Node]) -> Iterable[int]:
        return self.outline.holders(map(start_of, nodes))


def _rows(text: bytes, units: list[Unit]) -> dict[Unit, tuple[int, int]]:
    """Each unit's first and last line."""
    offsets = sorted({offset for unit in units for offset in (unit.start, unit.end - 1)})
    feeds = map(text.count, repeat(b"\n"), [0, *offsets], offsets)
    row = dict(zip(offsets, accumulate(feeds), strict=True))
    return {unit: (row[unit.start] + 1, row[unit.end - 1] + 1) for unit in units}


def _without(kinds: bytes, first: int, last: int, spans: Iterable[tuple[int, int]]) -> bytes:
    """The kinds of the lines from ``first`` to ``last`` that none of the sorted spans touches."""
    kept = []
    for start, end in spans:
        kept.append(kinds[first - 1 : start - 1])
        first = max(first, end + 1)
    return b"".join(kept) + kinds[first - 1 : last]


def _sum(tallies: list[_Tally]) -> _Tally:
    columns = zip(*(tally.metrics.values() for tally in tallies), strict=True)
    whole = _Tally(dict(zip(METRICS, map(sum, columns), strict=True)))
    whole.metrics["nesting"] = max(tally.metrics["nesting"] for tally in tallies)
    for tally in tallies:
        whole.words |= tally.words
        whole.symbols |= tally.symbols
        whole.literals |= tally.literals
    return whole


def _words(words: set[bytes]) -> tuple[str, ...]:
    return tuple(sorted(b" ".join(words).decode(errors="replace").split()))
