"""Telling code from comments in the few lines of a hunk, where a parser has nothing to hold on to.

Every line ends in a state, such as "inside a block comment". History keeps those states, so a
later hunk is read from the state of the line above it. In doubt, text counts as code.
"""

import re
from functools import cache
from typing import NamedTuple

from faultcast.mining.languages import Language

PLAIN, CONTINUED = 0, 1  # the states outside any comment or string
BLANK, COMMENT = -1, -2  # the indentation of lines that hold no code
_SPACES = b" \t\r\f\v"
_BOM = b"\xef\xbb\xbf"
_KEEP_SPACES = bytes.maketrans(b" \t", b"\1\2")
_STRINGS = rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.){0,200}+'"""
# JavaScript's, which may hold any quotation mark. A slash that could divide opens none.
_REGEX = (
    rb"/(?<![\w)\]<]/)(?![\s/*>])"
    rb"(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}+\]){1,200}+/(?![/*])"
)
_JAVASCRIPT = {"JavaScript", "TypeScript", "TSX", "Astro", "Svelte", "Vue"}


class Lines(NamedTuple):
    """Parallel lists, with an entry for each line.

    Attributes
    ----------
    bare
        The line without whitespace.
    spaced
        The line without comments.
    code
        The line without either. Spaces inside strings are kept, as control characters.
    """

    bare: list[bytes]
    spaced: list[bytes]
    code: list[bytes]
    states: list[int]

    def indents(self) -> list[int]:
        return [
            len(spaced) - len(spaced.lstrip()) if code else COMMENT if bare else BLANK
            for bare, spaced, code in zip(self.bare, self.spaced, self.code, strict=True)
        ]


NO_LINES = Lines([], [], [], [])


class Lexer:
    """Reads one language's comments and strings."""

    def __init__(self, language: Language) -> None:
        self.indented = language.indented
        comments = {start.encode(): end.encode() for start, end in language.block_comments}
        is_script, is_go = language.name in _JAVASCRIPT, language.name == "Go"
        quotes = [b"`"] if is_script or is_go else [b'"""', *[b"'''"] * self.indented]
        within = b"." if is_go else rb"\\.|."  # a raw string has no escapes
        self._line_comments = tuple(start.encode() for start in language.line_comments)
        self._closers = comments | {quote: quote for quote in quotes}
        self._quotes, self._starts = tuple(quotes), tuple(self._closers)
        # A state is the text which, put before a hunk, opens what was open above it.
        self._openers = [b"", b"(", *self._closers, *(b"=" + quote for quote in quotes)]
        self._pattern = re.compile(
            b"|".join(
                [
                    *(_block_comment(start, end) for start, end in comments.items()),
                    *(rb"%b(?s:%b)*?(?:%b|\Z)" % (quote, within, quote) for quote in quotes),
                    *map(_line_comment, self._line_comments),
                    *[_REGEX] * is_script,
                    _STRINGS,
                ]
            )
        )

    def read(self, text: bytes, state: int) -> Lines:
        """Read lines, each led by a newline, that follow a line which ended in ``state``."""
        if not text:
            return NO_LINES
        text = self._openers[state % len(self._openers)] + text.replace(_BOM, b"")
        spans: list[tuple[int, int, int]] = []
        spaced = self._pattern.sub(lambda found: self._blank_out(found, spans), text)
        code = spaced.translate(None, _SPACES).split(b"\n")
        states = _continuations(code) if self.indented else [PLAIN] * len(code)
        line = position = 0
        for start, count, inside in spans:
            line += text.count(b"\n", position, start)
            states[line : line + count] = [inside] * count
            position = start
        bare = text.translate(None, _SPACES).split(b"\n")
        return Lines(bare[1:], spaced.split(b"\n")[1:], code[1:], states[1:])

    def is_comment(self, state: int) -> bool:
        return state > CONTINUED and not self._openers[state % len(self._openers)].startswith(b"=")

    def _blank_out(self, found: re.Match[bytes], spans: list[tuple[int, int, int]]) -> bytes:
        """Drop a comment or shield a string, and note the lines that end inside it."""
        token = found[0]
        if not token.startswith(self._starts):
            return b"" if token.startswith(self._line_comments) else token.translate(_KEEP_SPACES)
        opener = next(filter(token.startswith, self._starts))
        closer, breaks = self._closers[opener], token.count(b"\n")
        is_open = len(token) < len(opener + closer) or not token.endswith(closer)
        is_code = opener in self._quotes and not (self.indented and _stands_alone(found))
        if breaks or is_open:
            state = self._openers.index(b"=" * is_code + opener)
            spans.append((found.start(), breaks + is_open, state))
        return token.translate(_KEEP_SPACES) if is_code else b"\n" * breaks


@cache
def lexer_for(language: Language) -> Lexer:
    return Lexer(language)


def _block_comment(start: bytes, end: bytes) -> bytes:
    """Not where a glob or a regular expression is likelier, as in ``src/*`` or ``[/*]``."""
    start = re.escape(start)
    return rb"%b(?<![\w\\/*.\[]%b)(?s:.)*?(?:%b|\Z)" % (start, start, re.escape(end))


def _line_comment(start: bytes) -> bytes:
    """Not after a backslash or ``$``, and not a shebang, an attribute or a directive of Go's."""
    start = re.escape(start)
    return rb"%b(?<![\\$]%b)(?!go:)(?!(?<=#)[!\[]).*" % (start, start)


def _stands_alone(string: re.Match[bytes]) -> bool:
    """Whether a string is a statement of its own, and so documentation."""
    before = string.string[max(string.start() - 200, 0) : string.start()]
    above, _, same_line = before.rpartition(b"\n")
    is_first = same_line.strip().lower() in (b"", b"r", b"u")
    return is_first and not above.rstrip().endswith((b"(", b"[", b",", b"\\"))


def _continuations(code: list[bytes]) -> list[int]:
    """Which lines leave their statement unfinished, so that the next one's indent is free."""
    state, states = PLAIN, []
    for line in code:
        if line:
            state = CONTINUED if line[-1] in b"([{,\\" else PLAIN
        states.append(state)
    return states
