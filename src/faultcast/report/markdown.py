"""Users' text in Markdown, where it must stay text."""

import re

from faultcast.report.text import printable


def escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$#!@]|:(?=//)|(?<=www)\.", r"\\\g<0>", printable(text))


def inert(text: str) -> str:
    """For a comment on a code host, which finds mentions and links after it has undone escapes."""
    parted = re.sub(r"@(?=\S)|[#!](?=\d)|:(?=//)|www(?=\.)", "\\g<0>\N{WORD JOINER}", text)
    return escape_markdown(parted)


def code_span(text: str) -> str:
    """For use outside tables, which read a pipe before they read the span."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " * (len(fence) > 1)
    return f"{fence}{padding}{printable(text)}{padding}{fence}"
