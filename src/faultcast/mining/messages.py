"""Whether a commit message says that the commit repairs a defect, and in which words.

The first rule that applies decides: the kind of change that the author declared; a revert; the
words of the title; and, unless the title announces other work, the words of the body.
"""

import re

# A message says what it is at its start, and in trailers at its end. Nothing between is read, so
# a huge message costs little more than copying it.
TITLE_LIMIT = 1000
PROSE_LIMIT = 1500
TRAILER_LIMIT = 1000


def _any(phrases: str) -> str:
    """A pattern for any of some phrases, given between spaces, in which ``_`` joins words."""
    return "(?:" + "|".join(phrases.split()).replace("_", "(?:[ -]+)") + ")"


def _words(*lists: str) -> re.Pattern[str]:
    return re.compile(rf"\b{_any(' '.join(lists))}\b", re.ASCII)


# The vocabulary, all matched against lower case.
FIX = "fix(?:e[sd]|ing)? (?:bug|hot|quick)_?fix(?:e[sd])? bugs? buggy"
HARM = r"""
    crash(?:e[sd]|ing)? seg_?faults? segmentation_fault sig(?:segv|abrt|bus) panic(?:s|ked|king)?
    (?:dead|live)_?lock(?:s|ed|ing)? hang(?:s|ing)? stuck races? racy (?:infinite|endless)_\w+
    (?:mem)?leak(?:s|ed|ing)? (?:over|under)(?:flow|run|read)(?:s|ed|ing)? out_of_bounds? oob
    use_after_\w+ uaf double_(?:free|close)d? off_by_one divi\w+_by_zero uninitiali[sz]ed
    npes? null_?(?:pointer|ptr|ref|deref)\w* undefined_behaviou?r ub unsound(?:ness)?
    corrupt(?:s|ed|ion|ing)? regress(?:ions?|ed) vulnerab\w+ cve-\d+-\d+ xss redos
"""
FAULTS = r"""
    broken? wrong(?:ly)? incorrect(?:ly)? improper(?:ly)? erroneous(?:ly)? mistakenly by_mistake
    accidental(?:ly)? inadvertent(?:ly)? bogus spurious(?:ly)? faulty defects? mishandl\w+
    false_(?:positive|negative)s? (?:not|\w+n't|never|no_longer)_work(?:s|ing)? forg[eo]t(?:ten)?
    (?:not|\w+n't)_(?:\w+_){0,2}(?:properly|correctly) (?:would|could|can|may|might)_fail
"""
# These are too common in the explanation of any change to count outside the title.
TITLE_SYMPTOMS = r"""
    correct(?:s|ed|ing|ly|ions?)? proper(?:ly)? repair(?:s|ed)? unbreak work(?:ed)?_?arounds?
    fail(?:s|ed|ing|ures?)? problems? missing missed bad invalid mismatch(?:e[sd])? inconsistent
    unexpected(?:ly)? unhandled uncaught malformed lost loses mistakes? glitch(?:es)? breaks
    prevent(?:s|ed|ing)? guard_against (?:resolve|solve|address)[sd]?_(?:\w+_)?issues?
    (?:does|did|wo|ca|is|are|was|were)(?:n'?t|_not)(?!_need) cannot unable_to not_(?:being|getting)
    throws (?:now|actually)_works? edge_cases? corner_cases? even_(?:if|when)
    errors? exceptions? issues?_(?:when|while|with) honou?rs? respects? causes causing null_checks?
    (?:type|value|key|index|attribute|assertion|runtime|recursion|unicode\w+)error
"""
CHORES = r"""
    typos? (?:mis)?spell\w* gramma\w+ wording punctuation docs? documentation docstrings? docblocks?
    (?:java|js|rust|go|k)docs? readme change_?log release_(?:notes|date|workflow) comments? badges?
    examples? copyright licen[sc]e todos? (?:dead|broken)_links? links?$ \w+\.(?:md|rst)
    lint(?:s|ers?|ing)? clippy flake8 pep_?8 mypy pyright pylint ruff checkstyle rustfmt gofmt
    (?:find|spot)bugs sonar\w* pmd pre_commit error_prone violations? warnings? deprecations?
    formatting format$ (?:code|coding)?style indent(?:ation|s)? white_?spaces? nits? cosmetics?
    flak[ey]\w* coverage ci merge_conflicts? rebase review typing type_?(?:hint|annotation)s?
    (?:ca|cs|ide|pt|ruf|sa?|sim|up)\d{3,4}
"""
CHECKS = "tests? testcases? build(?:s|ing)? compil(?:e|ing|ation)"
# Phrases that borrow a word of the vocabulary and mean something else.
LOOKALIKES = r"""
    fixed_(?:size|length|width|point|number|set|buffer|array|rate|delay|string|window)d?s?
    (?:a|an|the|with|to|use|of)_fixed auto_?fix\w* --fix fix_?(?:up|it|me)s?
    bug_?(?:report|track|template|bount)\w* bugfix_release regression_test\w* race_detect\w+
    (?:crash|leak|panic|deadlock|overflow|failure)_(?:report|detect|handl|log|dump|track|test)\w*
    (?:linear|logistic)_regression stack_?overflow\.com fail_fast (?:on|upon)_(?:failure|error)
    (?:error|exception)s?_(?:messag|handl|cod|typ|class|log|report|page|output|string|text|prone)\w*
    (?:throw|raise|return|log|print|show|improve|better)_(?:\w+_){0,2}\w*(?:error|exception)s?
    line_breaks?
"""

_FIX = _words(FIX)
_HARM = _words(HARM)
_SYMPTOM = _words(HARM, FAULTS)
_TITLE_SYMPTOM = _words(TITLE_SYMPTOMS)
# To a compiler or a test runner, "comment parsing" and "test collection" are the product.
_NO_FEATURE = "(?! (?:pars|handl|detect|generat|render|filter|collect|process|discover))"
_CHORE = re.compile(_words(CHORES).pattern + _NO_FEATURE, re.ASCII)
_CHECK = re.compile(_words(CHECKS).pattern + _NO_FEATURE, re.ASCII)
_LOOKALIKE = re.compile(rf"(?<!\w){_any(LOOKALIKES)}\b|://\S+|`[^`\n]{{1,80}}`", re.ASCII)
# "Does not fix" and "not a bug" deny a repair, whereas "do not crash" is one.
_DENIAL = re.compile(r"(?:\b(?:no|without|not an?)|n't an?|(?:\bnot|n't)(?= fix)) \w+$")
_CLAUSE = re.compile(r"[.;,](?:\s|$)|\n\s*[\n*-]| and ")
# In "fix the tests for X" the tests are fixed; in "fix X in a comment" the place is the chore.
_PREPOSITION = _words("for in on of with when while if after during from by to that caused")
# How a title that announces other work begins.
_ANNOUNCEMENT = re.compile(
    _any(r"""
        add(?:s|ed|ing)?(?!_(?:\w+_){0,2}(?:missing|fix|work_?around|check|guard)) allow provide
        note clarify mention explain update[sd]?_\S+_to_v?\d+ now_working_on implement(?:s|ed)?
        support new feature expose[sd]? refactor\w* renam\w+ move[sd]? clean(?:ed)?_?up simplif\w+
        deprecat\w+ document(?:s|ed)? bump(?:s|ed)? upgrade[sd]? release prepare version v?\d+\.\d+
        introduc\w+ optimi[sz]\w+ speed_?up tidy extract split migrate
    """)
    + r"\b"
)
_ALSO_REPAIRS = re.compile(r"(?:[,;.:+&-]|\b(?:and|to)) ((?:\w+ )?(?:fix|avoid|prevent).*)")

# What an author may declare: "fix(parser):", "[docs]" or a gitmoji.
_FIX_KIND = re.compile(
    _any("fix(?:e[sd])? (?:bug|hot)-?fix bug 🐛 🚑 🔒 🩹 :(?:bug|ambulance|lock):")
)
_OTHER_KIND = re.compile(
    _any(r"""
        feat(?:ure)?s? docs? documentation tests?\d* testing chore style refactor(?:ing)? perf build
        ci deps(?:-dev)? workflows? release lint examples? bench(?:marks?)? cleanup typing typos?
        readme changelog
    """)
)
_OTHER_SCOPE = re.compile(_any("docs? readme deps(?:-dev)? ci tests? lint examples? typos?"))
_DECLARED = re.compile(r"([\w-]+) ?(?:\(([^()]*)\))?!?:|\[([\w -]+)\]")
_GITMOJI = re.compile(r":[a-z_]+:|[\u23ea\u2600-\u27bf\U0001f300-\U0001faff]")

# Prefixes of a title, reverts, and references to issues.
_TICKET = re.compile(r"(?:\[?(?!cve-|utf-)[a-z]+-\d+\]?[\s:.,-]*)*")
_AREA = re.compile(r"(?:\[[^\]]*\]:? *|[\w./, -]{1,30}: +)*[\s*-]*")
_REVERT = re.compile(r"(?:revert(?:s|ed|ing)?|back(?:ed)? ?out|roll(?:ed)? back|⏪|:rewind:)(?!\w)")
_HARMLESS_REVERT = re.compile(r'"(?:revert|bump|\w+\(deps|docs?\b|ci\b)')
_TRIVIA = _words("typos? spelling lint$ linting$ readme changelog")
_ISSUE = r"(?:issue )?((?:[\w.-]+/[\w.-]+)?#\d+|gh-\d+|https?://\S{1,99}/issues/\d+)"
_FIXES_ISSUE = re.compile(rf"\b(fix(?:e[sd])?):? {_ISSUE}")
_CLOSES_ISSUE = re.compile(rf"\b((?:close|resolve)[sd]?):? {_ISSUE}")
_BUG_TRAILER = re.compile(
    r"\n(fixes(?=: [0-9a-f]{7})|(?:closes-)?bug(?=: *\S)|(?:reported|found)-by|regression-from)"
)
# A squash lists its commits after "*": those mend the change itself, not released code.
_TRAILER_OR_BULLET = re.compile(r"\n(?:[\w-]+(?:-by|-id|url):|bug=|\* )[^\n]*(?:\n  [^\n]*)*")

_LONGEST_SUBJECT = 100

# Merges as the code hosts and git word them.
_PULL_REQUEST = re.compile(
    r"(?:Merge|Backport) pull request #\d+ (?:in \S+ )?from (?:[^\s/]+/(?=\S+$))?(?P<github>\S+)"
    r"|Merged in (?P<bitbucket>\S+) \(pull request #\d+\)"
    r"|Merge pull request \d+ from (?P<azure>\S+) into "
    r"|Merge branch '(?P<gitlab>[^']+)' into '"
)
_TITLED_MERGE = re.compile(r'Merged PR \d+: (.+)|Merge "(.+)"(?: into \S+)?$')
_PLAIN_MERGE = re.compile(
    r"Merge (?:remote[ -]tracking )?branch '([^']+)'(?! of )"
    r"|Merge (?:(?:remote[ -]tracking )?branch(?:es)? '|tag '|commit '|\S+ into \S+$|\S+:/)"
)
_FIX_BRANCH = re.compile(
    r"(?:^|[/_-])(?:bug|hot)?(?:fix(?:es)?|bug)[/_-](?!v?\d+\.[\dx])\w|[_-]fix$"
)

_BOT = re.compile(
    r"\[bot\]|(?:^|[ ._+-])(?:ro)?bot(?:$|@)|^(?:dependabot|renovate|greenkeeper|github[ -]actions"
    r"|actions?@github\.com|pre-commit-ci|semantic-release|weblate$|transifex$|crowdin$|imgbot)\b"
)


def why_fix(message: str) -> str | None:
    """The reason to count a commit with this message as a fix, or None if there is none."""
    title, body, branch = _parts(message)
    if title or not branch:
        return _judge(title, body)
    branch = branch.lower()
    if _FIX_BRANCH.search(branch) and _says(_FIX, re.sub("[/_-]", " ", branch)):
        return "merges a branch named as a fix"
    return None


def title_of(message: str) -> str:
    """The subject of a commit or, if it merges a pull request, the title of that."""
    return _parts(message)[0] or _first_line(message)[0]


def subject_of(message: str) -> str:
    """The title, fit to be a reason: short, and without a merge's own words, which name a user."""
    title = title_of(message)
    if merge := _PULL_REQUEST.search(title) or _PLAIN_MERGE.search(title):  # a revert quotes one
        before, number = title[: merge.start()], re.search(r"#\d+", merge[0])
        title = before + (f"Merge {number[0]}" if number else "Merge") + '"' * before.count('"')
    return title if len(title) <= _LONGEST_SUBJECT else f"{title[: _LONGEST_SUBJECT - 3]}..."


def is_bot(name: str, email: str) -> bool:
    """Whether an author is a program, such as ``dependabot[bot]``."""
    return bool(_BOT.search(name.lower()) or _BOT.search(email.lower()))


def _first_line(text: str) -> tuple[str, str]:
    line, _, rest = text.lstrip("\ufeff \t\r\n").partition("\n")
    return line[:TITLE_LIMIT].rstrip(), rest


def _parts(message: str) -> tuple[str, str, str]:
    """Title, body and merged branch. A merge that names no pull request has no title."""
    subject, body = _first_line(message)
    if merge := _TITLED_MERGE.match(subject):
        return merge[1] or merge[2], body, ""
    if merge := _PULL_REQUEST.match(subject):
        title, body = _first_line(body)
        if title.startswith(("See merge request", "Approved-by:", "Conflicts:", "# Conflicts:")):
            title = ""
        return title, body, next(filter(None, merge.groups()))
    if merge := _PLAIN_MERGE.match(subject):
        return "", "", merge[1] or ""
    return subject, body, ""


def _judge(title: str, body: str) -> str | None:
    """Judge by what the author declared, or else by the words."""
    title = title.lower().replace("’", "'")
    title = title[_end(_TICKET, title) :]
    action = title[_end(_AREA, title) :]
    if emoji := _GITMOJI.match(title):
        if _FIX_KIND.fullmatch(emoji[0]):
            return f"gitmoji {emoji[0]}"
        return "reverts a commit" if _REVERT.match(title) else None
    if declared := _DECLARED.match(title):
        kind, scope = declared[1] or declared[3], declared[2] or ""
        if _OTHER_KIND.fullmatch(kind) or _OTHER_SCOPE.fullmatch(scope):
            return None
        if _FIX_KIND.fullmatch(kind):
            if _TRIVIA.search(action):
                return None
            return f'conventional commit "{kind}:"' if declared[1] else f'tagged "[{kind}]"'
    if _REVERT.match(title) or _REVERT.match(action):
        return None if _HARMLESS_REVERT.search(title) else "reverts a commit"
    return _judge_words(title, action, body)


def _judge_words(title: str, action: str, body: str) -> str | None:
    """Judge a title, of which ``action`` is the part after any "area:", and then the body."""
    plain = _LOOKALIKE.sub(" _ ", title)
    if _ANNOUNCEMENT.match(action):
        # Other work counts only for a repair in a clause of its own: "add X and fix Y".
        repair = _ALSO_REPAIRS.search(_FIXES_ISSUE.sub("", plain))
        return repair and (_says(_FIX, repair[1]) or _says(_HARM, repair[1]))
    if _FIX.search(plain):
        reason = _says(_FIX, plain) or _says(_HARM, plain)
        return reason and (_issue(_FIXES_ISSUE, title) or reason)
    if reason := _says(_SYMPTOM, plain):
        return reason
    if _CHORE.search(action):
        return None
    if _CHECK.search(action):
        return _issue(_FIXES_ISSUE, body[:PROSE_LIMIT].lower())
    return _says(_TITLE_SYMPTOM, plain) or _issue(_CLOSES_ISSUE, title) or _judge_body(body)


def _judge_body(body: str) -> str | None:
    if not body:
        return None
    ending = "\n" + body[-TRAILER_LIMIT:].lower()
    if trailer := _BUG_TRAILER.search(ending):
        return f'has a "{trailer[1].capitalize()}:" trailer'
    prose = _TRAILER_OR_BULLET.sub("", "\n" + body[:PROSE_LIMIT].lower())
    if reason := _issue(_FIXES_ISSUE, prose) or _issue(_FIXES_ISSUE, ending):
        return reason
    prose = _LOOKALIKE.sub(" _ ", prose)
    reason = _says(_FIX, prose) or _says(_SYMPTOM, prose)
    return reason and f"body {reason}"


def _end(prefix: re.Pattern[str], text: str) -> int:
    match = prefix.match(text)
    return match.end() if match else 0


def _issue(reference: re.Pattern[str], text: str) -> str | None:
    match = reference.search(text)
    return match and f"{match[1]} #{re.split('[#/-]', match[2])[-1]}"


def _says(vocabulary: re.Pattern[str], text: str) -> str | None:
    """Quote the first of some words that is neither denied nor said of a chore."""
    for match in vocabulary.finditer(text):
        before = _CLAUSE.split(text[max(match.start() - 60, 0) : match.start()])[-1]
        after = _CLAUSE.split(text[match.end() : match.end() + 80])[0]
        if not _DENIAL.search(before + match[0]) and not _is_chore(before, after):
            return f'says "{match[0]}"'
    return None


def _is_chore(before: str, after: str) -> bool:
    """Whether the words around "fix" name a chore, as in "fix a typo" and "doc fixes"."""
    thing = _PREPOSITION.split(after, maxsplit=1)[0]
    thing = " ".join(before.split()[-1:] + thing.split())
    return bool(_CHORE.search(thing)) and not _HARM.search(after)
