"""The programming languages. Adding a parsed one takes a query file here and a line below."""

from dataclasses import dataclass

_C_BLOCK = (("/*", "*/"),)
_MARKUP_BLOCK = (("<!--", "-->"), *_C_BLOCK)


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: tuple[str, ...]
    line_comments: tuple[str, ...] = ("//",)
    block_comments: tuple[tuple[str, str], ...] = _C_BLOCK
    indented: bool = False  # indentation is code
    grammar: str = ""  # the function that returns it, as module.function
    queries: tuple[str, ...] = ()  # the files here that say what to count in its trees

    @property
    def parsed(self) -> bool:
        return bool(self.grammar)


def _parsed(
    name: str,
    suffixes: str,
    grammar: str,
    queries: str,
    line: str = "//",
    block: tuple[tuple[str, str], ...] = _C_BLOCK,
    *,
    indented: bool = False,
) -> Language:
    grammar = f"tree_sitter_{grammar}" + ".language" * ("." not in grammar)
    endings, marks, files = (tuple(words.split()) for words in (suffixes, line, queries))
    return Language(name, endings, marks, block, indented, grammar, files)


def _plain(
    name: str, suffixes: str, line: str, *block: tuple[str, str], indented: bool = False
) -> Language:
    return Language(name, tuple(suffixes.split()), tuple(line.split()), block, indented)


LANGUAGES = (
    _parsed("Python", ".py .pyi .pyw", "python", "python", "#", (), indented=True),
    _parsed("Java", ".java", "java", "java"),
    _parsed("C", ".c .h", "c", "c"),  # a header that holds C++ is parsed as C++
    _parsed("C++", ".cpp .cc .cxx .c++ .hpp .hh .hxx .h++ .inl .ipp .tpp", "cpp", "c cpp"),
    _parsed("C#", ".cs", "c_sharp", "c_sharp"),
    _parsed("JavaScript", ".js .mjs .cjs .jsx", "javascript", "javascript jsx"),
    _parsed(
        "TypeScript", ".ts .mts .cts", "typescript.language_typescript", "javascript typescript"
    ),
    _parsed("TSX", ".tsx", "typescript.language_tsx", "javascript typescript jsx"),
    _parsed("Go", ".go", "go", "go"),
    _parsed("Rust", ".rs", "rust", "rust"),
    _parsed("Kotlin", ".kt .kts", "kotlin", "kotlin"),
    _parsed("Ruby", ".rb .rake", "ruby", "ruby", "#", (("=begin", "=end"),)),
    _parsed("PHP", ".php", "php.language_php", "php", "// #"),
    _plain("Ada", ".adb .ads", "--"),
    _plain("Assembly", ".asm .s", "; //", *_C_BLOCK),
    _plain("Astro", ".astro", "//", *_MARKUP_BLOCK),
    _plain("Clojure", ".clj .cljs .cljc", ";"),
    _plain("COBOL", ".cob .cbl", "*>", indented=True),
    _plain("CoffeeScript", ".coffee", "#", ("###", "###"), indented=True),
    _plain("Crystal", ".cr", "#"),
    _plain("CUDA", ".cu .cuh", "//", *_C_BLOCK),
    _plain("Cython", ".pyx .pxd .pxi", "#", indented=True),
    _plain("Dart", ".dart", "//", *_C_BLOCK),
    _plain("Elixir", ".ex .exs", "#"),
    _plain("Elm", ".elm", "--", ("{-", "-}"), indented=True),
    _plain("Erlang", ".erl .hrl", "%"),
    _plain("F#", ".fs .fsx", "//", ("(*", "*)"), indented=True),
    _plain("Fortran", ".f .f90 .f95 .f03 .f08", "!", indented=True),
    _plain("GDScript", ".gd", "#", indented=True),
    _plain("Groovy", ".groovy", "//", *_C_BLOCK),
    _plain("Haskell", ".hs", "--", ("{-", "-}"), indented=True),
    _plain("Julia", ".jl", "#", ("#=", "=#")),
    _plain("Lisp", ".lisp .el .rkt", ";"),
    _plain("Lua", ".lua", "--", ("--[[", "]]")),
    _plain("Nim", ".nim", "#", ("#[", "]#"), indented=True),
    _plain("Objective-C", ".m .mm", "//", *_C_BLOCK),
    _plain("OCaml", ".ml .mli", "", ("(*", "*)")),
    _plain("Pascal", ".pas .dpr", "//", ("(*", "*)")),
    _plain("Perl", ".pl .pm", "#", ("=pod", "=cut"), ("=head1", "=cut")),
    _plain("PowerShell", ".ps1 .psm1", "#", ("<#", "#>")),
    _plain("R", ".r", "#"),
    _plain("Scala", ".scala", "//", *_C_BLOCK, indented=True),
    _plain("Shell", ".sh .bash .zsh", "#"),
    _plain("Solidity", ".sol", "//", *_C_BLOCK),
    _plain("SQL", ".sql", "--", *_C_BLOCK),
    _plain("Svelte", ".svelte", "//", *_MARKUP_BLOCK),
    _plain("Swift", ".swift", "//", *_C_BLOCK),
    _plain("Tcl", ".tcl", "#"),
    _plain("Verilog", ".sv .svh .v", "//", *_C_BLOCK),
    _plain("VHDL", ".vhd .vhdl", "--"),
    _plain("Visual Basic", ".vb", "'"),
    _plain("Vue", ".vue", "//", *_MARKUP_BLOCK),
    _plain("Zig", ".zig", "//"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def language_of(path: str) -> Language | None:
    """The language that a file's ending names, or None if it is not source code."""
    return _BY_SUFFIX.get(path[path.rfind(".") :].lower())
