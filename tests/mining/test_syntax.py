"""Each verdict follows from the language's definition."""

# ruff: noqa: E501

import pytest
from hypothesis import given
from hypothesis import strategies as st

from faultcast.mining.languages import LANGUAGES, language_of
from faultcast.mining.syntax import same_code

BROKEN_JAVA = "class A { void f() { int x = ; g(1); } }\n"

# fmt: off
SAME = [
    (".py", "x = 1\n", "# why\nx=1  # one\n\n"),
    (".py", "x = 1\ny = 2\n", "x = 1\r\ny = 2\r\n"),
    (".py", "x = 1\ny = 2\n", "x = 1\ry = 2\r"),
    (".py", "def f():\n    return 1\n", '"""Module."""\ndef f():\n  """New."""\n  return 1\n'),
    (".py", "f(a, b)\n", "f(\n    a,  # first\n    b,\n)\n"),
    (".py", "f(a)\nx = [a]\ny = (a, b)\n", "f(a,)\nx = [a,]\ny = (a, b,)\n"),
    (".py", "x = a + b\n", "x = a + \\\n    b\n"),
    (".py", "if a:\n    b\nc\n", "if a:\n# odd\n    b\n    # inside\nc\n"),
    (".py", "from a import b\nx = a + b\n", "from a import (\n b,\n)\nx = (\n a\n + b\n)\n"),
    (".py", "", "# only a comment\n"),
    (".py", "print 'old'\n", "# Python 2\nprint 'old'\n"),
    (".py", "x = 1  # caf\udce9\n", "x = 1  # na\udcefve\n"),
    (".c", "int f(){return 1;}", "/* one */\nint\nf ()\n{\n\treturn 1; // always\n}\n"),
    (".c", "API(int) f OF((int x)) { EACH(x) g(); }", "API(int) f OF((int x)) {\n EACH(x) /**/ g();\n}"),
    (".c", "#define A(x) f(x); g(x)\n", "#  define A(x) \\\n  f(x); /* then */ \\\n  g(x)\n"),
    (".c", "int a[] = {1, 2};", "int a[] = {\n 1,\n 2,\n};"),
    (".cpp", "int n = 1'000; // it's\nint m;", "int n = 1'000;\nint m;"),
    (".java", "class A { int f() { return 1; } }", "/** Doc. */\nclass A {\n int f()\n {\n return 1; }\n}"),
    (".java", BROKEN_JAVA, "// Still broken.\n\n" + BROKEN_JAVA),
    (".cs", "class A { int[] a = {1, 2}; }", "/// <summary/>\nclass A\n{\n int[] a = { 1, 2, };\n}"),
    (".js", "f(a, b)\nx = {a}\n", "f(\n a,\n b,\n) // call\nx = {\n a,\n}\n"),
    (".js", "a.b().c()\nif (a) { b }", "a\n  .b()\n  .c()\nif (a)\n{\n b\n}"),
    (".jsx", "x = <p><b>one</b></p>", "x = <p>\n  <b>\n    one\n  </b>\n</p>"),
    (".ts", "let a: A<B> = f(1)", "// eslint-disable-next-line\nlet a: A<B> =\n  f(1,)"),
    (".go", "package a\nfunc f() { g(a, b) }\n", "// Package a.\npackage a\n\nfunc f() {\n g(\n a,\n b,\n )\n}\n"),
    (".go", 'package a\n// int x;\nimport "C"\nvar a int\n', 'package a\n// int x;\nimport "C"\n// A.\nvar a int\n'),
    (".rs", "fn f(a: u8) { v![a, b]; }", "/// Doc.\nfn f(\n a: u8,\n) {\n /* a /* b */ */ v![a, b,];\n}"),
    (".kt", "fun f(a: Int) = g(a, 1)\n", "/** Doc. */\nfun f(\n a: Int,\n) = g(a, 1) // one\n"),
    (".rb", "def f(a)\n  g(a, 1)\nend\n", "=begin\nDoc.\n=end\ndef f(a)\n    # why\n    g(a,\n 1)\nend\n"),
    (".php", "<?php\nf($a);\n", "<?php\n/** @param int $a */\nf(\n $a, # first\n);\n"),
    (".swift", 'let a = "x"\nlet b = 2\n', '// Header.\nlet a = "x"  \n\n// Why.\nlet b = 2\n'),
    (".sh", "#!/bin/sh\nls\n", "#!/bin/sh\n# List them.\nls\n"),
]
DIFFERENT = [
    (".py", "if a:\n    b\n    c\n", "if a:\n    b\nc\n"),
    (".py", "a\nb\n", "a\n  b\n"),
    (".py", "if a:\n    b\n", "if a:\nb\n"),
    (".py", "def f():\n    'Doc.'\n", "def f():\n    # Doc.\n"),
    (".py", "check()\n", "# check()\n"),
    (".py", "check()\n", "'''\ncheck()\n'''\n"),
    (".py", "x = 'a b'\n", "x = 'a  b'\n"),
    (".py", "x = '''a\n# b\n'''\n", "x = '''a\n# c\n'''\n"),
    (".py", "x = f'{a = }'\n", "x = f'{a=}'\n"),
    (".py", "f'{start()}'\n", "f'{stop()}'\n"),
    (".py", "'a', start()\n", "'a', stop()\n"),
    (".py", "x = 'a' \\\n'b'\n", "x = 'a'\n'b'\n"),
    (".py", "x = (a)\n", "x = (a,)\n"),
    (".py", "x = a + b * c\n", "x = (a + b) * c\n"),
    (".py", "if a:\n  print 'a'\n  b\n", "if a:\n  print 'a'\n b\n"),
    (".py", "# /// script\n# dependencies = []\n# ///\n", "# /// script\n# dependencies = ['a']\n# ///\n"),
    (".py", "x[a]\n", "x[a,]\n"),
    (".py", "x: T[a] = 1\n", "x: T[a,] = 1\n"),
    (".py", "(a) = x\n", "(a,) = x\n"),
    (".py", "x = 1\n", "# coding: latin-1\nx = 1\n"),
    (".py", "# coding: latin-1\nx = 1\n", "\n\n# coding: latin-1\nx = 1\n"),
    (".py", "#!/usr/bin/python2\nx\n", "#!/usr/bin/python3\nx\n"),
    (".py", "x = '\udce9'\n", "x = '\udce8'\n"),
    (".py", "x = 1 # a\n", "x = 1 # a\ry = 2\n"),
    (".py", "x = 'open\ny = 1 # a'\n", "x = 'open\ny = 1 # b'\n"),
    (".c", "#define A (x)\n", "#define A(x)\n"),
    (".c", "#define A 1\n", "#define A 2\n"),
    (".c", "#define A a \\\n b\n", "#define A a\n b\n"),
    (".c", "#define A 1,\n}", "#define A 1\n}"),
    (".c", "a;\n#if X\nb;\n#endif\n", "a; #if X\nb;\n#endif\n"),
    (".c", "// note\nfree(p);\n", "// note \\\nfree(p);\n"),
    (".c", "// note\nfree(p);\n", "// note \\ \nfree(p);\n"),
    (".c", "a;\n", "a; /* open\n"),
    (".c", "x = a + ++b;", "x = a++ + b;"),
    (".c", "x = a - -b;", "x = a --b;"),
    (".c", 'puts("// a");', 'puts("// b");'),
    (".c", "c = '\"'; /* \" */ a();", "c = '\"'; /* \" */ b();"),
    (".c", "#include <a//b.h>\n", "#include <a//c.h>\n"),
    (".c", "M({a});", "M({a,});"),
    (".cpp", 'auto s = R"x(")\n// a\n)x";', 'auto s = R"x(")\n// b\n)x";'),
    (".java", 'class A { String s = """\n  a\n  """; }', 'class A { String s = """\n   a\n  """; }'),
    (".java", "class A { // a\n}", "class A { // \\u000a int a;\n}"),
    (".java", BROKEN_JAVA, BROKEN_JAVA.replace("1", "2")),
    (".cs", 'class A { string s = @"a\n b"; }', 'class A { string s = @"a\n  b"; }'),
    (".cs", "#if A\nclass A {}\n#else\nclass B {}\n#endif\n", "#if A\nclass A {}\n#else\nclass C {}\n#endif\n"),
    (".js", "function f() { return a }", "function f() { return\na }"),
    (".js", "function f() { return /**/ a }", "function f() { return /*\n*/ a }"),
    (".js", "function f() { return {} }", "function f() { return\n{} }"),
    (".js", "a++\nb", "a\n++b"),
    (".js", "x = `a ${b}`", "x = `a  ${b}`"),
    (".js", "x = /a b/", "x = /a  b/"),
    (".js", "x = [a,]", "x = [a,,]"),
    (".js", "x = []", "x = [,]"),
    (".js", "f()", "'use strict'\nf()"),
    (".js", "x = f()", "x = /*#__PURE__*/ f()"),
    (".jsx", "x = <p><a/><b/></p>", "x = <p><a/> <b/></p>"),
    (".jsx", "x = <p><a/> <b/></p>", "x = <p><a/>\n<b/></p>"),
    (".jsx", "x = <p>one <b/></p>", "x = <p>one\n<b/></p>"),
    (".jsx", "x = <p>a b</p>", "x = <p>a  b</p>"),
    (".jsx", "x = <p>&lt;\n&gt;</p>", "x = <p>&lt;&gt;</p>"),
    (".tsx", "x = <p>// a\n</p>", "x = <p>// b\n</p>"),
    (".tsx", "x = <p>{a} {b}</p>", "x = <p>{a}{b}</p>"),
    (".ts", "f()", '/// <reference path="a.ts" />\nf()'),
    (".ts", "type A = `a ${B}`", "type A = `a  ${B}`"),
    (".go", "package a\n", "//go:build linux\n\npackage a\n"),
    (".go", "package a\n//go:embed a.txt\nvar s string\n", "package a\n//go:embed b.txt\nvar s string\n"),
    (".go", 'package a\n// int x = 1;\nimport "C"\n', 'package a\n// int x = 2;\nimport "C"\n'),
    (".go", 'package a\n// int x;\nimport "C"\n', 'package a\n// int x;\n\nimport "C"\n'),
    (".go", "package a\nfunc f() { return g() }", "package a\nfunc f() { return\ng() }"),
    (".go", "package a\nfunc f() {}", "package a\nfunc f()\n{}"),
    (".go", "package a\nvar s = `a\n// b`", "package a\nvar s = `a\n// c`"),
    (".rs", "type A = (u8);", "type A = (u8,);"),
    (".rs", "fn f() { m!((a)); }", "fn f() { m!((a,)); }"),
    (".rs", "fn f() { m!(a && b); }", "fn f() { m!(a & & b); }"),
    (".rs", "macro_rules! m { ($($a:tt),*) => {} }", "macro_rules! m { ($($a:tt);*) => {} }"),
    (".rs", 'fn f() { r#"a "b"#; }', 'fn f() { r#"a  "b"#; }'),
    (".kt", "fun f() { val x = a - b }", "fun f() { val x = a\n- b }"),
    (".kt", "fun f() { return a }", "fun f() { return\na }"),
    (".kt", "fun f() { a(b) }", "fun f() { a\n(b) }"),
    (".rb", "x = 1\n", "# frozen_string_literal: true\nx = 1\n"),
    (".rb", "x = <<~A\n  a\n  # b\nA\n", "x = <<~A\n  a\n  # c\nA\n"),
    (".rb", "x = <<A\n a\nA\n", "x = <<A\n  a\nA\n"),
    (".rb", "x = <<A\na\nA\n", "x = <<A\n\na\nA\n"),
    (".rb", "f - 1\n", "f -1\n"),
    (".rb", "f[1]\n", "f [1]\n"),
    (".rb", "x = a + b\n", "x = a\n+ b\n"),
    (".rb", "f { |a| a }\n", "f { |a,| a }\n"),
    (".rb", "x\n__END__\na\n", "x\n__END__\nb\n"),
    (".php", "<p>a b</p><?php f();", "<p>a  b</p><?php f();"),
    (".php", "<?php f();", "\n<?php f();"),
    (".php", "<?php f();", "\ufeff<?php f();"),
    (".php", "<?php f(); ?><?php g();", "<?php f(); ?> <?php g();"),
    (".php", "<?php f(); ?>a", "<?php f(); ?> a"),
    (".php", "<?php f(); ?>\n", "<?php f(); ?>\n\n\n"),
    (".php", "<?php // a ?> one", "<?php // a ?> two"),
    (".php", "<?php $s = <<<A\n a\nA;\n", "<?php $s = <<<A\n  a\nA;\n"),
    (".php", '<?php /** @Route("/a") */ function f() {}', '<?php /** @Route("/b") */ function f() {}'),
    (".php", "<?php #[A]\nfunction f() {}", "<?php #[B]\nfunction f() {}"),
    (".sh", "#!/bin/sh\nls\n", "#!/bin/sh\r\nls\r\n"),
    (".sh", "cat <<A\n# a\nA\n", "cat <<A\n# b\nA\n"),
    (".sh", "echo 'a\n# a\n'\n", "echo 'a\n# b\n'\n"),
    (".sh", "ls \\\n -l\n", "ls \\\n# long\n -l\n"),
    (".sh", "echo a\\ \n", "echo a\\\n"),
    (".sh", "#SBATCH -n 1\nrun\n", "#SBATCH -n 2\nrun\n"),
    (".sql", "-- +goose Up\ndrop table a;\n", "-- +goose Down\ndrop table a;\n"),
    (".pyx", "# cython: boundscheck=True\n", "# cython: boundscheck=False\n"),
    (".swift", 'let a = """\n// a\n"""\n', 'let a = """\n// b\n"""\n'),
    (".swift", "/*\n// */ a()\n", "/*\n// */ b()\n"),
    (".lua", "s = [[\n-- a\n]]\n", "s = [[\n-- b\n]]\n"),
    (".hs", "f = do\n  a\n  b\n", "f = do\n  a\n    b\n"),
    (".vue", "<p>\n// a\n</p>\n", "<p>\n// b\n</p>\n"),
]
# fmt: on


def verdicts(suffix, old, new):
    one, other = (text.encode("utf-8", "surrogateescape") for text in (old, new))
    return same_code(one, other, language_of(suffix)), same_code(other, one, language_of(suffix))


@pytest.mark.parametrize(("suffix", "old", "new"), SAME)
def test_comments_and_layout_are_not_code(suffix, old, new):
    assert verdicts(suffix, old, new) == (True, True)


@pytest.mark.parametrize(("suffix", "old", "new"), DIFFERENT)
def test_what_only_looks_like_a_comment_or_layout_is_code(suffix, old, new):
    assert verdicts(suffix, old, new) == (False, False)


def test_utf16_is_compared_as_text_and_binary_files_as_bytes():
    java, one = language_of(".java"), "class A { int a = 1; }"

    assert same_code(one.encode("utf-16"), f"// Note.\n{one}".encode("utf-16"), java)
    assert not same_code(one.encode("utf-16"), one.replace("1", "2").encode("utf-16"), java)
    assert not same_code(b"data\0 a", b"data\0  a", java)


@given(
    st.sampled_from(LANGUAGES),
    st.lists(st.sampled_from([*"(){}[],;=+<>: \n\\$@", "a", "if ", "1", "end"]), max_size=15),
    st.integers(0, 15),
)
def test_no_word_can_hide_in_broken_code(language, pieces, place):
    old, new = ("".join([*pieces[:place], word, *pieces[place:]]) for word in (" yes ", " no "))

    assert not same_code(old.encode(), new.encode(), language)
