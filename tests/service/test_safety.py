import gzip
import io
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import psutil
import pytest

from faultcast.service.client import Client, ServerError

PAGE = {"Accept": "text/html"}


def routes(server):
    for path, methods in server.get("/openapi.json")["paths"].items():
        yield from ((each.upper(), path.format(name="x", id="0" * 16)) for each in methods)


def sign_in(server, token, next="/"):
    response = server.call("POST", "/sign-in", 303, "", data={"token": token, "next": next})
    return response, {"token": "", "cookies": response.cookies.get_dict()}


def test_only_health_answers_without_a_token(server):
    for method, path in [*routes(server), ("GET", "/docs"), ("GET", "/openapi.json")]:
        status = 200 if path in ("/health", "/ready") else 401
        server.call(method, path, status, token="")
        server.call(method, path, status, token="wrong")


def test_a_predict_token_changes_nothing_and_reads_no_training_data(server, name, row):
    token = server.post("tokens", {"name": "ci"})["secret"]

    assert server.post(f"models/{name}/predict", {"rows": [row]}, token=token)["rows"] == 1
    for method, path in routes(server):
        is_read = method == "GET" and ("/models" in path or "/api" not in path)
        if "/predict" not in path and (not is_read or path.endswith("/file")):
            server.call(method, path, 403, token)


def test_a_token_is_stored_hashed_and_its_revocation_reaches_all(replicas, run, eventually):
    first, second = replicas
    database = ["--database", first.site.database]
    made = run("tokens", "create", "[b]ann", "--scope", "full", *database)
    token, id = made.stdout.strip(), made.stderr.split()[-1]
    _, browser = sign_in(second, token)
    second.get("uploads", token=token)
    second.get("uploads", **browser)
    stored = first.site.dump()
    assert not [s for s in (token, first.token, *browser["cookies"].values()) if s in stored]
    assert "[b]ann" in run("tokens", "list", *database).stdout

    run("tokens", "revoke", id, *database)

    second.get("uploads", 401, **browser)
    eventually(lambda: second.call("GET", "uploads", ..., token).status_code == 401, 20)


def test_the_first_start_prints_a_link_that_works_once_on_loopback(local_site):
    with local_site.serve(token="") as server:
        token, link = server.said(r"shown this once: (\S+)\n"), server.said(r"(/sign-in\?\S+)\n")
        cookies = server.call("GET", link, 303).cookies.get_dict()
        server.call("GET", link, 403)
        server.get("tokens", cookies=cookies)
        server.get("tokens", token=token)
        server.get("jobs", 401, cookies={"faultcast_session": link.partition("=")[2]})
        family = [server.process, *server.process.children(recursive=True)]
        sockets = [each.laddr for process in family for each in process.net_connections()]
    assert {f"http://{ip}:{port}" for ip, port in sockets} == set(
        re.findall(r"Serving on (\S+)\.", server.log.read_text())
    )
    assert sockets[0].ip == "127.0.0.1"
    assert server.process.returncode == 0
    assert not psutil.wait_procs(family[1:], 20)[1]


def test_a_cookie_changes_nothing_without_the_token_of_its_page(server):
    response, browser = sign_in(server, server.token)
    page = server.call("GET", "/docs", **browser)
    csrf = re.search(r'name="csrf" value="(\w+)"', page.text)[1]
    wanted, elsewhere = {"name": "x"}, {"Origin": "http://127.0.0.1:1"}

    assert re.search("HttpOnly.*SameSite=lax", response.headers["Set-Cookie"])
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    server.post("tokens", wanted, 403, **browser)
    server.post("tokens", wanted, 403, headers={"X-CSRF-Token": csrf} | elsewhere, **browser)
    server.post("tokens", wanted, 201, headers={"X-CSRF-Token": csrf}, **browser)
    server.call("POST", "/sign-in", 403, "", data={"token": server.token}, headers=elsewhere)
    server.call("POST", "/sign-out", 403, data={"csrf": "wrong"}, **browser)
    server.call("POST", "/sign-out", 303, data={"csrf": csrf}, **browser)
    away = server.call("GET", "/docs", 303, headers=PAGE, **browser)
    assert away.headers["Location"] == "/sign-in?next=%2Fdocs"


@pytest.mark.parametrize("next", ["//other.invalid", "/\\other.invalid", "https://other.invalid"])
def test_signing_in_leads_to_no_other_site(server, next):
    assert sign_in(server, server.token, next)[0].headers["Location"] == "/"


def test_the_documentation_has_every_route_and_loads_nothing(server):
    page = server.call("GET", "/docs").text

    assert [path for path in server.get("/openapi.json")["paths"] if path not in page] == []
    assert all(
        url.startswith(("/", "#", "data:")) for url in re.findall('(?:src|href)="(.*?)"', page)
    )
    assert {
        name for name in re.findall('href="#(.*?)"', page) if f'id="{name}"' not in page
    } == set()


def test_no_name_leads_the_server_to_a_file(server, make_modules, tmp_path):
    private = tmp_path / "private.csv"
    make_modules(77).to_csv(private, index=False)
    before, table = private.read_bytes(), make_modules(40).to_csv(index=False)

    for name in (str(private), f"../..{private}", "-", "..", "~", "example/release-2", "a#b", "*"):
        assert server.post("uploads", files={"file": (name, table)})["rows"] == 40
    for name in (str(private), f"file://{private}", "example/../example/release-1", "example/*"):
        server.post("datasets/upload", {"name": name}, 404)
    server.post("uploads", None, 422, files={"file": table}, data={"sheet": f"/../../..{private}"})
    server.post("uploads", None, 422, data={"file": str(private)})
    assert private.read_bytes() == before
    assert server.post("datasets/upload", {"name": "example/release-1"})["problem"] is None


def test_a_sheet_of_a_workbook_can_be_named(server, name, make_modules):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for title, rows in (("old", 30), ("new", 40)):
            make_modules(rows).to_excel(writer, sheet_name=title, index=False)
    files = {"file": ("book.xlsx", book.getvalue())}

    assert "several sheets" in server.post("uploads", None, 422, files=files)["detail"]
    assert server.post("uploads", files=files, data={"sheet": "new"})["rows"] == 40
    answer = server.post(f"models/{name}/predict-file", files=files, data={"sheet": "old"})
    assert (answer["data"], answer["rows"]) == ("book.xlsx#old", 30)


def test_what_is_too_large_gets_413(strict, name, row, make_modules):
    def refusal(path, json=None, **content):
        return strict.post(path, json, 413, **content)["detail"]

    predict, bomb = f"models/{name}/predict", gzip.compress(b"a,b\n" + b"1,2\n" * 10**6)
    assert "1 MB" in refusal(predict, data=b" " * 2**21)
    assert "1 MB" in refusal(predict, data=(b" " * 2**16 for _ in range(20)))  # of no stated length
    assert "4,096 bytes" in refusal("/sign-in", data=b" " * 5000, token="")
    assert "unpacked" in refusal("uploads", files={"file": bomb})
    assert "unpacked" in refusal(f"{predict}-file", files={"file": bomb})
    assert "501 rows" in refusal(predict, {"rows": [row] * 501})
    assert "501 rows" in strict.upload(make_modules(501), status=413)["detail"]
    assert "Reasons" in refusal(predict, {"rows": [row] * 51, "reasons": 1})
    assert strict.post(f"{predict}?top=50", {"rows": [row] * 500, "reasons": 1})["rows"] == 500


def test_the_client_follows_no_redirect():
    class Redirecting(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(self.path)
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(307)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    asked = []
    with HTTPServer(("127.0.0.1", 0), Redirecting) as mock:
        threading.Thread(target=mock.serve_forever).start()
        try:
            with pytest.raises(ServerError, match="never sent on"):
                Client(f"http://127.0.0.1:{mock.server_port}", "secret").publish_scan("app", {})
        finally:
            mock.shutdown()

    assert asked == ["/api/v1/repositories/app/scans"]
