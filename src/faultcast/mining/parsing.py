"""tree-sitter, loaded one grammar at a time and held to a time limit."""

import importlib
import re
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import tree_sitter
from tree_sitter import Node

from faultcast.mining import languages
from faultcast.mining.languages import Language
from faultcast.mining.screening import Skipped

# CPU seconds for a file, and for each of its bytes: over twenty times what real code takes.
SECONDS, SECONDS_PER_BYTE = 2.0, 4e-6
_CHUNK = 2048
_CPP_ONLY = re.compile(
    rb"\n[ \t]*(?:class [\w ]++\s*[{;:]|namespace\b[\w: ]*+\s*\{"
    rb"|template ?<|public:|using [\w:]+ ?[=;])"
)


@dataclass(frozen=True)
class Grammar:
    language: tree_sitter.Language
    query: tree_sitter.Query
    keywords: frozenset[bytes]


@dataclass(frozen=True)
class Parsed:
    root: Node
    captures: defaultdict[str, list[Node]]  # by their names in the query files, in no order
    keywords: frozenset[bytes]


def dialect(text: bytes, language: Language) -> Language:
    """C++ for a header that needs it, since ``.h`` serves both languages."""
    if language.name == "C" and _CPP_ONLY.search(b"\n" + text):
        return languages.language_of(".cpp") or language
    return language


def parse(text: bytes, language: Language) -> Parsed:
    grammar = _load(language)
    is_late = _timer(SECONDS + SECONDS_PER_BYTE * len(text))
    try:  # only a parser that reads through a function can be stopped
        tree = tree_sitter.Parser(grammar.language).parse(
            lambda offset, _: text[offset : offset + _CHUNK], progress_callback=is_late
        )
    except ValueError:
        raise Skipped("too slow to parse") from None
    cursor = tree_sitter.QueryCursor(grammar.query)
    captures = cursor.captures(tree.root_node, progress_callback=is_late)
    if is_late(0):
        raise Skipped("too slow to parse")
    return Parsed(tree.root_node, defaultdict(list, captures), grammar.keywords)


def _timer(seconds: float) -> Callable[..., bool]:
    """A busy machine must not change a result, so CPU time decides. The wall clock is cheaper."""
    wall, cpu = time.monotonic, time.thread_time
    wall_limit, cpu_limit = wall() + seconds, cpu() + seconds
    return lambda offset, has_error=False: wall() > wall_limit and cpu() > cpu_limit


@cache
def _load(language: Language) -> Grammar:
    module, function = language.grammar.split(".")
    grammar = tree_sitter.Language(getattr(importlib.import_module(module), function)())
    folder = Path(languages.__file__).parent
    query = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in language.queries)
    tokens = (
        grammar.node_kind_for_id(kind) or ""
        for kind in range(grammar.node_kind_count)
        if grammar.node_kind_is_visible(kind) and not grammar.node_kind_is_named(kind)
    )
    keywords = frozenset(token.encode() for token in tokens if token.isidentifier())
    return Grammar(grammar, tree_sitter.Query(grammar, query), keywords)
