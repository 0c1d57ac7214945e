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
    parts = [word.casefold() for word in words.split(name)]
    if parts[:2] == ["ck", "oo"]:
        parts = parts[2:]
    if len(parts) > 1 and parts[-1] in _LEADING:
        parts = [_LEADING[parts[-1]], *parts[:-1]]
    return " ".join(_WORDS.get(word, word) for word in parts).replace("of of", "of") or name
