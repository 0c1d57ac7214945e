"""The places that a reader can be sent to. They never overlap, so their lines add up."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from faultcast.mining.source import Function, Source

LONGEST_WHOLE = 80  # a longer function is opened up, if it holds other functions
_SHORTEST_STRETCH = 4


class Place(NamedTuple):
    """A function, a stretch of a long one between its inner functions, or an unparsed file."""

    start_line: int
    end_line: int
    function: Function | None
    metrics: dict[str, float]


def places_in(source: Source, *, parsed: bool) -> list[Place]:
    """In order. Code outside any function, which is mostly imports and declarations, has none."""
    if not parsed:
        return [Place(1, int(source.metrics["lines"]), None, source.metrics)]
    inner: dict[int | None, list[int]] = defaultdict(list)
    for index, function in enumerate(source.functions):
        inner[function.parent].append(index)
    places, taken = [], 0
    for index in inner[None]:
        for place in _open_up(source.functions, inner, index):
            if place.end_line > taken:  # functions may share a line
                places.append(place._replace(start_line=max(place.start_line, taken + 1)))
                taken = place.end_line
    return places


def _open_up(
    functions: list[Function], inner: dict[int | None, list[int]], index: int
) -> Iterator[Place]:
    function = functions[index]
    start, end = function.start_line, function.end_line
    if not inner[index] or end - start < LONGEST_WHOLE:
        yield Place(start, end, function, _with_inner(functions, inner, index))
        return
    for child in inner[index]:
        yield from _stretch(function, start, functions[child].start_line - 1)
        yield from _open_up(functions, inner, child)
        start = functions[child].end_line + 1
    yield from _stretch(function, start, end)


def _with_inner(
    functions: list[Function], inner: dict[int | None, list[int]], index: int
) -> dict[str, float]:
    metrics = functions[index].metrics
    for child in inner[index]:
        more = _with_inner(functions, inner, child)
        metrics = {name: value + more[name] for name, value in metrics.items()} | {
            "nesting": max(metrics["nesting"], more["nesting"]),
            "parameters": metrics["parameters"],
        }
    return metrics


def _stretch(function: Function, start: int, end: int) -> Iterator[Place]:
    """Part of a function, with its share of the function's counts."""
    if (length := end - start + 1) >= _SHORTEST_STRETCH:
        share = min(length / max(function.metrics["lines"], 1), 1)
        metrics = {name: value * share for name, value in function.metrics.items()}
        yield Place(start, end, function, metrics | {"nesting": function.metrics["nesting"]})
