"""Whether two versions of a file are the same program.

A gate lets such a change through unscored, so every doubt is answered with False.
"""

import json
from collections.abc import Iterable
from itertools import zip_longest

from faultcast.mining.languages import Language
from faultcast.mining.screening import Skipped, as_utf8
from faultcast.mining.syntax.lexical import c_tokens, plain_lines
from faultcast.mining.syntax.python import python_code


def same_code(old: bytes, new: bytes, language: Language) -> bool:
    """Whether they differ only in comments, docstrings, layout or optional trailing commas."""
    if old == new:
        return True
    if json.detect_encoding(old) != json.detect_encoding(new):  # PHP prints a byte-order mark
        return False
    try:
        before, after = as_utf8(old), as_utf8(new)
        if _shebang(before) != _shebang(after):
            return False
        before, after = _with_unix_endings(before), _with_unix_endings(after)
        if before == after:
            return True
        if b"\r" in before or b"\r" in after:  # compilers disagree on whether it ends a comment
            return False
        pairs = zip_longest(_code(before, language), _code(after, language))
        return all(one == other for one, other in pairs)
    except Skipped:
        return False


def _shebang(text: bytes) -> bytes:
    """With any carriage return, which the system takes for part of the program's name."""
    return text.partition(b"\n")[0] if text.startswith(b"#!") else b""


def _with_unix_endings(text: bytes) -> bytes:
    return text.replace(b"\r\n" if b"\n" in text else b"\r", b"\n")


def _code(text: bytes, language: Language) -> Iterable[object]:
    if language.name in ("C", "C++"):
        return c_tokens(text)
    if language.name == "Python" and (code := python_code(text)):
        return code
    if not language.parsed:
        return plain_lines(text, language)
    from faultcast.mining.syntax.trees import tree_tokens

    return tree_tokens(text, language)
