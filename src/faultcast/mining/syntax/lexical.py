"""The code of a file, found without a grammar."""

import re
from collections.abc import Iterator

from faultcast.mining.languages import Language

_C_TOKEN = re.compile(
    rb"""(?P<comment>/\*.*?\*/|//[^\n]*)|(?P<newline>\n)|[ \t\f\v]+|(?P<token>
        /\*.*                                                 # never closed
      | (?:u8|[uUL])?R"(?P<tag>[^\s()\\]{0,16})\((?:.*?\)(?P=tag)"\w*|.*)
      | (?:u8|[uUL])?(?:"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?)\w*
      | \.?\d(?:[eEpP][-+]|'\w|[\w.])*+
      | (?:include(?:_next)?|import|embed)[ \t(]*+<[^<>\n]*+>
      | [\w$\x80-\xff]+
      | \.\.\.|->\*?|\.\*|<=>|<<=?|>>=?|[-+*/%^&|=!<>]=|\+\+|--|&&|\|\||::|\#\#|<[:%]|[:%]>|%:|.
    )""",
    re.DOTALL | re.VERBOSE,
)
# Compilers disagree on a backslash before trailing space, and on the trigraph for one.
_DOUBTFUL_SPLICE = re.compile(rb"\\[ \t]+\n|\?\?/")
_RAW_STRING = re.compile(rb'R"[^\s()\\]{0,16}\(')

# What may open a string of several lines, or change how the next line is read.
_OPENS_MORE = re.compile(rb"""["'`]|<<|\[=*\[|\[\w+\||\$\w*\$|[~%]\w?[({\[<|/]|\$/|\\\\|\\$""")
_CLOSED_STRING = re.compile(rb"""(?<![\w"'@#\\])(?:"[^"'`\\$#{]*+"|'[^"'`\\]*+')(?!["'])""")
_PROSE = re.compile(rb"[/#;%!'*>-]++(?:\s++(?![@$#+]|[a-z][\w-]*[:=]|-\*-|synthesis ).*)?(?<!\\)")
# Their files mix languages, or a quotation can start with any mark.
_FREE_FORM = {"Assembly", "Astro", "COBOL", "CoffeeScript", "Perl", "Svelte", "Tcl", "Vue"}


def c_tokens(text: bytes) -> Iterator[bytes]:
    """The preprocessor's tokens. They fix the syntax tree, whatever the macros expand to."""
    if _DOUBTFUL_SPLICE.search(text) or (b"\\\n" in text and _RAW_STRING.search(text)):
        yield text
        return
    text = text.replace(b"\\\n", b"") + b"\n"
    directive: list[bytes] = []
    starts_line, after_comma, n_parentheses = True, False, 0
    for found in _C_TOKEN.finditer(text):
        if found["newline"]:
            if directive:
                yield b"\n"
            starts_line, directive = True, []
        if not (token := found["token"]):
            continue
        # Between parentheses, a comma may part a macro's arguments.
        if after_comma and (token != b"}" or n_parentheses):
            yield b","
        if directive or (starts_line and token in (b"#", b"%:")):
            if not directive:
                yield b"\n"
            directive.append(token)
        else:
            n_parentheses += (token == b"(") - (token == b")")
        starts_line, after_comma = False, token == b"," and not directive
        if not after_comma:
            yield token
        if len(directive) == 3 and text.startswith(b"(", found.end()) and directive[1] == b"define":
            yield b"takes arguments"
    yield b"," * after_comma


def plain_lines(text: bytes, language: Language) -> Iterator[bytes]:
    """Drop blank lines and whole lines of comment, for as long as no string can be open."""
    marks = tuple(mark.encode() for mark in language.line_comments)
    blocks = [mark.encode() for pair in language.block_comments for mark in pair]
    lines = iter(text.split(b"\n"))
    for line in lines:
        bare = line.strip(b" \t")
        if any(mark in line for mark in blocks):
            is_safe = False
        elif not bare or (bare.startswith(marks) and _is_prose(bare)):
            continue
        else:
            is_safe = not _OPENS_MORE.search(_CLOSED_STRING.sub(b"", bare))
        if not is_safe or language.name in _FREE_FORM:
            yield b"\n".join([line, *lines])
        else:
            yield line.rstrip(b" \t")


def _is_prose(comment: bytes) -> bool:
    """Unlike ``#SBATCH``, ``!$omp``, ``-- +goose Up`` or ``# cython: boundscheck=False``."""
    return _PROSE.fullmatch(comment) is not None
