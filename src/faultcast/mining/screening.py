"""From a file's bytes to text that is worth measuring, or the reason why it is not."""

import json
import re

from faultcast.mining.languages import Language
from faultcast.mining.lines import leading_comments

MAX_BYTES = 5_000_000
TOO_LARGE = f"larger than {MAX_BYTES // 10**6} MB"
_SNIFFED_BYTES = 8000  # where git looks for a zero byte
_MINIFIED_LINE = 200  # bytes, on average
_LONE_RETURN = re.compile(rb"\r(?!\n)")
_GENERATED = re.compile(
    rb"@generated\b|<auto-?generated|\bgenerated\b.{0,200}\bdo not (?:edit|modify)"
    rb"|\bdo not (?:edit|modify)\b.{0,200}generated\b"
    rb"|\bthis (?:file|code|class|module) (?:is|was|has been) (?:\w+[ -]?)?generated\b"
    rb"|(?:^|\n)[^\w\n]*(?:auto|automatically |machine)[ -]?generated (?:by|from|with|file|code)\b"
    rb"|(?:^|\n)[^\w\n]*generated (?:automatically )?(?:by|from) ",
    re.DOTALL,
)


class Skipped(Exception):
    """A file cannot or should not be measured. The message follows "it is"."""


def as_utf8(content: bytes) -> bytes:
    """Without a byte-order mark. Text in a one-byte encoding stays as it is: code is ASCII."""
    if len(content) > MAX_BYTES:
        raise Skipped(TOO_LARGE)
    encoding = json.detect_encoding(content)  # tells UTF-8, 16 and 32 apart, for any ASCII start
    try:
        text = content.decode(encoding, "surrogateescape").encode("utf-8", "surrogateescape")
    except UnicodeError:
        raise Skipped("binary") from None
    if b"\0" in text[:_SNIFFED_BYTES]:
        raise Skipped("binary")
    return text


def with_line_feeds(text: bytes) -> bytes:
    """A line feed for each lone carriage return, so that no offset moves."""
    return _LONE_RETURN.sub(b"\n", text) if b"\r" in text else text


def require_handwritten(text: bytes, language: Language) -> None:
    if text.startswith(b"<?xml") and language.name != "PHP":  # Qt's translations end in .ts
        raise Skipped("XML")
    header = leading_comments(text[:_SNIFFED_BYTES], language).lower()
    if b"generated" in header and _GENERATED.search(header):
        raise Skipped("generated, as its header says")
    # One long line of data does not make a file minified. Many statements to a line do.
    n_lines = text.count(b"\n") + 1
    is_wide = len(text) > max(1000, _MINIFIED_LINE * n_lines)
    if is_wide and max(text.count(b"("), text.count(b";")) > 5 * n_lines + 10:
        raise Skipped("minified")
