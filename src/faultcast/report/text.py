"""Numbers and users' text, made fit to show."""

import re

# Control characters, those that reorder a line, and undecodable bytes of file names.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """``text`` on one line, with whatever a terminal would act on spelt out."""
    if text.isascii() and text.isprintable():
        return text
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def decimal(value: float | None, digits: int = 2, *, signed: bool = False) -> str:
    """A score, or the word for its absence."""
    if value is None or value != value:
        return "undefined"
    return f"{value:{'+' * signed}z.{digits}f}"


def percent(share: float) -> str:
    """A probability, never rounded to certainty."""
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{share:.0%}"
