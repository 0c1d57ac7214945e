"""Python's own syntax tree, which is exact about indentation. Parsing runs nothing."""

import ast
import re
import warnings

_MAX_BYTES = 500_000  # a tree can take a thousand times as much memory as its text
_DIRECTIVE = re.compile(
    rb"\A(?:.*\n)??[ \t]*#.*coding[:=].*|^# *(?:cython|distutils):.*|^# /// script\n(?:#.*\n)*",
    re.MULTILINE,
)


def python_code(text: bytes) -> list[object] | None:
    """The tree without docstrings, and the comments that tools obey. None if it does not parse."""
    if len(text) > _MAX_BYTES:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        for node in ast.walk(tree):
            if isinstance(body := getattr(node, "body", None), list):
                body[:] = [statement for statement in body if not _is_docstring(statement)]
        return [ast.dump(tree), *_DIRECTIVE.findall(text)]
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return None


def _is_docstring(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant(str())):
            return True
    return False
