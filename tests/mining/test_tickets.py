import pandas as pd
import pytest

from faultcast.errors import SettingsError
from faultcast.mining.tickets import read_list

JIRA = (
    "Summary,Issue key,Issue id,Description\n"
    '404 page is blank,APP-12,10012,"Steps:\n1 open it\nOPS-9 is alike"\n'
    "UTF-8 names break,APP-15,10015,none\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("app-1\n#22\n333\nabc1234\n1234567\n", "APP-1 #22 #333 ABC1234 1234567"),
        ("# Bugs of 2024, by hand\n- APP-1: a crash\n- APP-2\n", "APP-1 APP-2"),
        ("APP-1, APP-2, #3", "APP-1 APP-2 #3"),
        ("Fixes\nabc1234 Mend 2\ndef5678 Mend a, b and more words\n", "ABC1234 DEF5678"),
        ("12\tCLOSED\tCrash\tbug\n15\tCLOSED\t500 error\tbug\n", "#12 #15"),
        ("id,number,title\n90001,12,Crash\n90002,15,500\n", "#12 #15"),
        ('[{"number": 12, "title": "Crash"}, {"number": 15, "title": "Hang"}]', "#12 #15"),
        (JIRA, "APP-12 APP-15"),
        (JIRA.replace("Issue key,Issue id", "Schlüssel,Vorgang"), "APP-12 APP-15"),
        (
            "https://example.com/o/r/issues/12#issuecomment-1\nhttps://example.com/browse/APP-3\n"
            "https://example.com/o/r/-/commit/abc1234def\nhttps://example.com/show_bug.cgi?id=77",
            "#12 APP-3 ABC1234DEF #77",
        ),
    ],
)
def test_lists_and_exports_give_their_entries_and_nothing_else(tmp_path, text, entries, encoding):
    (file := tmp_path / "list").write_text(text, encoding)

    assert read_list(file) == set(entries.split())


def test_a_row_without_an_entry_is_reported(tmp_path, caplog):
    (file := tmp_path / "list").write_text("number,title\n12,Crash\nsee 13,Hang\n14,Leak\n")

    with caplog.at_level("INFO", "faultcast"):
        assert read_list(file) == {"#12", "#14"}

    assert "Skipped 1 row" in caplog.text


def test_a_workbook_is_read(tmp_path):
    frame = pd.DataFrame({"Title": ["500 error", "Hang"], "Number": [12, 1534]})
    frame.to_excel(file := tmp_path / "bugs.xlsx", index=False)

    assert read_list(file) == {"#12", "#1534"}


@pytest.mark.parametrize("text", ["", "Key,Summary\n", "These are notes\non 3 bugs\n12 is one\n"])
def test_a_file_without_entries_is_refused(tmp_path, text):
    (file := tmp_path / "list").write_text(text)

    with pytest.raises(SettingsError, match="lists no fixes"):
        read_list(file)
