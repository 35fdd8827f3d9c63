"""Following a page of the manual, as its reader would."""

import re
import shlex


def blocks(page):
    """Each one's language, the file that it is to be saved as, and its text."""
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def is_runnable(page):
    return any(language in ("console", "python") for language, _, _ in blocks(page))


def follow(page, folder, run):
    """`run` takes a program and its arguments, and starts it in the folder."""
    for language, name, text in blocks(page):
        if name:
            (folder / name).write_text(text, "utf-8")
        elif language == "python":
            result = run("python", "-c", text)
            assert result.returncode == 0, f"{text}\n{result.stderr}"
        elif language == "console":
            for session in re.split(r"^\$ ", text, flags=re.M)[1:]:
                _check(run, *session.splitlines())


def _check(run, command, *expected):
    result = run(*shlex.split(command, comments=True))
    code, story = re.search(r"# exits (\d)", command), f"{command}\n{result.stdout}{result.stderr}"
    assert result.returncode == (int(code[1]) if code else 0), story
    for start in expected:
        assert any(line.startswith(start) for line in result.stdout.splitlines()), start + story
