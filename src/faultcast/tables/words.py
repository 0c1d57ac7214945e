"""What a column's name says. docs/tables.md lists these words for users.

Names are matched with their case and punctuation removed, so ``RealBugCount``,
``real_bug_count`` and ``REALBUGCOUNT`` mean the same.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

_BREAK = re.compile(r"[\W_]+|(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")

_DEFECT = (
    r"(?:bug(?:gy|s)?|defect(?:ive|s)?|fault[sy]?|failures?|errors?|crash(?:es)?|incidents?"
    r"|hotfix(?:es)?|vulnerab(?:le|ility|ilities))"
)
_LOOKALIKE = r"\b(?:is|has|no|num)?debug|default|find ?bugs|spot ?bugs|halstead.*|error ?handl"
_AFTER_RELEASE = r"^post$|(?:post|after) ?(?:release|deploy|ship)|^post (?:count|fix)|future"
_BEFORE_RELEASE = (
    r"until|prior(?!it)|previous|before|histor|earlier"
    rf"|\b(?:pre|prev|past)(?:\b|release|{_DEFECT})|{_DEFECT}(?:pre|prev|past)\b"
)
_FILLER = (
    r"(?:is|has|was|contains|any|real|actual|total|number|num|no|nr|n|of|count|cnt|found"
    r"|label|flag|status|class|prone|proneness|inducing|post|after|release|next|yn)"
)
_NEGATED = rf"{_DEFECT}(?:free|less)|(?:no|non|not|without){_DEFECT}|^(?:is)?(?:clean|ok|passed)$"
_LABEL = r"(?:is|has)?(?:label|class|classlabel|target|outcome|y|problems?)"

_MODULE = (
    r"(?:source|full|qualified|relative|long)?"
    r"(?:file|path|filepath|module|class|function|method|entity|unit|commit|revision|hash|sha"
    r"|commithash|commitsha|key|uuid|name)(?:name)?"
)
_PROJECT = r"(?:project|repo|repository|product|system)(?:name|id|key)?"
_RELEASE = r"(?:release|version|sprint|snapshot)(?:name|id|number|no|tag)?"
_SERIAL = (
    r"unnamed\d*|id|idx|index|row|rownum|rownames?|serial|no|nr|year"
    r"|(?:row|record|module|file|class|function|method|commit|change|transaction|build|serial)"
    r"(?:id|no|number|index)"
)
_DATE = r"(?:date|datetime|timestamp)$|^date|^time$|(?:commit|author)time$|(?:ed)(?:at|on)$"
_REMARKS = r"(?:remark|note|comment|description|message|summary|title|subject)s?"

ADDED = ("la", "linesadded", "addedlines", "additions", "insertions")
DELETED = ("ld", "linesdeleted", "deletedlines", "dellines", "linesremoved", "deletions")
SIZES = (
    *("loc", "sloc", "linesofcode", "loctotal", "totalloc", "tloc", "ncloc", "nloc", "kloc"),
    *("countlinecode", "numberoflinesofcode", "ckoonumberoflinesofcode", "sourcelinesofcode"),
    *("codelines", "sourcelines", "lloc", "lines", "numberoflines", "numlines", "nlines"),
    *("linecount", "totallines", "countline", "locexecutable", "executableloc", "size"),
    *ADDED,
)


@lru_cache(maxsize=4096)
def split(name: str) -> tuple[str, ...]:
    """The words of a name in snake, camel or any other case."""
    return tuple(word for word in _BREAK.split(name) if word)


def squash(name: str) -> str:
    """A name without case or punctuation."""
    return "".join(split(name)).casefold()


def _spaced(name: str) -> str:
    return " ".join(split(name)).casefold()


def _stem(name: str) -> str:
    """A squashed name without the suffix that a repeated one was given."""
    return squash(re.sub(r"\.\d+$", "", name))


def tells_of_defects(name: str) -> bool:
    """Whether a name speaks of defects, other than those known before the release."""
    spaced = re.sub(_LOOKALIKE, " ", _spaced(name))
    if re.search(_AFTER_RELEASE, spaced):
        return True
    return bool(re.search(_DEFECT, spaced)) and not tells_of_history(name)


def tells_of_history(name: str) -> bool:
    return bool(re.search(_BEFORE_RELEASE, _spaced(name)))


def means_all_defects(name: str) -> bool:
    """True of ``bugs`` and ``isDefective``, false of ``majorBugs``."""
    return bool(re.fullmatch(rf"{_FILLER}{{0,4}}(?:{_DEFECT}|post){_FILLER}{{0,4}}", _stem(name)))


def means_label(name: str) -> bool:
    return bool(re.fullmatch(_LABEL, _stem(name)))


def means_no_defects(name: str) -> bool:
    """True of ``bug_free``, where yes is the good answer."""
    return bool(re.search(_NEGATED, _stem(name)))


def means_module(name: str) -> bool:
    return bool(re.fullmatch(_MODULE, _stem(name)))


def means_project(name: str) -> bool:
    return bool(re.fullmatch(_PROJECT, _stem(name)))


def means_release(name: str) -> bool:
    return bool(re.fullmatch(_RELEASE, _stem(name)))


def means_serial(name: str) -> bool:
    """True of numbers that name a row and measure nothing."""
    return bool(re.fullmatch(_SERIAL, _stem(name))) or _spaced(name).endswith(" id") or name == "#"


def means_position(name: str) -> bool:
    return _stem(name) in ("startline", "endline")


def means_date(name: str) -> bool:
    return bool(re.search(_DATE, _stem(name)))


def means_remarks(name: str) -> bool:
    return bool(re.fullmatch(_REMARKS, _stem(name)))


def first_named(wanted: Iterable[str], names: Iterable[str]) -> str | None:
    """The name that matches the earliest of these squashed ones."""
    spelt = {squash(name): name for name in reversed(list(names))}
    return next((spelt[name] for name in wanted if name in spelt), None)


def listing(names: Iterable[str], most: int = 8) -> str:
    """Quoted names for a message, cut short if there are many or they are long."""
    quoted = [repr(name if len(name) <= 60 else f"{name[:57]}...") for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def count(number: int, noun: str) -> str:
    """Such as "1 row" or "2,000 rows"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
