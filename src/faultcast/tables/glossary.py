"""Column names in plain words, for the reasons given with a prediction."""

from faultcast.tables import words

_NAMES = {
    # Chidamber and Kemerer's suite, with the additions of the ckjm tool
    "wmc": "weighted methods per class",
    "dit": "inheritance depth",
    "noc": "number of subclasses",
    "cbo": "coupling between objects",
    "rfc": "methods a call can reach",
    "lcom": "lack of cohesion",
    "lcom3": "normalised lack of cohesion",
    "ca": "incoming couplings",
    "ce": "outgoing couplings",
    "npm": "public methods",
    "dam": "share of private fields",
    "moa": "fields of user-defined types",
    "mfa": "share of inherited methods",
    "cam": "cohesion among methods",
    "ic": "inheritance coupling",
    "cbm": "coupling between methods",
    "amc": "average method size",
    # McCabe and Halstead
    "vg": "cyclomatic complexity",
    "evg": "essential complexity",
    "ivg": "design complexity",
    "uniqop": "distinct operators",
    "uniqopnd": "distinct operands",
    "totalop": "operators",
    "totalopnd": "operands",
    "locode": "code lines",
    "locomment": "comment lines",
    "loblank": "blank lines",
    "loccomments": "comment lines",
    "locblank": "blank lines",
    "locexecutable": "executable lines",
    "loccodeandcomment": "lines with code and comment",
    "locodeandcomment": "lines with code and comment",
    "loctotal": "lines of code",
    "countline": "lines",
    "countlinecode": "lines of code",
    # Changes (Kamei et al. 2013) and process
    "la": "lines added",
    "ld": "lines deleted",
    "lt": "lines before the change",
    "nf": "files changed",
    "nd": "directories changed",
    "ns": "subsystems changed",
    "ent": "spread of the change",
    "entrophy": "spread of the change",
    "ndev": "earlier developers",
    "nuc": "earlier changes",
    "exp": "author's experience",
    "aexp": "author's experience",
    "rexp": "author's recent experience",
    "arexp": "author's recent experience",
    "sexp": "author's subsystem experience",
    "asexp": "author's subsystem experience",
    "comm": "commits",
    "adev": "active developers",
    "ddev": "distinct developers",
    "pre": "defects before release",
    # What `measure` and `mine` write
    "codelines": "lines of code",
    "nesting": "nesting depth",
    "todos": "TODO comments",
    "owncalls": "calls to the project's own functions",
    "rarenames": "names that little other code uses",
    "istool": "in a folder of tools",
    "highestcomplexity": "highest complexity of a function",
    "changeslastyear": "changes in the last year",
    "fixeslastyear": "fixes in the last year",
    **{
        f"{weight}{what}": f"{what} in {span}"
        for what in ("changes", "fixes")
        for weight, span in [
            ("fresh", "recent weeks"),
            ("recent", "recent months"),
            ("lasting", "recent years"),
            ("lifelong", "the long run"),
        ]
    },
    "recentchurn": "lines changed in recent months",
    "activemonths": "months with changes",
    "agedays": "age in days",
    "dayssincechange": "days since the last change",
    "dayssincefix": "days since the last fix",
    "testedchanges": "changes with tests",
    "untestedchanges": "changes without tests",
    "lastingauthors": "authors in recent years",
    "mainauthorshare": "share of changes by one author",
    "newcomerchanges": "changes by newcomers",
    "lineagedays": "typical age of its lines in days",
    "freshlines": "share of lines from recent months",
    "younglines": "share of lines from the last year or so",
    "lineorigins": "commits that wrote its lines",
    "uniquelines": "share of lines found nowhere else",
    "cochangeheat": "trouble in code that changes with it",
    "cochanges": "changes shared with troubled code",
    "folderfixheat": "fix rate of its folder",
    "filenameheat": "trouble in files with similar names",
    "namesheat": "trouble in code that uses the same names",
    "namesfixheat": "fix rate of code that uses the same names",
    "hottestname": "fix rate around its riskiest name",
    "namesakeheat": "trouble in functions of the same name",
    "lineswritten": "lines of logic written",
    "lineserased": "lines of logic removed",
    "hunksinfile": "most places changed in one file",
    "handlers": "lines of error handling",
    "indent": "deepest indentation",
    "untested": "came without tests",
    "priorfilefixes": "fixes to one of its files in the last year",
    "priorfixpercent": "percentage of fixes among a file's changes",
    "priorchangesnearby": "recent changes to nearby lines",
    "priorfixesnearby": "earlier fixes to nearby lines",
    "missingpartners": "files left out that usually change too",
}
# Abbreviations that are safe to spell out inside a longer name.
_WORDS = {name: _NAMES[name] for name in ("wmc", "dit", "noc", "cbo", "rfc", "lcom", "vg")} | {
    "loc": "lines of code",
    "sloc": "lines of code",
    "tloc": "lines of code",
    "ncloc": "lines of code",
    "nloc": "lines of code",
    "mloc": "method length",
    "cc": "cyclomatic complexity",
    "ccn": "cyclomatic complexity",
    "nbd": "nesting depth",
    "fout": "method calls",
    "nom": "methods",
    "nof": "fields",
    "avg": "average",
    "max": "maximum",
    "min": "minimum",
    "num": "number of",
    "decl": "declared",
    "stmt": "statements",
    "del": "deleted",
    "halstead": "Halstead",
    "mccabe": "McCabe",
}
_LEADING = {"avg": "average", "mean": "average", "max": "maximum", "min": "minimum", "sum": "total"}


def describe_column(name: str) -> str:
    """Such as "cyclomatic complexity" for ``v(g)`` or ``CYCLOMATIC_COMPLEXITY``."""
    if known := _NAMES.get(words.squash(name)):
        return known
    parts = [word.lower() for word in words.split(name)]
    if parts[:2] == ["ck", "oo"]:
        parts = parts[2:]
    if len(parts) > 1 and parts[-1] in _LEADING:
        parts = [_LEADING[parts[-1]], *parts[:-1]]
    return " ".join(_WORDS.get(word, word) for word in parts).replace("of of", "of") or name
