"""Every expected value was counted by hand from the snippet beside it."""

from textwrap import dedent

import pytest

from faultcast.mining.languages import LANGUAGES, language_of
from faultcast.mining.metrics import measure_source
from faultcast.mining.source import METRICS

# Each function's name, first and last line, complexity, nesting and parameters.
SAMPLES = {
    ".py": (
        """\
        class Session:
            @retry(when=lambda error: error)
            def send(self, a, *, b=1, **c):
                if a and b:
                    for x in a:
                        g(lambda y: y if y else 0)
                elif [x for x in c if x]:
                    raise Error
                def inner():
                    try: pass
                    except A: pass
                    finally: pass
                match a:
                    case 1: pass
                    case _: pass
        key = lambda x, y: x or y
        """,
        [("Session.send", 2, 15, 9, 2, 4), ("Session.send.inner", 9, 12, 2, 1, 0)],
        [("key", 16, 16, 2, 0, 2)],
    ),
    ".java": (
        """\
        abstract class A<T> {
          A() {}
          abstract void none();
          @Override int f(int a, List<T> b) {
            if (a < 1 || a > 2) { while (a > 0) a--; }
            else if (a == 3) { b.each(x -> x ? 1 : 2); }
            switch (a) { case 1: case 2: break; default: }
            try { g(); } catch (E e) { throw e; }
          }
          class B { void g() {} }
        }
        """,
        [("A.A", 2, 2, 1, 0, 0), ("A.f", 4, 9, 9, 2, 2), ("A.B.g", 10, 10, 1, 0, 0)],
    ),
    ".c": (
        """\
        int declared(int a);
        static char **f(int a, int (*g)(int, int))
        {
        #ifdef A
          if (a && g) {
        #else
          if (a) { /* the other way */
        #endif
            do { a = a ? 1 : 2; } while (a);
          } else if (g)
            return 0;
          EACH(x, list) { g(1, 2); }
        }
        #define SWAP(a, b) do { \\
            t = "/*"; /* keep */ \\
            if (a) { a = b; }} while (0)
        void none(void) {}
        static HANDLER(on_read) { return; }
        """,
        [("f", 2, 13, 6, 2, 2), ("none", 17, 17, 1, 0, 0), ("on_read", 18, 18, 1, 0, 0)],
    ),
    ".cpp": (
        """\
        namespace n {
        class MY_API A {
          A(A&& other) = default;
          bool operator<(const A&) const { return a && b; }
          ~A() {}
        };
        template <class T>
        T& B<T>::f(T&& a, int) {
          for (auto x : a) try { g([](int y) { return y or 1; }); } catch (...) { throw; }
        }
        }
        """,
        [("A.operator<", 4, 4, 2, 0, 1), ("A.~A", 5, 5, 1, 0, 0), ("B.f", 7, 10, 4, 2, 2)],
    ),
    ".h": ("namespace n {\nstruct A { int f() { return 1; } };\n}\n", [("A.f", 2, 2, 1, 0, 0)]),
    ".cs": (
        """\
        class A {
          int Auto { get; set; }
          int Size => a ?? 0;
          int Name { get { return 1; } }
          /// <summary>If <c>a</c> is set.</summary>
          int F(int? a, params int[] b) {
            foreach (var x in b) if (x is > 1 and < 5) return 1;
            return a switch { 1 => 2, 2 => 3, _ => 0 };
          }
        }
        """,
        [("A.Size", 3, 3, 2, 0, 0), ("A.Name.get", 4, 4, 1, 0, 0), ("A.F", 6, 9, 6, 2, 2)],
    ),
    ".js": (
        """\
        const f = async (a, {b, c}, ...d) => {
          if (a) {} else if (b) { for (const x of d) d.map(y => y ?? 1) }
          const g = x => {
            return x && 1
          }
        }
        const api = { get(a) {}, put: function () {} }
        class A { #b = () => 1; static c() { return <p>if (a) {b ? 1 : 2}</p> } }
        app.get('/', (request) => {
          throw request
        })
        """,
        [("f", 1, 6, 5, 2, 3), ("f.g", 3, 5, 2, 0, 1), ("api.get", 7, 7, 1, 0, 1)],
        [("api.put", 7, 7, 1, 0, 0), ("A.#b", 8, 8, 1, 0, 0), ("A.c", 8, 8, 2, 0, 0)],
        [("<get callback>", 9, 11, 1, 0, 1)],
    ),
    ".ts": (
        """\
        function f(a: string): void
        function f<T extends (x: 1) => 2>(a?: T, b = 1): A<T> {
          switch (a) { case 1: return a?.b; default: }
        }
        namespace N { export abstract class A { abstract g(): void; h() {} } }
        """,
        [("f", 2, 4, 2, 1, 2), ("N.A.h", 5, 5, 1, 0, 0)],
    ),
    ".tsx": ("const A = (p: P) => <b>{p.a && 1}</b>\n", [("A", 1, 1, 2, 0, 1)]),
    ".go": (
        """\
        package a
        func (s *Stack[T]) Push(a, b int, c ...T) (n int, err error) {
          if a > 0 && b > 0 { for range c {} } else if b > 0 { panic(1) }
          select { case <-s.done: default: }
          stop := func(why string) {
            s.why = why
          }
        }
        var f = func() {}
        """,
        [("Stack.Push", 2, 8, 6, 2, 3), ("Stack.Push.stop", 5, 7, 1, 0, 1), ("f", 9, 9, 1, 0, 0)],
    ),
    ".rs": (
        """\
        impl<T> Read for Pipe<T> where T: A {
            fn read(&self, a: &&u8) -> R {
                match g()? { 1 if a > 0 => {} 2 => loop {} _ => {} }
                let Some(b) = h(|| 1) else { return };
                if a || b {} else if let A = b {}
            }
        }
        cfg_unix! {
            pub fn open() {}
        }
        """,
        [("Pipe.read", 2, 6, 10, 2, 2), ("open", 9, 9, 1, 0, 0)],
    ),
    ".kt": (
        """\
        class A(val a: Int) {
            init { require(a > 0) }
            val size: Int
                get() = a ?: 0
            fun f(vararg b: Int, c: Int = 1): Int {
                if (a > 0 && c > 0) { for (x in b) g(x) } else if (c > 1) throw E()
                b.forEach { if (it > 0) g(it) }
                return when (a) {
                    1 -> 2
                    else -> 3
                }
            }
        }
        val double = { x: Int -> x * 2 }
        """,
        [("A.init", 2, 2, 1, 0, 0), ("A.size.get", 4, 4, 2, 0, 0), ("A.f", 5, 12, 7, 2, 2)],
        [("double", 14, 14, 1, 0, 1)],
    ),
    ".rb": (
        """\
        module M
          class A
            def f(a, b = 1, *c, &d)
              return 1 unless a && b
              c.each do |x|
                if x then 1 elsif b then 2 end while x
              end
              case a
              when 1 then 2
              else 3
              end
            rescue E
              raise
            end
            def self.ok? = c.any? { |x, y| x }
          end
        end
        task :build do
          sh "make"
        end
        """,
        [("M.A.f", 3, 14, 8, 2, 4), ("M.A.ok?", 15, 15, 1, 0, 0)],
        [("<task callback>", 18, 20, 1, 0, 0)],
    ),
    ".php": (
        """\
        <p>if (this) { is: text }</p><?php
        class A {
          function f($a, ...$b) {
            if ($a and $b) { foreach ($b as $x) g(fn($y) => $y ?? 1); } elseif ($b) {}
            try { return match ($a) { 1 => 2, default => 3 }; } catch (E $e) {}
          }
        }
        $g = function ($a) use ($b) {};
        """,
        [("A.f", 3, 6, 8, 2, 2), ("$g", 8, 8, 1, 0, 1)],
    ),
}


def measure(suffix, code):
    return measure_source(dedent(code).encode(), language_of(suffix))


def pick(metrics, names):
    return tuple(metrics[name] for name in names.split())


@pytest.mark.parametrize("suffix", SAMPLES)
def test_functions_have_their_names_spans_and_counts(suffix):
    code, *expected = SAMPLES[suffix]

    source = measure(suffix, code)

    assert source.has_errors == (suffix == ".c")  # EACH lacks a semicolon
    assert [
        (f.name, f.start_line, f.end_line, *pick(f.metrics, "complexity nesting parameters"))
        for f in source.functions
    ] == [function for row in expected for function in row]
    assert {tuple(part.metrics) for part in [source, *source.functions]} == {METRICS}


def test_every_parsed_language_has_a_sample():
    assert set(map(language_of, SAMPLES)) == {language for language in LANGUAGES if language.parsed}


def test_halstead_counts_keywords_and_symbols_against_names_and_literals():
    [f] = measure(".c", 'int f(int a) { return a >= 1.5e-3 ? g(a, "x + y") : 1; } // b').functions

    # ( { return >= ? ( , : ;     against     int f int a a 1.5e-3 g a "x + y" 1
    assert pick(f.metrics, "operators distinct_operators") == (9, 8)
    assert pick(f.metrics, "operands distinct_operands") == (10, 7)
    assert pick(f.metrics, "numbers strings comparisons returns") == (2, 1, 1, 1)
    assert (f.names, f.calls) == (("a", "f", "g", "int"), ("g",))


def test_lines_are_code_comment_or_blank_and_docstrings_are_comments():
    source = measure(
        ".py",
        '''\
        # TODO: say more
        def f():
            """Two
            lines."""

            a = "# FIXME is text here"  # FIXME
            def g():
                pass
            return a''',
    )
    names = "lines code_lines comment_lines blank_lines mixed_lines todos"

    assert pick(source.metrics, names) == (9, 5, 3, 1, 1, 2)
    assert [pick(f.metrics, names) for f in source.functions] == [
        (6, 3, 2, 1, 1, 1),
        (2, 2, 0, 0, 0, 0),
    ]
    assert [f.parent for f in source.functions] == [None, 0]


@pytest.mark.parametrize("suffix", [".java", ".c", ".cs", ".js", ".ts", ".go", ".rs", ".kt"])
def test_documentation_comments_are_comments(suffix):
    source = measure(suffix, "/// <a>One.</a>\n/** Two.\n */\n//! Three.\n")

    assert pick(source.metrics, "code_lines comment_lines operands") == (0, 4, 0)


@pytest.mark.parametrize(
    ("suffix", "code"),
    [
        (".py", "def f(): a(); x.y.b(); C(a())"),
        (".java", "class A { void f() { a(); x.<T>b(); new C<T>(a()); } }"),
        (".cpp", "void f() { a<T>(); x->b(); new n::C<T>(m::n::a()); }"),
        (".cs", "class A { void f() { a<T>(); x?.b<T>(); new N.C<T>(a()); } }"),
        (".ts", "function f() { a<T>(); x?.b(); new n.C(a()) }"),
        (".go", "package p\nfunc f() { a(); x.y.b(); C(a()) }"),
        (".rs", "fn f() { a!(); x.b::<T>(); n::C(a()); }"),
        (".kt", "fun f() { a<T>(); x?.b(); C(a()) }"),
        (".rb", "def f; a(); x.b; C(a 1); end"),
        (".php", "<?php function f() { a(); $x?->b(); new \\N\\C(X::a()); }"),
    ],
)
def test_calls_go_by_their_simple_names(suffix, code):
    [f] = measure(suffix, code).functions

    assert (f.calls, f.metrics["calls"]) == (("C", "a", "b"), 4)


@pytest.mark.parametrize(
    ("suffix", "start"),
    [
        *((suffix, "void f() { x = ") for suffix in (".c", ".cpp", ".java", ".cs")),
        *((suffix, "function f() { x = ") for suffix in (".js", ".ts")),
        (".go", "func f() { x = "),
        (".rs", "fn f() { x = "),
        (".kt", "fun f() { x = "),
        (".rb", "f { x = "),
        (".php", "<?php function f() { $x = "),
    ],
)
def test_each_comparison_and_logical_operator_counts(suffix, start):
    code = start + "(1 == a) && (1 != a) || (1 < a) && (1 > a) || (1 <= a) && (1 >= a); }\n"

    assert pick(measure(suffix, code).metrics, "comparisons complexity") == (6, 6)


@pytest.mark.parametrize(("n_lines", "complexities"), [(14, [2]), (15, [1, 2])])
def test_only_a_long_callback_is_listed_apart(n_lines, complexities):
    source = measure(".js", "function f() { g(x => { x || 1" + "\n" * (n_lines - 1) + "}) }")

    assert [f.metrics["complexity"] for f in source.functions] == complexities


def test_a_file_adds_up_its_functions_and_the_code_between_them():
    source = measure(".py", "if a: g()\ndef f(a):\n  while a:\n    if a: raise E\ndef h(b): g()\n")

    assert pick(source.metrics, "complexity nesting parameters calls") == (5, 2, 2, 2)
    assert pick(source.metrics, "loops handlers distinct_operands") == (1, 1, 6)
    assert measure(".py", "if a: g()\n").metrics["complexity"] == 2


def test_inline_rust_tests_are_left_out():
    code = """\
        #[cfg(not(test))]
        fn real() {}
        #[tokio::test]
        // A comment.
        #[ignore]
        async fn one() { if a {} }
        #[cfg(all(unix, test))]
        mod tests {
            #[test]
            fn two() {}
        }
        #[cfg(any(test, fuzzing))]
        fn also_real() {}
        """

    source = measure(".rs", code)

    assert [f.name for f in source.functions] == ["real", "also_real"]
    assert source.test_spans == [(3, 6), (7, 11)]
    assert pick(source.metrics, "lines complexity") == (4, 2)
    assert measure(".rs", "#![cfg(test)]\nfn helper() {}\n").functions == []


def test_an_unparsed_language_has_line_counts_only():
    source = measure(".lua", '--[[ a\nb ]]\n\nx = "--" \ny = 1 -- c\n-- d')

    assert source.functions == []
    assert source.metrics == {
        "lines": 6,
        "code_lines": 2,
        "comment_lines": 3,
        "blank_lines": 1,
        "mixed_lines": 1,
    }
