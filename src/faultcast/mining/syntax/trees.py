"""A syntax tree as a sequence that leaves out what cannot change the program."""

import re
from collections.abc import Iterator
from itertools import chain

from tree_sitter import Node

from faultcast.mining.languages import Language
from faultcast.mining.parsing import Parsed, parse

_SCRIPTS = ("JavaScript", "TypeScript", "TSX")
# Comments that a compiler, bundler or framework acts on.
_SCRIPT_DIRECTIVES = (
    rb"^/// *<|^//[#@] |\xe2\x80[\xa8\xa9]|[@#]__[A-Z_]+__|webpack[A-Z]"
    rb"|@(?:ts-|jsx|flow|vite-|ngInject|refresh|jest-environment|vitest-environment)"
)
_DIRECTIVES = {
    "Python": rb"coding[:=]|^# *(?:cython|distutils):|^# ///",
    "Ruby": rb"coding[:=]|(?i:frozen.string.literal|shareable.constant.value|warn.indent):",
    "Go": rb"^//(?:(?!nolint|lint:)\w+:\S|(?:export|extern|line|sys|sysnb)\s| *\+\w)|^/\*line ",
    "Java": rb"\\u+00(?:0[aAdD]|2[aAfF])",  # an escape can end the comment
    "C#": rb"\xc2\x85|\xe2\x80[\xa8\xa9]",  # and so can these line breaks
    "PHP": rb"(?s)^/\*\*.*@[A-Z]",
    **dict.fromkeys(_SCRIPTS, _SCRIPT_DIRECTIVES),
}
_FIRST_LINES_ONLY = re.compile(rb"coding[:=]")
_CGO_IMPORT = re.compile(rb'^[ \t]*+(?:import[ \t(]*)?"C"', re.MULTILINE)

# A lone comma in these makes a tuple. In the second kind, any comma is part of a macro's rule.
_COMMA_MAKES_TUPLE = re.compile(r"tuple|token_tree|destructured")
_COMMA_IS_PATTERN = re.compile(r"token_repetition|token_tree_pattern")
_CLOSERS = (b")", b"]", b"}", b">")

# Grammars only approximate where a line break ends a statement, so these breaks are compared too.
_ENDS_AT_LINE_BREAKS = {*_SCRIPTS, "Go", "Kotlin", "Ruby"}
_ENDS_EXPRESSION = re.compile(rb"""[\w$\x80-\xff)\]}"'`]|(?<=\+)\+|(?<=-)-""")
_STANDS_ALONE = {b"return", b"throw", b"yield", b"break", b"continue", b"async", b"next"}
_STARTS_EITHER = {b"(", b"[", b"{", b"+", b"-", b"++", b"--", b"*", b"/", b"`", b"=>", b"::", b"!"}
_OPENS_TEXT = re.compile(r"""["'`]|string_start|heredoc_(?:start|beginning)|^/$""")
_INLINE_HTML = ("text", "php_end_tag")
_ENTITY = re.compile(rb"&#?\w+;")
_JSX_BREAK = re.compile(rb"(?<![ \t\n])[ \t]*+\n[ \t\n]*")


def tree_tokens(text: bytes, language: Language) -> Iterator[object]:
    parsed = parse(text, language)
    walk = _Walk(text, parsed, language)
    yield from walk.tokens()
    if language.name == "Go" and b'"C"' in text:  # the comments before this import are C code
        yield text[: max((found.end() for found in _CGO_IMPORT.finditer(text)), default=0)]
    if parsed.root.has_error or language.indented:
        yield from walk.lines()  # the tree is a guess, so only comments and blank lines may differ


class _Walk:
    def __init__(self, text: bytes, parsed: Parsed, language: Language) -> None:
        self.text, self.root, self.language = text, parsed.root, language.name
        self.literals = {node.id for node in parsed.captures["string"]}
        self.comments = {node.id for node in parsed.captures["comment"] if _is_inert(node)}
        self.directive = re.compile(_DIRECTIVES.get(language.name, rb"(?!)"))
        self.has_entities = bool(_ENTITY.search(text))
        self.dropped: list[tuple[int, int]] = []
        self.is_lost = False  # after a stray quote, strings and comments cannot be told apart
        self.last_token, self.last_type, self.last_end = b"", "", 0

    def tokens(self) -> Iterator[object]:
        """Each node's depth and type, each token, and what matters between tokens."""
        pending = [(0, child) for child in reversed(self.root.children)]
        optional: set[int] = set()
        in_markup: set[int] = set()  # the offsets at which white space before a token is text
        done = 0
        while pending:
            depth, node = pending.pop()
            start, end = node.start_byte, node.end_byte
            is_comment = self._is_comment(node)
            if node.child_count and not is_comment and node.id not in self.literals:
                children = node.children
                yield depth, node.type
                pending += [(depth + 1, child) for child in reversed(children)]
                optional.update(self._optional_comma(node, children))
                if node.type == "jsx_element":
                    in_markup.update(child.start_byte for child in children[1:])
                elif node.is_error:
                    self.is_lost |= any(_OPENS_TEXT.search(child.type) for child in children)
                continue
            yield from self._gap(self.text[done:start], start in in_markup)
            done = max(done, end)
            if is_comment:
                yield from self._comment(start, end)
            elif node.id not in optional:
                yield from self._token(node, depth, self.text[start:end])
        yield from self._gap(self.text[done:], False)

    def lines(self) -> Iterator[bytes]:
        """The lines that hold code, without their comments. Call it after `tokens`."""
        if self.is_lost:
            yield self.text
            return
        cuts = [0, *chain.from_iterable(self.dropped), len(self.text)]
        code = b" ".join(
            self.text[start:end] for start, end in zip(cuts[::2], cuts[1::2], strict=True)
        )
        yield from filter(None, map(bytes.rstrip, code.split(b"\n")))

    def _is_comment(self, node: Node) -> bool:
        if self.language == "Python" and node.type == "expression_statement":
            node = node.children[0]  # a docstring goes with its statement
        return node.id in self.comments

    def _comment(self, start: int, end: int) -> Iterator[object]:
        comment = self.text[start:end]
        if not self.directive.search(comment) or comment[:1] not in b"/#":
            self.dropped.append((start, end))
        elif _FIRST_LINES_ONLY.search(comment):
            yield comment, min(self.text.count(b"\n", 0, start), 2)
        else:
            yield comment

    def _gap(self, gap: bytes, is_markup: bool) -> Iterator[object]:
        """Grammars skip white space, and hide a few tokens."""
        if is_markup:
            yield self._markup(gap)
        elif self.language == "PHP" and (not self.last_token or self.last_type in _INLINE_HTML):
            yield gap
        elif hidden := gap.replace(b"\\\n", b"").split():
            yield hidden

    def _token(self, node: Node, depth: int, token: bytes) -> Iterator[object]:
        if self.language in _ENDS_AT_LINE_BREAKS and token:
            yield self._is_parted(token, self.text[self.last_end : node.start_byte])
        if node.type == "jsx_text":
            token = self._markup(token)
        yield depth, node.type, token
        if token:
            self.last_token, self.last_type, self.last_end = token, node.type, node.end_byte

    def _markup(self, text: bytes) -> bytes:
        """JSX drops a line break beside a tag. Beside an entity, it becomes a space."""
        text = _JSX_BREAK.sub(b"\n", text)
        return text if self.has_entities else text.strip(b"\n")

    def _is_parted(self, token: bytes, between: bytes) -> bool:
        """Whether the space before a token could end a statement or start an argument."""
        last = self.last_token
        if not (between and last and _ENDS_EXPRESSION.match(last, len(last) - 1)):
            return False
        if self.language == "Ruby" and token in (b"(", b"[") and self.last_type == "identifier":
            return True
        if b"\n" not in between or token in _CLOSERS:
            return False
        if token == b"{" and self.language in _SCRIPTS:
            return last in _STANDS_ALONE
        return self.language == "Go" or last in _STANDS_ALONE or token in _STARTS_EITHER

    def _optional_comma(self, node: Node, children: list[Node]) -> Iterator[int]:
        if children[-1].type not in (")", "]", "}", ">") or _COMMA_IS_PATTERN.search(node.type):
            return
        code = [child for child in children if child.id not in self.comments]
        if len(code) < 4 or code[-2].type != "," or code[-3].type == ",":  # [a,,] has a hole
            return
        if not _COMMA_MAKES_TUPLE.search(node.type) or any(c.type == "," for c in code[:-2]):
            yield code[-2].id


def _is_inert(comment: Node) -> bool:
    """An f-string runs even in a docstring's place, and Ruby can read what follows ``__END__``."""
    types = {comment.type, *(child.type for child in comment.children)}
    return not types & {"interpolation", "uninterpreted"}
