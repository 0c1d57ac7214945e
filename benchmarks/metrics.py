"""Function spans, complexity and speed beside lizard's, on the same files in one process.

    python benchmarks/metrics.py FOLDER... [--megabytes 1] [--differences 10]

Each folder is a checkout. Each language gets a seeded sample of the source files in all of them.
"""

import argparse
import random
import time
from collections import Counter, defaultdict
from pathlib import Path

import lizard

from faultcast.mining.folders import list_folder, selection_of
from faultcast.mining.languages import language_of
from faultcast.mining.metrics import measure_source
from faultcast.mining.selection import Role


def sample_files(folders, n_bytes):
    by_language = defaultdict(list)
    for folder in folders:
        paths = list_folder(folder)
        selection = selection_of(folder, paths)
        for path in paths:
            if selection.role(path) is Role.SOURCE and language_of(path).parsed:
                by_language[language_of(path)].append(folder / path)
    for language, paths in sorted(by_language.items(), key=lambda pair: pair[0].name):
        random.Random(0).shuffle(paths)
        files, size = {}, 0
        while paths and size < n_bytes:
            content = (path := paths.pop()).read_bytes()
            if not measure_source(content, language).skipped:  # this also loads the grammar
                files[path], size = content, size + len(content)
        if size > 100_000:
            yield language, files


def timed(measure, files):
    start = time.process_time()
    results = [measure(path, content) for path, content in files.items()]
    return results, time.process_time() - start


def with_lizard(path, content):
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return lizard.analyze_file.analyze_source_code(str(path), text).function_list


def with_faultcast(path, content):
    return measure_source(content, language_of(path.name))


def compare(path, source, theirs, counts, differences):
    """Pair functions that end on the same line. lizard starts them after any decorators."""
    ours = list(source.functions)
    for other in theirs:
        if "anonymous" in other.name or not other.name:
            continue
        if any(first <= other.start_line <= last for first, last in source.test_spans):
            continue
        counts["theirs"] += 1
        around = [f for f in ours if f.start_line <= other.start_line <= f.end_line]
        same = [f for f in around if f.end_line == other.end_line]
        where = f"{path}:{other.start_line}-{other.end_line} {other.name}"
        if not same:
            found = [(f.name, f.start_line, f.end_line) for f in around[-1:]]
            differences["span"].append(f"{where}: {found}")
            continue
        ours.remove(match := same[-1] if len(same) == 1 else nearest(same, other))
        gap = match.metrics["complexity"] - other.cyclomatic_complexity
        counts.update(span=1, equal=gap == 0, near=abs(gap) <= 1)
        if gap:
            differences["complexity"].append(f"{where}: {other.cyclomatic_complexity} {gap:+}")
    counts["only ours"] += len(ours)
    differences["only ours"] += [f"{path}:{f.start_line}-{f.end_line} {f.name}" for f in ours]


def nearest(functions, other):
    return min(functions, key=lambda function: other.start_line - function.start_line)


def row(name, counts):
    megabytes, paired = counts["bytes"] / 1e6, max(counts["span"], 1)
    return (
        f"| {name} | {megabytes:.1f} | {counts['theirs']:,} "
        f"| {counts['span'] / max(counts['theirs'], 1):.1%} | {counts['only ours']:,} "
        f"| {counts['equal'] / paired:.1%} | {counts['near'] / paired:.1%} "
        f"| {counts['our time'] / megabytes:.2f} | {counts['their time'] / megabytes:.2f} "
        f"| {counts['their time'] / counts['our time']:.1f} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--megabytes", type=float, default=1, help="of each language")
    parser.add_argument("--differences", type=int, default=0, help="of each kind, to list")
    arguments = parser.parse_args()

    print(
        "| Language | MB | lizard's functions | Same span | Only ours | Same complexity "
        "| Within 1 | faultcast, s/MB | lizard, s/MB | Times as fast |"
    )
    print("|---" * 10 + "|")
    total = Counter()
    for language, files in sample_files(arguments.folders, arguments.megabytes * 1e6):
        counts, differences = Counter(bytes=sum(map(len, files.values()))), defaultdict(list)
        ours, counts["our time"] = timed(with_faultcast, files)
        theirs, counts["their time"] = timed(with_lizard, files)
        for path, source, functions in zip(files, ours, theirs, strict=True):
            compare(path, source, functions, counts, differences)
        print(row(language.name, counts), flush=True)
        total.update(counts)
        for kind, found in differences.items():
            for line in random.Random(0).sample(found, min(len(found), arguments.differences)):
                print(f"  {kind}: {line}")
    print(row("All", total))


if __name__ == "__main__":
    main()
