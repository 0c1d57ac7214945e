"""The switches that .gitattributes files set on a path, by the rules of gitattributes(5)."""

import codecs
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

_LINE = re.compile(r'\s*(?:"((?:[^"\\]|\\.)*)"|([^\s#!]\S*))\s+(.*)')
_MACRO = "[attr]"
# Unlike an ignore pattern, one that names a folder says nothing of the files in it. Ending both
# the pattern and the path with this keeps the pattern from matching the path's folders.
_END = "\0"

Switches = dict[str, bool | None]  # None takes back what an earlier line said


class Attributes:
    """``files`` has each file's text by its folder. Only the attributes in ``names`` are kept."""

    def __init__(self, files: Mapping[str, str], names: Collection[str]) -> None:
        self._names = names
        self._macros: dict[str, Switches] = {}
        self._rules: list[tuple[str, list[tuple[re.Pattern[str], Switches]]]] = []
        folders = {("" if name in ("", ".") else f"{name.strip('/')}/"): name for name in files}
        for folder in sorted(folders, key=len):  # a deeper file has the last word
            if rules := list(self._read(files[folders[folder]])):
                self._rules.append((folder, rules))

    def of(self, path: str) -> dict[str, bool]:
        switches: Switches = {}
        for folder, rules in self._rules:
            if path.startswith(folder):
                inside = path[len(folder) :] + _END
                for pattern, given in rules:
                    if pattern.search(inside):
                        switches |= given
        return {name: value for name, value in switches.items() if value is not None}

    def _read(self, text: str) -> Iterator[tuple[re.Pattern[str], Switches]]:
        for line in filter(None, map(_LINE.match, text.removeprefix("\ufeff").splitlines())):
            quoted, glob, words = line.groups()
            switches = self._switches(words.split())
            if glob and glob.startswith(_MACRO):
                self._macros[glob.removeprefix(_MACRO)] = switches
            elif switches:
                with suppress(ValueError, re.error):  # git passes over a bad pattern too
                    if pattern := _compile(glob or _unquote(quoted)):
                        yield pattern, switches

    def _switches(self, words: list[str]) -> Switches:
        switches: Switches = {}
        for word in words:
            name, _, value = word.lstrip("-!").partition("=")
            if name in self._names:
                switches[name] = None if word[0] == "!" else word[0] != "-" and value != "false"
            switches |= self._macros.get(word, {})
        return switches


def _unquote(text: str) -> str:
    return codecs.decode(text.encode(), "unicode_escape").encode("latin-1").decode()


def _compile(glob: str) -> re.Pattern[str] | None:
    from pathspec.util import lookup_pattern

    return lookup_pattern("gitignore")(glob if glob.endswith("/**") else glob + _END).regex  # type: ignore[attr-defined]
