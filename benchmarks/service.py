"""The service under load from this second process, on loopback.

    python benchmarks/service.py [rate] [latency] [bulk] [soak] [--seconds N]

`rate` runs beside a plain FastAPI wrapper round a scikit-learn forest of as many trees, trained on
the same rows. Latency counts from when a request was due, so a stalled server cannot hide.
It needs the extras `serve` and `test`.
"""

import argparse
import asyncio
import itertools
import json
import os
import secrets
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
import requests

import faultcast
from faultcast.model.storage import model_to_bytes

DATA, TREES, TOKEN = "nasa/JM1", 100, secrets.token_hex(16)
MODELS = {"forest": f"forest(n_estimators={TREES})", "auto": "auto"}
COMPARISON = {"kind": "compare", "methods": ["forest"]}


def plain_app():
    """What a team would write in an afternoon, without even a DataFrame to slow it."""
    from fastapi import FastAPI
    from sklearn.ensemble import RandomForestClassifier

    table, app = faultcast.load_table(DATA), FastAPI()
    forest = RandomForestClassifier(TREES, random_state=0).fit(table.X.to_numpy(), table.y)
    columns = list(table.X)
    print(f"scikit-learn's forest: {sum(t.tree_.node_count for t in forest.estimators_):,} nodes")

    @app.post("/api/v1/models/forest/predict")
    def predict(body: dict):
        X = np.array([[row[name] for name in columns] for row in body["rows"]])
        return {"predictions": forest.predict_proba(X)[:, 1].tolist()}

    return app


class Server:
    def __init__(self, process, port):
        self.process, self.port = process, port

    def call(self, method, path, **content):
        return self.send(method, path, **content).json()

    def send(self, method, path, headers=None, **content):
        response = requests.request(
            method,
            f"http://127.0.0.1:{self.port}/api/v1/{path}",
            headers={"Authorization": f"Bearer {TOKEN}"} | (headers or {}),
            **content,
        )
        response.raise_for_status()
        return response

    def start_job(self, **request):
        upload = self.call("POST", "datasets/upload", json={"name": DATA})["id"]
        job = self.call("POST", "jobs", json={"data": [upload], **request})["id"]
        return f"jobs/{job}"


@contextmanager
def running(*arguments):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        own = {
            "FAULTCAST_REGISTRY": "models",
            "FAULTCAST_DATABASE": "db",
            "FAULTCAST_CACHE": "cache",
        }
        environment = os.environ | {key: f"{folder}/{name}" for key, name in own.items()}
        process = psutil.Popen(
            [sys.executable, "-m", *arguments, "--port", str(port)],
            env=environment | {"FAULTCAST_TOKEN": TOKEN},
            stderr=subprocess.DEVNULL,
        )
        try:
            while process.poll() is None:
                with suppress(requests.ConnectionError):
                    requests.get(f"http://127.0.0.1:{port}/health")
                    break
                time.sleep(0.2)
            yield Server(process, port)
        finally:
            process.terminate()
            process.wait()


class Load:
    """Single-row requests over kept-alive connections, written by hand to cost next to nothing."""

    def __init__(self, server, model, rows, **options):
        head = (
            f"POST /api/v1/models/{model}/predict HTTP/1.1\r\nHost: localhost\r\n"
            f"Authorization: Bearer {TOKEN}\r\nContent-Type: application/json\r\n"
        )
        bodies = [json.dumps({"rows": [row], **options}) for row in rows]
        self.requests = itertools.cycle(
            [f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode() for body in bodies]
        )
        self.port, self.idle = server.port, []
        self.seconds, self.failures, self.versions = [], 0, set()

    async def ask(self, due):
        try:
            reader, writer = (
                self.idle.pop(0)
                if self.idle
                else await asyncio.open_connection("127.0.0.1", self.port)
            )
            writer.write(next(self.requests))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        except OSError, EOFError:
            self.failures += 1
            return
        self.idle.append((reader, writer))
        self.seconds.append(time.perf_counter() - due)
        self.failures += not head.startswith(b"HTTP/1.1 200")
        self.versions.add(json.loads(body).get("version"))

    async def flat_out(self, seconds, connections):
        async def keep_asking():
            while (now := time.perf_counter()) < end:
                await self.ask(now)

        await self.ask(0)
        end = time.perf_counter() + seconds
        await asyncio.gather(*(keep_asking() for _ in range(connections)))
        assert not self.failures
        return (len(self.seconds) - 1) / seconds

    async def paced(self, seconds, rate):
        """If this process is itself held up for over a second, the schedule moves on with it."""
        due = time.perf_counter()
        async with asyncio.TaskGroup() as asking:
            for _ in range(round(seconds * rate)):
                await asyncio.sleep((due := due + 1 / rate) - time.perf_counter())
                if time.perf_counter() - due > 1:
                    due, self.idle = time.perf_counter(), []  # the server may have closed them
                asking.create_task(self.ask(due))

    def __str__(self):
        p50, p99, worst = 1000 * np.percentile(self.seconds, [50, 99, 100])
        return f"p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.0f} ms, {self.failures} failed"


def rate(server, rows, seconds):
    def best(server, model, rows=rows, **options):
        loads = ((Load(server, model, rows, **options), n) for n in (1, 8))
        return max(asyncio.run(load.flat_out(seconds or 3, n)) for load, n in loads)

    here = ("--app-dir", str(Path(__file__).parent), "--no-access-log")
    with running("uvicorn", "--factory", "service:plain_app", *here) as plain:
        theirs = best(plain, "forest")
    print(f"plain FastAPI and scikit-learn: {theirs:,.0f} rows a second, one to a request")
    named = [row | {"file": f"src/module_{index}.c"} for index, row in enumerate(rows)]
    for title, ours in {
        "forest": best(server, "forest"),
        "forest, rows with a name": best(server, "forest", named),
        "forest, with reasons": best(server, "forest", reasons=3),
        "auto": best(server, "auto"),
    }.items():
        print(f"faultcast, {title}: {ours:,.0f}, which is {ours / theirs:.1f} times")


def latency(server, rows, seconds):
    def measure(model, title=""):
        asyncio.run((load := Load(server, model, rows)).paced(seconds or 10, 200))
        print(f"200 requests a second, {model}{title}: {load}")

    for model in MODELS:
        measure(model)
    job = server.start_job(**COMPARISON, repeats=1000)
    while not server.call("GET", job)["progress"]["done"]:
        time.sleep(0.2)
    for model in MODELS:
        measure(model, ", while a job runs")
    assert server.call("GET", job)["state"] == "running"
    server.call("POST", f"{job}/cancel")


def bulk(server, rows, seconds):
    rows = list(itertools.islice(itertools.cycle(rows), 10_000))
    table = "\n".join(",".join(map(str, row)) for row in [rows[0], *(r.values() for r in rows)])
    sent = {
        "as JSON": ("predict", {"data": json.dumps({"rows": rows})}),
        "as a CSV file": ("predict-file", {"files": {"file": table}}),
        "as a CSV file, with reasons": ("predict-file?reasons=3", {"files": {"file": table}}),
    }
    for model, (title, (route, content)) in itertools.product(MODELS, sent.items()):
        times = []
        for _ in range(1 if "reasons" in title else 5):
            started = time.perf_counter()
            answer = server.call("POST", f"models/{model}/{route}", **content)
            times.append(time.perf_counter() - started)
            assert len(answer["predictions"]) == len(rows)
        print(f"10,000 rows {title}, {model}: {statistics.median(times):.2f} s")


def soak(server, rows, seconds):
    """A promotion every 5 s and a job every 2 minutes, of which every other loses its worker."""
    seconds, load, jobs, megabytes, promotions = (
        seconds or 600,
        Load(server, "forest", rows),
        [],
        [],
        0,
    )
    server.call("POST", "models/forest/versions", files={"file": trained("logistic")})

    def disturb(tick):
        version = 2 - tick % 2
        server.call("POST", "models/forest/promote", json={"version": version})
        megabytes.append(server.process.memory_info().rss / 2**20)
        if tick % 24 == 0:
            jobs.append(server.start_job(kind="train", methods=["forest"], seed=tick))
        if tick % 48 == 0:
            while server.call("GET", jobs[-1])["state"] == "queued":
                time.sleep(0.2)
            for worker in server.process.children():
                worker.kill()

    async def both():
        nonlocal promotions
        asking = asyncio.create_task(load.paced(seconds, 50))
        while not asking.done():
            await asyncio.to_thread(disturb, promotions)
            promotions += 1
            await asyncio.wait([asking], timeout=5)
        await asking

    asyncio.run(both())
    while not all(server.call("GET", job)["finished"] for job in jobs):
        time.sleep(1)
    outcomes = [server.call("GET", job) for job in jobs]
    print(f"{len(load.seconds):,} predictions by versions {load.versions}: {load}")
    print(
        f"{promotions} promotions. Jobs and tries:", [(j["state"], j["attempt"]) for j in outcomes]
    )
    tenths = [f"{np.median(part):.1f}" for part in np.array_split(megabytes, 10)]
    print("The server's MiB in each tenth of the run:", *tenths)


def trained(method):
    model = faultcast.train(DATA, method).model
    if nodes := len(getattr(model.predictor.form.form, "feature", ())):
        print(f"faultcast's {method}: {nodes:,} nodes")
    return model_to_bytes(model)


def main():
    parts = {part.__name__: part for part in (rate, latency, bulk, soak)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", default=["rate", "latency", "bulk"])
    parser.add_argument("--seconds", type=float, help="for each measurement")
    asked = parser.parse_args()
    rows = faultcast.load_table(DATA).X.sample(frac=1, random_state=0).to_dict("records")
    with running("faultcast", "serve") as server:
        for name, method in MODELS.items():
            server.call("POST", f"models/{name}/versions", files={"file": trained(method)})
            server.call("POST", f"models/{name}/predict", json={"rows": rows[:1]})
        for part in asked.parts:
            parts[part](server, rows, asked.seconds)


if __name__ == "__main__":
    main()
