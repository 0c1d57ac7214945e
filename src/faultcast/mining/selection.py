"""Which files are the product's own source, judged from their paths alone."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from functools import lru_cache

from faultcast.errors import DataError, SettingsError
from faultcast.mining.attributes import Attributes
from faultcast.mining.languages import language_of


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"  # with the tests' data, in any format
    VENDORED = "vendored"
    GENERATED = "generated"
    EXAMPLE = "example"  # or documentation, a benchmark, a fixture or a playground
    EXCLUDED = "excluded"
    OTHER = "other"  # not source code


def _anywhere(folders: str) -> tuple[str, ...]:
    return tuple(f"**/{name}/**" for name in folders.split())


def _at_root(folders: str) -> tuple[str, ...]:
    return tuple(f"{name}/**" for name in folders.split())


def _named(files: str) -> tuple[str, ...]:
    return tuple(files.split())


# What these globs match is never source by default. They mean the same in a .gitattributes file.
TEST_PATTERNS = (
    *_at_root("test testing spec t test-* tests-* test_* testsuite*"),
    *_anywhere("tests Tests __tests__ __test__ __tests_*__ __mocks__ __snapshots__ testdata"),
    *_anywhere("src/test src/*Test src/testFixtures *.Tests *.Test *.Specs *.*Tests"),
    *_named("test_*.py *_test.py *_tests.py tests.py conftest.py *_test.go tests.rs testutil.*"),
    *_named("*.test.* *.spec.* *.test-d.* *.e2e.* *.e2e-spec.* *.cy.js *.cy.ts"),
    *_named(
        "*_test.c *_test.cc *_test.cpp *_unittest.* *_fuzz.go *_test.rb *_test.dart *_test.exs"
    ),
)
VENDORED_PATTERNS = (
    *_at_root("vendor vendors deps/* external/* extern/* subprojects/*"),
    *_anywhere("node_modules bower_components site-packages _vendor vendored Pods Godeps .yarn"),
    *_anywhere("third_party third-party thirdparty ThirdParty 3rdparty 3rd_party 3rd-party"),
    *_named("*[-_.]amalgamated.* *[-_.]amalgamation.* sqlite3.c jquery.js jquery-[0-9]*.js"),
)
_GENERATED_PATTERNS = (
    *_at_root("build/lib single_include"),
    *_anywhere("generated __generated__ generated-sources LC_MESSAGES obj/Debug obj/Release"),
    *_named("*.min.js *-min.js *.bundle.js *.generated.* *_generated.* *.gen.go *.gen.ts"),
    *_named("*.pb.go *.pb.cc *.pb.h *_pb2.py *_pb2.pyi *_pb2_grpc.py *_pb.js *_pb.d.ts"),
    *_named("zz_generated* *.g.cs *.[dD]esigner.cs *.g.dart *.freezed.dart"),
)
_EXAMPLE_PATTERNS = (
    *_anywhere("__fixtures__ __benchmarks__ src/jmh *.Benchmarks *.Samples *.Examples"),
    *_named("*.stories.* *.bench.* *Benchmark.java"),
)

# These folder names have other uses, so they count only before the path enters a product:
# com/example/App.java, src/catch2/benchmark and orm/jpa/vendor are all source.
_ENTERS_PRODUCT = re.compile(r"src|source|sources|lib|include|internal|pkg|com|org|net|io")
_ENTERS_PACKAGES = re.compile(r"main|\w+Main|com|org")
_BESIDE_PRODUCT = re.compile(
    r"(?P<example>_?(examples?|samples?|demos?|docs?|documentation|tutorials?|fixtures?)"
    r"|(micro)?bench(es|marks?)?|([\w.]+-)?playgrounds?)"
    r"|(?P<test>e2e|cypress|fuzz|fuzzing|specs?|test_package)|(?P<generated>dist)",
    re.IGNORECASE,
)
_OUTSIDE_PACKAGES = re.compile(
    r"(?P<test>test|(unit|integration|functional|e2e)[-_]?tests?|test[-_]?(utils?|helpers?|mocks))"
    r"|(?P<vendored>vendor)",
    re.IGNORECASE,
)
_LINGUIST = {
    "linguist-vendored": Role.VENDORED,
    "linguist-generated": Role.GENERATED,
    "linguist-documentation": Role.EXAMPLE,
}
_PATTERNS = {
    Role.VENDORED: VENDORED_PATTERNS,
    Role.TEST: TEST_PATTERNS,
    Role.GENERATED: _GENERATED_PATTERNS,
    Role.EXAMPLE: _EXAMPLE_PATTERNS,
}


class Selection:
    """Gives each path its role.

    ``include`` and ``exclude`` are patterns as in a .gitignore file. ``include`` brings back what
    would be left out, and ``exclude`` wins over it. ``attributes`` has the text of each
    .gitattributes file by its folder, which is "" for the root.
    """

    def __init__(
        self,
        include: Iterable[str] = (),
        exclude: Iterable[str] = (),
        attributes: Mapping[str, str] | None = None,
    ) -> None:
        self.include, self.exclude = _as_patterns(include), _as_patterns(exclude)
        self._is_included, self._is_excluded = _matcher(self.include), _matcher(self.exclude)
        self._attributes = Attributes(attributes or {}, _LINGUIST)

    def role(self, path: str) -> Role:
        """The role of a path from the root, with forward slashes."""
        if self._is_excluded(path):
            return Role.EXCLUDED
        roles = _default_roles(path)
        for name, is_set in self._attributes.of(path).items():
            roles = roles | {_LINGUIST[name]} if is_set else roles - {_LINGUIST[name]}
        role = next(filter(roles.__contains__, _PATTERNS), Role.SOURCE)
        if language_of(path) is None:
            return role if role is Role.TEST else Role.OTHER
        return Role.SOURCE if self._is_included(path) else role


def nothing_to_measure(
    where: object, skipped: Mapping[str, str], left_out: Iterable[Role]
) -> DataError:
    """Says why a folder turned out to hold no source code."""
    if skipped:
        path, why = next(iter(skipped.items()))
        cause = f"{path} is {why}. Give a folder or file of readable, handwritten code."
    elif kinds := " or ".join(sorted(left_out)):
        cause = f"all of it is {kinds} code. Change --include or --exclude to keep some."
    else:
        cause = "no file there holds source code. Give the folder that holds your code."
    return DataError(f"There is nothing to measure in {where}: {cause}")


def _default_roles(path: str) -> frozenset[Role]:
    folder, _, name = path.rpartition("/")
    roles = _folder_roles(folder, name.endswith((".py", ".pyi")))
    found = _NAMES.match(name)
    return roles | {Role(str(found.lastgroup))} if found else roles


@lru_cache(maxsize=2**16)
def _folder_roles(folder: str, is_python: bool) -> frozenset[Role]:
    roles = {role for role, pattern in _FOLDERS.items() if pattern.search(f"/{folder}/")}
    in_product = False
    for name in folder.split("/"):
        if _ENTERS_PACKAGES.fullmatch(name):
            break
        in_product = in_product or bool(_ENTERS_PRODUCT.fullmatch(name))
        found = _OUTSIDE_PACKAGES.fullmatch(name)
        if is_python and name == "test":  # django/test is a library; tests go by their file names
            continue
        if found := found or (None if in_product else _BESIDE_PRODUCT.fullmatch(name)):
            roles.add(Role(str(found.lastgroup)))
    return frozenset(roles)


def _folder_regex(globs: Iterable[str]) -> re.Pattern[str]:
    folders = (re.escape(glob.removesuffix("**")) for glob in globs if "/" in glob)
    either = "|".join(f"^/{folder}".replace(r"^/\*\*/", "/") for folder in folders)
    return re.compile(either.replace(r"\*", "[^/]*"))


def _name_regex(role: Role) -> str:
    either = "|".join(fnmatch.translate(glob) for glob in _PATTERNS[role] if "/" not in glob)
    return f"(?P<{role}>{either})"


_FOLDERS = {role: _folder_regex(globs) for role, globs in _PATTERNS.items()}
_NAMES = re.compile("|".join(map(_name_regex, _PATTERNS)))


def _as_patterns(patterns: Iterable[str]) -> tuple[str, ...]:
    return (patterns,) if isinstance(patterns, str) else tuple(patterns)


def _matcher(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    if not patterns:
        return lambda path: False
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(p.removeprefix("./") for p in patterns).match_file
    except (ValueError, re.error) as error:
        raise SettingsError(
            f"The patterns {list(patterns)} are not all valid: {error}. Write them as in a "
            ".gitignore file, such as 'legacy/' or '*.sql'."
        ) from error
