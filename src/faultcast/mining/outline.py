"""The functions of a parsed file: which are listed, their names, and which bytes are theirs."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from tree_sitter import Node

from faultcast.mining.parsing import Parsed
from faultcast.mining.screening import Skipped

TOP, TESTS = -1, -2  # the holders of code outside any function, and of inline tests
MAX_DEPTH = 200  # of functions and classes within each other
# Inside a function, an anonymous one is listed from this many lines, if it has a name or if not.
NAMED_LINES, CALLBACK_LINES = 3, 15
_MAX_NAME = 80

start_of, end_of = attrgetter("start_byte"), attrgetter("end_byte")
_NOT_PARAMETERS = (b"void", b"*", b"/")
_BINDING_FIELDS = ("name", "left", "key", "property", "pattern", "declarator")
_GENERICS = re.compile(r"(?<=\w)(?<!operator)(?:<.*>|\[.*\])|^[*&]+(?:'\w+ )?(?:mut )?(?=\w)")
_WORD = re.compile(rb"[\w$\x80-\xff]+")


@dataclass(slots=True, eq=False)
class Unit:
    """A function, an anonymous function, a class or a test."""

    kind: str
    node: Node
    start: int
    end: int
    outer: Unit | None = None
    name: str = ""
    parameters: Node | None = None
    holder: int = TOP  # the index of the listed function whose metrics it counts towards
    parent: int = TOP  # the holder around it


class Outline:
    """Cuts a file into stretches of bytes, each with one holder: a function, `TOP` or `TESTS`."""

    def __init__(self, text: bytes, parsed: Parsed) -> None:
        self._text = text
        self.functions: list[Unit] = []
        self.tests: list[Unit] = []
        units = sorted(_units(parsed), key=lambda unit: (unit.start, -unit.end))
        cuts, innermost = _nest(units)
        self._attach(parsed, cuts, innermost)
        for unit in units:
            self._place(unit)

        self._cuts: list[int] = []
        self._holders = [TOP]
        for cut, inner in zip(cuts, innermost[1:], strict=True):
            if (holder := inner.holder if inner else TOP) != self._holders[-1]:
                self._cuts.append(cut)
                self._holders.append(holder)

    def holders(self, offsets: Iterable[int]) -> Iterator[int]:
        return map(self._holders.__getitem__, map(partial(bisect_right, self._cuts), offsets))

    def stretches(self) -> Iterator[tuple[int, int, int]]:
        """Each one's holder, start and end."""
        return zip(self._holders, [0, *self._cuts], [*self._cuts, len(self._text)], strict=True)

    def count_parameters(self, unit: Unit) -> int:
        if (node := unit.parameters) is None:
            return 0
        if not node.child_count:  # x => ...
            return 1
        count, is_next = 0, True
        for child in node.children:
            if is_next and child.is_named and not child.is_extra:
                is_next = False
                if self._text[child.start_byte : child.end_byte] not in _NOT_PARAMETERS:
                    count += len(child.children_by_field_name("name")) or 1  # Go's (a, b int)
            else:
                is_next = is_next or child.type == ","
        return count

    def _attach(self, parsed: Parsed, cuts: list[int], innermost: list[Unit | None]) -> None:
        """Give each unit the first name and parameter list that are directly inside it."""

        def firsts(capture: str) -> Iterable[tuple[Unit, Node]]:
            nodes = sorted(parsed.captures[capture], key=end_of, reverse=True)
            found = {innermost[bisect_right(cuts, node.start_byte)]: node for node in nodes}
            return ((unit, node) for unit, node in found.items() if unit)

        for unit, node in firsts("name"):
            if unit.kind in ("function", "scope"):
                unit.name = self._spell(node)
        for unit, node in firsts("receiver"):
            unit.name = f"{self._spell(node)}.{unit.name}"
        for unit, node in firsts("parameters"):
            unit.parameters = node

    def _place(self, unit: Unit) -> None:
        """Decide whether a unit is listed, and qualify its name. Outer units come first."""
        outer = unit.outer
        unit.holder = unit.parent = outer.holder if outer else TOP
        if unit.parent == TESTS:
            return
        if unit.kind == "test":
            unit.holder = TESTS
            self.tests.append(unit)
        elif unit.kind in ("lambda", "block"):
            unit.name = self._name_if_listed(unit)
        elif _is_macro_block(unit):
            unit.name = ""
        if unit.name and unit.kind != "scope":
            unit.holder = len(self.functions)
            self.functions.append(unit)
        if outer and outer.name:
            unit.name = f"{outer.name}.{unit.name}" if unit.name else outer.name

    def _name_if_listed(self, unit: Unit) -> str:
        n_lines = self._text.count(b"\n", unit.start, unit.end) + 1
        is_nested = unit.parent != TOP
        if is_nested and (unit.kind == "block" or n_lines < NAMED_LINES):
            return ""
        if bound := _binding(unit.node):
            return self._spell(bound)
        if n_lines < (CALLBACK_LINES if is_nested else NAMED_LINES):
            return ""
        callee = _callee(unit.node)
        name = callee and simple_name(self._text, callee).decode(errors="replace")
        return f"<{name} callback>" if name else "<anonymous>"

    def _spell(self, node: Node) -> str:
        name = self._text[node.start_byte : node.end_byte][: 4 * _MAX_NAME].decode(errors="replace")
        if not name.isidentifier():
            name = _GENERICS.sub("", " ".join(name.split())).replace("::", ".").strip("'\"")
        return name[:_MAX_NAME]


def simple_name(text: bytes, node: Node) -> bytes:
    """The ``c`` of ``a.b::c<T>``, or nothing if what is called has no name."""
    while node.child_count:
        if "generic" in node.type or "template" in node.type:
            node = node.children[0]
        elif (last := node.children[-1]).is_named:
            node = last
        else:
            return b""
    found = _WORD.match(text, node.start_byte, node.end_byte)
    return found[0] if found else b""


def _units(parsed: Parsed) -> Iterator[Unit]:
    captures = parsed.captures
    starts = {node.children[-1].id: node.start_byte for node in captures["wrapper"]}
    for kind in ("scope", "function", "lambda", "block"):
        for node in dict.fromkeys(captures[kind]):
            yield Unit(kind, node, starts.get(node.id, node.start_byte), node.end_byte)
    done = 0
    for node in sorted(captures["test"], key=start_of):
        if node.start_byte >= done:
            yield (test := _test(node))
            done = test.end


def _test(attribute: Node) -> Unit:
    """The item that a test attribute marks, with its other attributes."""
    if attribute.type.startswith("inner") and (block := attribute.parent):
        return Unit("test", block, block.start_byte, block.end_byte)
    item = attribute
    while (item.type == attribute.type or item.is_extra) and (after := item.next_named_sibling):
        item = after
    return Unit("test", item, attribute.start_byte, item.end_byte)


def _nest(units: list[Unit]) -> tuple[list[int], list[Unit | None]]:
    """Link sorted units. Returns where the innermost one changes, and which it is in between."""
    cuts: list[int] = []
    innermost: list[Unit | None] = [None]
    unclosed: list[Unit] = []

    def close(offset: float) -> None:
        while unclosed and unclosed[-1].end <= offset:
            cuts.append(unclosed.pop().end)
            innermost.append(unclosed[-1] if unclosed else None)

    for unit in units:
        close(unit.start)
        if len(unclosed) == MAX_DEPTH:
            raise Skipped(f"nested more than {MAX_DEPTH} functions deep")
        unit.outer = unclosed[-1] if unclosed else None
        unclosed.append(unit)
        cuts.append(unit.start)
        innermost.append(unit)
    close(float("inf"))
    return cuts, innermost


def _is_macro_block(unit: Unit) -> bool:
    """C has no nested functions: ``FOREACH(item, list) { ... }`` only looks like one."""
    is_nested = unit.outer is not None and unit.outer.kind != "scope" and unit.parent != TOP
    return is_nested and unit.node.child_by_field_name("declarator") is not None


def _binding(function: Node) -> Node | None:
    """An anonymous function's own name, or what it is assigned to."""
    if name := function.child_by_field_name("name"):
        return name
    parent = function.parent
    if parent and parent.type in ("expression_list", "literal_element"):  # Go wraps values
        parent = parent.parent if parent.named_child_count == 1 else None
    if parent is None or "argument" in parent.type or "binary" in parent.type:
        return None
    if parent.type == "property_declaration":  # Kotlin's has no fields
        return next((c for c in parent.children if c.type == "variable_declaration"), None)
    names = filter(None, map(parent.child_by_field_name, _BINDING_FIELDS))
    return next((name for name in names if name.end_byte <= function.start_byte), None)


def _callee(function: Node) -> Node | None:
    """What an anonymous function is passed to."""
    call = function.parent
    while call and ("argument" in call.type or call.type == "annotated_lambda"):
        call = call.parent
    if call is None or not ("call" in call.type or "invocation" in call.type):
        return None
    fields = filter(None, map(call.child_by_field_name, ("function", "name", "method")))
    callee = next(fields, call.children[0])
    return None if callee == function else callee
