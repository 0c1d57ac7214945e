import hashlib
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import pytest

from faultcast.errors import ModelFileError, SettingsError
from faultcast.model.store import ModelStore, NotInStoreError, StoreError
from faultcast.model.store.shelf import Shelf


def test_versions_count_up_and_come_back_as_pushed(site, model_files):
    store = ModelStore(site.registry)
    first, second = (store.push("app", content) for content in model_files)

    assert [str(each) for each in store.versions("app")] == ["app@1", "app@2"]
    assert second.sha256 == hashlib.sha256(model_files[1]).hexdigest()
    assert (store.find("app"), store.find("app@latest")) == (first, second)
    assert store.read(store.find("app@2")) == model_files[1]


def test_previous_rolls_a_promotion_back_even_if_it_was_repeated(site, model_files):
    store = ModelStore(site.registry)
    for content in (*model_files, model_files[0]):
        store.push("app", content)
    for reference in ("app@2", "app@3", "app@3", "app@previous"):
        store.promote(reference)

    assert ModelStore(site.registry).find("app").version == 2


def test_pushes_at_once_all_land_and_none_is_seen_half_written(site, model_files):
    def push(index):
        return ModelStore(site.registry).push("app", model_files[index % 2])

    reader = ModelStore(site.registry)
    with ThreadPoolExecutor(8) as pool:
        pushes = [pool.submit(push, index) for index in range(16)]
        while not all(each.done() for each in pushes):
            if reader.names():
                reader.read(reader.find("app@latest"))

    assert sorted(each.result().version for each in pushes) == list(range(1, 17))
    for index, each in enumerate(pushes):
        assert reader.read(reader.find(str(each.result()))) == model_files[index % 2]


def test_of_writers_to_one_key_exactly_one_wins(site):
    shelf = Shelf(site.registry)
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda writer: shelf.create("a/b", bytes([writer])), range(8)))

    assert won.count(True) == 1
    assert shelf.read("a/b") == bytes([won.index(True)])


def test_a_push_that_dies_before_its_record_leaves_no_model(site, model_files, monkeypatch):
    store = ModelStore(site.registry)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Shelf, "create", lambda *_: 1 / 0)
        store.push("app", model_files[0])

    assert store.listings() == []
    assert store.push("app", model_files[1]).version == 1


def test_a_swapped_file_is_neither_loaded_nor_promoted(site, model_files):
    store = ModelStore(site.registry)
    _, second = (store.push("app", content) for content in model_files)
    with fsspec.open(f"{site.registry}/app/files/{second.file}", "wb") as file:
        file.write(model_files[0])

    for action in (store.load, store.promote):
        with pytest.raises(StoreError, match="checksum"):
            action("app@2")
    assert store.find("app").version == 1


def test_a_damaged_promotion_hides_no_other_model_and_promoting_mends_it(site, model_files):
    store = ModelStore(site.registry)
    for name in ("app", "app", "web"):
        store.push(name, model_files[0])
    Shelf(site.registry).write("app/promoted.json", b"{")

    assert [each.name for each in store.listings()] == ["web"]
    store.promote("app@2")
    assert [str(each.promoted) for each in store.listings()] == ["app@2", "web@1"]


def test_a_file_does_not_pass_for_an_empty_store_or_a_home(run):
    Path("taken").touch()

    assert "is a file" in run("models", "list", "--registry", "taken", code=2).stderr
    assert "FAULTCAST_HOME" in run("tokens", "list", "--database", "taken/db", code=2).stderr


@pytest.mark.parametrize("name", ["../up", "a/b", "", ".hidden", "a*", "a@1", "a\n", "x" * 101])
def test_a_name_cannot_be_a_path(tmp_path, model_files, name):
    with pytest.raises(SettingsError):
        ModelStore(tmp_path / "store").push(name, model_files[0])
    assert not list(tmp_path.iterdir())


def test_what_is_missing_or_no_model_is_named(site, model_files):
    store = ModelStore(site.registry)
    store.push("checkout", model_files[0])

    with pytest.raises(ModelFileError, match="not a faultcast model"):
        store.push("checkout", b"text")
    for reference, message in [
        ("chekout", "Did you mean 'checkout'"),
        ("checkout@2", "latest is 1"),
        ("checkout@previous", "No version was promoted before"),
    ]:
        with pytest.raises(NotInStoreError, match=message):
            store.find(reference)


def test_the_commands_push_promote_pull_and_predict(site, run, model_files, make_modules):
    def stored(*arguments):
        return run(*arguments, "--registry", site.registry).stdout

    make_modules(20, seed=1).to_csv("next.csv", index=False)
    for number, content in enumerate(model_files, 1):
        Path(f"{number}.faultcast").write_bytes(content)
        assert stored("models", "push", f"{number}.faultcast", "app") == f"app@{number}\n"
    by_file = [run("predict", f"{number}.faultcast", "next.csv").stdout for number in (1, 2)]

    assert [stored("predict", each, "next.csv") for each in ("app", "app@2")] == by_file
    stored("models", "promote", "app", "2")
    assert stored("predict", "app", "next.csv") == by_file[1] != by_file[0]
    stored("models", "pull", "app@previous")
    assert Path("app@1.faultcast").read_bytes() == model_files[0]
    versions = json.loads(stored("models", "list", "app", "--format", "json"))["versions"]
    assert [each["promoted"] for each in versions] == [False, True]
    assert "logistic" in stored("models", "list")


@pytest.mark.parametrize("key", ["registry", "server", "database", "host"])
def test_a_settings_file_cannot_redirect_a_token_or_a_model(run, key):
    Path("faultcast.toml").write_text(f'{key} = "http://127.0.0.1:1"')

    assert f"only the flag --{key}" in run("predict", "app", "next.csv", code=2).stderr
