import os
import subprocess

from faultcast.mining.folders import list_folder


def write(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)


def test_a_folder_is_listed_as_git_would_list_it(tmp_path):
    paths = "a.py a.log keep.log out/a.py out/keep.log top.py sub/top.py sub/b.log sub/x.py sub/out"
    rules = {
        ".gitignore": "*.log\n!keep.log\nout/\n/top.py\n\\\n",
        "sub/.gitignore": "!b.log\r\nx.py",
    }
    write(tmp_path, dict.fromkeys(paths.split(), "") | rules)
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    command = ["git", "ls-files", "--others", "--exclude-per-directory=.gitignore"]

    assert (
        list_folder(tmp_path) == subprocess.check_output(command, cwd=tmp_path, text=True).split()
    )


def test_links_pipes_and_virtual_environments_are_left_out(tmp_path):
    write(tmp_path, {"a.py": "", "py3/pyvenv.cfg": "", "py3/b.py": "", ".hg/c.py": ""})
    (tmp_path / "link.py").symlink_to("a.py")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "broken.py").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.py")

    assert list_folder(tmp_path) == ["a.py"]
