import subprocess
import sys
from itertools import count, islice

from faultcast.mining import measuring
from faultcast.mining.languages import language_of

SCRIPT = """
from faultcast.mining import measuring
from faultcast.mining.languages import language_of

measuring.BATCH_BYTES = 1000
items = ((b"def f%d(): pass" % n, language_of(".py")) for n in range(200))
print(*(source.functions[0].name for source in measuring.measure_many(items, 2)))
"""


def test_workers_keep_the_order_and_need_no_main_guard(tmp_path):
    (script := tmp_path / "script.py").write_text(SCRIPT)

    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=120)

    assert (done.stdout.split(), done.stderr) == ([f"f{n}" for n in range(200)], "")


def test_an_endless_stream_is_read_only_a_little_ahead(monkeypatch):
    monkeypatch.setattr(measuring, "BATCH_BYTES", 1)
    numbers = count()
    sources = measuring.measure_many(((b"\n" * n, language_of(".sh")) for n in numbers), 2)

    assert [source.metrics["lines"] for source in islice(sources, 30)] == list(range(30))
    sources.close()
    assert next(numbers) < 50


def test_a_small_job_loads_nothing_heavy():
    code = SCRIPT.replace("200", "3") + "import sys; print({'joblib', 'numpy'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", code], text=True).endswith("set()\n")
