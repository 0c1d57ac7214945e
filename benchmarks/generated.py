"""Tables and repositories of any size, made from a seed, that nothing was tuned to."""

import random
import subprocess
from typing import NamedTuple

import numpy as np
import pandas as pd

YEARS, START = 5, 1_500_000_000
NOUNS = ("order", "cart", "user", "price", "token", "page", "queue", "route", "stock", "report")
VERBS = ("load", "check", "merge", "parse", "render", "update", "find", "close", "split", "send")
MESSAGES = ("Fix crash in {}", "Add an option to {}", "Simplify {}", "Support lists in {}")


def modules(rows, metrics, seed):
    """Correlated, long-tailed counts, with a label that depends on a few of them."""
    rng = np.random.default_rng(seed)
    size = rng.normal(size=rows)
    frame = pd.DataFrame(
        {
            f"m{i}": np.exp(2 + size * (i % 4) / 3 + rng.normal(size=rows)).round(i % 3)
            for i in range(metrics)
        }
    )
    risk = size + np.log1p(frame["m0"]) - np.log1p(frame["m4"]) + (frame["m8"] > 20) - 2.5
    frame["bug"] = rng.random(rows) < 1 / (1 + np.exp(-risk))
    return frame.rename(columns={"m3": "loc"})


class Syntax(NamedTuple):
    file: str
    function: str
    statements: tuple[str, ...]


SYNTAXES = {
    "py": Syntax(
        '"""Part of the shop."""\n\n{}',
        "def {}(total, items):\n{}    return total\n\n\n",
        (
            "    {a} = {call}(total, {n})\n",
            "    # The {a} may lack its {b}.\n    total += len(items['{b}'])\n",
            "    if total > {n} and {a}.{b}:\n        raise ValueError('no {b} for this {a}')\n",
            "    for {a} in items:\n        if {a}.{b} != {n}:\n            {call}({a})\n",
        ),
    ),
    "java": Syntax(
        "package shop;\n\nclass Part {{\n{}}}\n",
        "  int {}(int total, List<Item> items) {{\n{}    return total;\n  }}\n\n",
        (
            "    var {a} = {call}(total, {n});\n",
            '    /* The {a} may lack its {b}. */\n    total += items.indexOf("{b}");\n',
            '    if (total > {n} && {a}.{b}) {{\n      throw new Error("no {b}");\n    }}\n',
            "    for (Item {a} : items) {{\n      {call}({a}.{b}, {n});\n    }}\n",
        ),
    ),
    "go": Syntax(
        "package shop\n\n{}",
        "func {}(total int, items []Item) int {{\n{}\treturn total\n}}\n\n",
        (
            "\t{a} := {call}(total, {n})\n",
            "\t// The {a} may lack its {b}.\n\ttotal += len(items[{n}].{b})\n",
            '\tif total > {n} && {a}.{b} {{\n\t\tpanic("no {b} for this {a}")\n\t}}\n',
            "\tfor _, {a} := range items {{\n\t\t{call}({a}.{b}, {n})\n\t}}\n",
        ),
    ),
}


class File:
    def __init__(self, number, rng):
        self.rng, suffix = rng, rng.choice(list(SYNTAXES))
        self.path = f"src/part{number // 20}/{rng.choice(NOUNS)}{number}.{suffix}"
        self.syntax, self.functions = SYNTAXES[suffix], {}
        for _ in range(1 + int(rng.lognormvariate(1.8, 0.8))):
            self.functions[self._name()] = [self._statement() for _ in range(rng.randint(1, 10))]

    def edit(self):
        """Rewrite, add or remove statements of one function, and give its name."""
        rng = self.rng
        name = self._name() if rng.random() < 0.1 else rng.choice(list(self.functions))
        body = self.functions.setdefault(name, [])
        at = rng.randint(0, len(body))
        body[at : at + rng.randint(0, 2)] = [self._statement() for _ in range(rng.randint(1, 2))]
        return name

    def text(self):
        functions = (self.syntax.function.format(k, "".join(v)) for k, v in self.functions.items())
        return self.syntax.file.format("".join(functions))

    def _name(self):
        return f"{self.rng.choice(VERBS)}_{self.rng.choice(NOUNS)}{self.rng.randrange(10)}"

    def _statement(self):
        (a, b), n = self.rng.sample(NOUNS, 2), self.rng.randrange(1000)
        return self.rng.choice(self.syntax.statements).format(a=a, b=b, n=n, call=self._name())


def repository(folder, commits, seed):
    """Five years in Python, Java and Go, with a source file for every ten commits."""
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    stream = "".join(_history(commits, random.Random(seed))).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=stream, check=True)
    subprocess.run(["git", "repack", "-adfq"], cwd=folder, check=True)  # as a clone is packed
    subprocess.run(["git", "checkout", "-qf", "main"], cwd=folder, check=True)


def _history(commits, rng):
    """Of every ten commits, two are on a branch and one merges it. Old files change most."""
    files, on_branch = [], {}
    for number in range(commits):
        step, written, parents = number % 10, {}, ""
        if step == 5:
            message, written, on_branch = f"Merge pull request #{number}", on_branch, {}
            parents = f"from :{number - 2}\nmerge :{number}\n"
        elif step == 0:
            files.append(file := File(len(files), rng))
            message, written = f"Add {file.path}", {file.path: file.text()}
        else:
            for _ in range(rng.choice((1, 1, 2, 4))):
                file = files[int(len(files) * rng.random() ** 2)]
                message = rng.choice(MESSAGES).format(file.edit())
                written[file.path] = file.text()
            if rng.random() < 0.4:
                written[file.path.replace("src/", "tests/")] = file.text()
            if step in (3, 4):
                on_branch |= written
        author, time = rng.randrange(12), START + number * YEARS * 365 * 86_400 // commits
        yield f"commit refs/heads/main\nmark :{number + 1}\n"
        yield f"committer Author {author} <{author}@example.org> {time} +0000\n{_data(message)}"
        yield parents
        yield from (f"M 100644 inline {path}\n{_data(text)}" for path, text in written.items())


def _data(text):
    return f"data {len(text)}\n{text}\n"
