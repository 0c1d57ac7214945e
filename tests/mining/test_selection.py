import subprocess

import pytest
from pathspec import GitIgnoreSpec

from faultcast.errors import SettingsError
from faultcast.mining.languages import LANGUAGES, language_of
from faultcast.mining.selection import TEST_PATTERNS, VENDORED_PATTERNS, Role, Selection

PATHS = {
    Role.SOURCE: """
        main.go deps/deps.go src/_pytest/main.py django/test/client.py numpy/testing/utils.py
        src/main/java/com/example/App.java app/src/main/java/org/orm/vendor/A.java
        src/main/java/org/spring/test/Runner.java src/catch2/benchmark/clock.hpp src/latest.c
        src/catch2/catch_test_macros.hpp lib/contest.js pkg/docs/render.go src/flags/doc/man.rs
        lib/stub_spec.rb src/types.d.ts scripts/release.sh src/App.Testing/A.cs
    """,
    Role.TEST: """
        test/a.c tests/data/test1 testing/helpers.py pkg/tests/util.py pkg/test/test_a.py a_test.go
        packages/a/test/b.js core/src/test/java/A.java app/src/androidTest/A.kt src/a.spec.ts
        src/__tests__/a.ts src/A.Tests/B.cs src/A.UnitTests/B.cs spec/a_spec.rb conftest.py
        tests-build/src/lib.rs src/sync/tests.rs fuzz/a.rs tests/fixtures/a.js
    """,
    Role.VENDORED: """
        vendor/a/b.go deps/lua/src/lapi.c web/node_modules/a/test/b.js src/pip/_vendor/a.py
        third_party/a.hpp extras/catch_amalgamated.cpp static/vendor/a.js
    """,
    Role.GENERATED: "a.min.js api/a.pb.go a_pb2.py dist/a.js Form.Designer.cs src/generated/A.java",
    Role.EXAMPLE: """
        examples/a.py docs/conf.py crates/a/benches/b.rs playground/a.js example/src/main/A.java
        src/Button.stories.tsx packages/sfc-playground/src/a.ts
    """,
    Role.OTHER: "README.md Makefile docs/a.rst a.json vendor/a.txt src.py/LICENSE",
}
ALL_PATHS = " ".join(PATHS.values()).split()


def git_attribute(folder, files, name, paths):
    """What git itself says of an attribute, by path."""
    subprocess.run(["git", "init", "-q", folder], check=True)
    for inside, text in files.items():
        (folder / inside).mkdir(exist_ok=True, parents=True)
        (folder / inside / ".gitattributes").write_text(text)
    command = ["git", "-c", "core.ignorecase=false", "check-attr", "-z", name, "--", *paths]
    fields = subprocess.check_output(command, cwd=folder, text=True).split("\0")
    return dict(zip(fields[:-1:3], fields[2::3], strict=True))


@pytest.mark.parametrize("role", PATHS)
def test_paths_have_their_roles(role):
    roles = {path: Selection().role(path) for path in PATHS[role].split()}

    assert roles == dict.fromkeys(roles, role)


def test_public_patterns_mean_the_same_to_git_and_never_match_source(tmp_path):
    patterns = [*TEST_PATTERNS, *VENDORED_PATTERNS]
    text = "".join(f"{pattern} skip\n" for pattern in patterns)

    said = git_attribute(tmp_path, {"": text}, "skip", ALL_PATHS)

    skipped = {path for path, value in said.items() if value == "set"}
    assert skipped == set(GitIgnoreSpec.from_lines(patterns).match_files(ALL_PATHS))
    assert len(skipped) > 20
    assert not skipped & set(PATHS[Role.SOURCE].split())


def test_attributes_are_read_as_git_reads_them(tmp_path):
    files = {
        "": """\
[attr]made linguist-generated -diff
# a.c linguist-generated
*.js linguist-generated=true
keep.js -linguist-generated
/top.c made
folder linguist-generated
slash/ linguist-generated
flat/* linguist-generated
deep/** linguist-generated
"a b.c" linguist-generated
[ linguist-generated
""",
        "sub": "x.js linguist-generated=false\r\ny.js !linguist-generated\r\n/z.c made\r\n",
    }
    paths = """a.c a.js lib/keep.js top.c lib/top.c folder/a.c slash/a.c flat/a.c flat/b/a.c x.js
        deep/b/a.c sub/x.js sub/y.js sub/w.js sub/z.c sub/b/z.c subway/x.js""".split()  # noqa: SIM905
    said = git_attribute(tmp_path, files, "linguist-generated", [*paths, "a b.c"])

    selection = Selection(attributes=files)

    assert {path: selection.role(path) for path in said} == {
        path: Role.GENERATED if value in ("set", "true") else Role.SOURCE
        for path, value in said.items()
    }


def test_an_attribute_overrules_only_its_own_default():
    text = "vendor/** -linguist-vendored\ndocs/** linguist-documentation=false\n"
    text += "old/** linguist-vendored"
    paths = ["vendor/a.go", "vendor/a_test.go", "docs/a.py", "old/a.py"]

    roles = map(Selection(attributes={"": text}).role, paths)

    assert list(roles) == [Role.SOURCE, Role.TEST, Role.SOURCE, Role.VENDORED]


def test_include_brings_back_source_and_exclude_wins():
    selection = Selection(["tests/", "./vendor"], ["*.sql", "tests/old/", "!keep.sql"])
    paths = ["tests/a.py", "vendor/a.go", "tests/old/a.py", "a.sql", "keep.sql", "vendor/a.md"]

    assert " ".join(map(selection.role, paths)) == "source source excluded excluded source other"


def test_a_bad_pattern_is_named():
    with pytest.raises(SettingsError, match=r"z-a.*\.gitignore"):
        Selection(exclude=["[z-a]"])


def test_each_suffix_names_one_language_in_any_case():
    for language in LANGUAGES:
        for suffix in language.suffixes:
            assert language_of(f"a.b/c{suffix.upper()}") is language
