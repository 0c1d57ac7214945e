"""Which lines hold code, comments, both or nothing.

A *masked* text has filler bytes for its comments and literals, and every offset unchanged.
"""

import re
from functools import cache

from faultcast.mining.languages import Language

BLANK, CODE, COMMENT, MIXED = range(4)
_LITERAL_FILLER, _COMMENT_FILLER = b"\1", b"\2"
_SPACE = b" \t\r\f\v"
_ALL_BUT_COMMENTS = bytes(range(256)).translate(None, b"\n" + _COMMENT_FILLER)
_AS_X = b"x" * 10 + b"\n" + b"x" * 245
_FEED_AS_ZERO = bytes.maketrans(b"\n", b"\0")
ONE_LINE_STRING = rb""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
_PREAMBLE = rb'\s+|#[^\n]*|<\?php|""".*?"""'  # or an include guard, a shebang or a docstring


def filling(filler: bytes) -> bytes:
    """A table for `bytes.translate` that spares only white space."""
    return bytes(byte if byte in _SPACE + b"\n" else filler[0] for byte in range(256))


AS_LITERAL, AS_COMMENT = filling(_LITERAL_FILLER), filling(_COMMENT_FILLER)


def line_kinds(masked: bytes) -> bytes:
    """One byte for each line: `BLANK`, `CODE`, `COMMENT` or `MIXED`."""
    ended = masked if masked[-1:] in (b"\n", b"") else masked + b"\n"
    code = _lines_with_any(ended, but=_SPACE + _COMMENT_FILLER)
    comments = _lines_with_any(ended, but=_ALL_BUT_COMMENTS)
    # As digits of two long numbers, all lines are added at once.
    return (CODE * int.from_bytes(code) + COMMENT * int.from_bytes(comments)).to_bytes(len(code))


def _lines_with_any(text: bytes, but: bytes) -> bytes:
    """1 or 0 for each line, without making an object of it."""
    return text.translate(_AS_X, but).replace(b"x\n", b"\1").translate(_FEED_AS_ZERO, b"x")


def holds_code(masked: bytes) -> bool:
    return bool(masked.translate(None, _SPACE + _COMMENT_FILLER))


def count_lines(kinds: bytes) -> tuple[int, ...]:
    """The values of `LINE_METRICS`."""
    mixed = kinds.count(MIXED)
    return len(kinds), kinds.count(CODE) + mixed, kinds.count(COMMENT), kinds.count(BLANK), mixed


def mask_by_marks(text: bytes, language: Language) -> bytes:
    """Mask comments without a grammar. A string of several lines can mislead this."""
    return _comment_or_string(language).sub(
        lambda found: found[0].translate(AS_COMMENT) if found[1] else found[0], text
    )


def leading_comments(text: bytes, language: Language) -> bytes:
    """All that comes before the first statement."""
    found = _header(language).match(text)
    return found[0] if found else b""


@cache
def _comment_or_string(language: Language) -> re.Pattern[bytes]:
    return re.compile(b"(%s)|%s" % (_comment(language), ONE_LINE_STRING), re.DOTALL)


@cache
def _header(language: Language) -> re.Pattern[bytes]:
    return re.compile(b"(?:%s|%s)*+" % (_comment(language), _PREAMBLE), re.DOTALL)


def _comment(language: Language) -> bytes:
    blocks = (rf"{re.escape(a)}.*?(?:{re.escape(b)}|\Z)" for a, b in language.block_comments)
    rests = (rf"{re.escape(mark)}[^\n]*" for mark in language.line_comments)
    return "|".join([*blocks, *rests]).encode()
