"""Hides from a parser the macros that would make it lose functions. No offset moves."""

import re
from dataclasses import dataclass

from faultcast.mining.languages import Language
from faultcast.mining.lines import ONE_LINE_STRING, filling

_AS_SPACE = filling(b" ")
_COMMENT = rb"/\*.*?(?:\*/|\Z)|//[^\n]*"
_CONDITIONAL = re.compile(
    rb"\n[ \t]*#[ \t]*(if|el|endif)(?:[^\n\\/]++|\\\r?\n|\\|/(?![*/]))*+"  # up to any comment
)
_LONG_DEFINE = re.compile(rb"\n[ \t]*#[ \t]*define(?:[^\n]*+(?<=\\)\n|[^\n]*+(?<=\\\r)\n)++[^\n]*")
_NOT_STATEMENTS = re.compile(rb"%s|%s|#(?:[^\n\\]|\\\r?.)*+" % (_COMMENT, ONE_LINE_STRING), re.S)
_COMMENT_OR_CODE = re.compile(rb"""(%s)|%s|[^/"']+|/""" % (_COMMENT, ONE_LINE_STRING), re.S)
_EXPORTED_CLASS = re.compile(
    rb"(?:class|struct) ([A-Z][A-Z\d]*_[A-Z\d_]+) (?=\w+\s*(?:final\b|[:{]))"
)
_ITEMS_IN_MACRO = re.compile(
    rb"\n[ \t]*(\w{5,}+!) ?\{(?=\s*(?:#!?\[|//|\w+! ?\{"
    rb"|(?:pub|fn|impl|use|mod|unsafe|async|struct|enum|trait|type|const)\b))"
)
_TRY_OR_CATCH = re.compile(rb"\b([A-Z]++_(?:TRY|CATCH)[A-Z_]*+(?: ?\([^()]*\))?)\s*\{")
_MAX_BRANCH = 20_000  # bytes; a longer branch holds whole declarations


def without_macros(text: bytes, language: Language) -> bytes:
    if language.name == "Rust":
        return _open_item_macros(text)
    if language.name in ("C", "C++", "C#"):
        text = _LONG_DEFINE.sub(lambda found: _only_comments(found[0]), b"\n" + text)[1:]
        text = _hide(_EXPORTED_CLASS, _resolve_directives(text))
        return _hide(_TRY_OR_CATCH, text) if b"_TRY" in text else text
    return text


def _hide(macro: re.Pattern[bytes], text: bytes) -> bytes:
    return macro.sub(lambda found: found[0].replace(found[1], found[1].translate(_AS_SPACE)), text)


def _open_item_macros(text: bytes) -> bytes:
    """Read ``cfg_unix! { fn ... }`` as the block of items that it is, not as bare tokens."""
    plain = bytearray(text)
    for found in _ITEMS_IN_MACRO.finditer(b"\n" + text):
        plain[found.start(1) - 1 : found.end(1) - 1] = b"extern".ljust(len(found[1]))
    return bytes(plain)


@dataclass
class _Conditional:
    start: int  # of its first branch
    first_end: int | None = None


def _resolve_directives(text: bytes) -> bytes:
    """Keep every branch of an ``#if``, or only the first where they split a statement."""
    plain = bytearray(b"\n" + text)
    unclosed: list[_Conditional] = []
    for found in _CONDITIONAL.finditer(bytes(plain)):
        start, end = found.span()
        plain[start:end] = found[0].translate(_AS_SPACE)
        if found[1] == b"if":
            unclosed.append(_Conditional(end))
        elif unclosed and found[1] == b"el":
            unclosed[-1].first_end = unclosed[-1].first_end or start
        elif unclosed:
            group = unclosed.pop()
            if group.first_end and _splits_a_statement(plain, group.start, group.first_end):
                plain[group.first_end : start] = _only_comments(plain[group.first_end : start])
    return bytes(plain[1:])


def _splits_a_statement(text: bytearray, start: int, end: int) -> bool:
    if end - start > _MAX_BRANCH:
        return False
    code = _NOT_STATEMENTS.sub(b"", text[start:end]).strip()
    is_balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    is_whole = code[-1:] in (b"", b";", b"}") and not code.startswith((b"}", b"else"))
    return not (is_balanced and is_whole)


def _only_comments(code: bytes | bytearray) -> bytes:
    return _COMMENT_OR_CODE.sub(lambda found: found[1] or found[0].translate(_AS_SPACE), code)
