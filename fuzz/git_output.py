"""Fuzz the readers of git's output: python fuzz/git_output.py -max_total_time=60"""

import sys
from contextlib import suppress
from types import SimpleNamespace

import atheris

with atheris.instrument_imports(include=["faultcast"]):
    from faultcast.errors import RepositoryError
    from faultcast.mining import edits, lexing, log, messages, patches
    from faultcast.mining.languages import LANGUAGES


def diff(data: bytes) -> None:
    """A path and a patch, as git frames them."""
    path, _, patch = data.partition(b"\n")
    entry = b":100644 100644 a b M\t%b\n\ndiff --git a b\nindex a..b\n@@ -%b"
    for output in (data, entry % (path, patch)):
        with suppress(RepositoryError):
            for change in patches.parse_diff(output):
                list(change.hunks())


def commits(data: bytes) -> None:
    """Any history, with any dates, names and messages, comes out whole and parents first."""
    records = [record.ljust(3, b"\1") for record in data.split(b"\0")[:20]]
    output = b""
    for id, record in enumerate(records):
        parents = dict.fromkeys([id - 1 - byte % id for byte in record[:2]] if id else [])
        fields = b"%d" % id, b" ".join(b"%d" % each for each in parents), *[record[2:]] * 4
        output += b"\0".join([*fields, b""])
    repository = SimpleNamespace(run=lambda *arguments: output)
    seen = set()
    for commit in log.list_commits(repository, str(len(records) - 1), None, ()):
        assert seen.issuperset(commit.parents) and 0 <= commit.committed < 2**63
        seen.add(commit.id)
        messages.why_fix(commit.message)
        messages.subject_of(commit.message).encode()


def hunk(data: bytes) -> None:
    """Every line of a hunk is read, in any language and from any state."""
    language, state, *_ = data.ljust(2)
    lexer = lexing.lexer_for(LANGUAGES[language % len(LANGUAGES)])
    texts = [b"\n" + text for text in data[2:].partition(b"\0")[::2]]
    sides = [lexer.read(text, state) for text in texts]
    for text, side in zip(texts, sides, strict=True):
        assert {len(column) for column in side} == {text.count(b"\n")}
    edit = edits.compare(patches.Hunk(0, 0, *texts), *sides)
    edits.find_shifts(edit, state)
    edits.find_moves([edit])
    edits.count([edit])


def any_reader(data: bytes) -> None:
    if data:
        (diff, commits, hunk)[data[0] % 3](data[1:])


atheris.Setup(sys.argv, any_reader)
atheris.Fuzz()
