"""Running the commands of convert and after rules: no shell, a time limit, and nothing left running."""

import os
import sys
import time
from contextlib import suppress

from working_memory_kit.guidance.advice import attempt
from working_memory_kit.guidance.rules import FILE, Rule
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import MAX_FILE_BYTES, printable, read_bytes

_ALL_SECONDS = 50  # a client gives the whole hook 60
_MOST_COMPLAINT, _MOST_TEXT = 4_000, 8_000  # clients cut a hook's text at 10,000 characters
_MOST_KEPT = 200


def complaints(project: Project, jobs: list[tuple[Rule, str]]) -> list[str]:
    """Run each rule on its file, and return what those that failed had to say."""
    found, deadline = [], time.monotonic() + _ALL_SECONDS
    for rule, path in jobs:
        with attempt(project, f"{FILE}:{rule.line}"):
            status, output, errors = _run(project, rule, path, min(rule.timeout, deadline - time.monotonic()))
            if status:
                said = printable((output + errors).decode(errors="replace")).strip()
                found.append(f"`{' '.join(_argv(rule, path))}` failed with status {status}.\n{said}".strip())
    room = _MOST_COMPLAINT // max(len(found), 1)
    return [text if len(text) <= room else f"{text[:room]}\n[{len(text) - room} more characters]" for text in found]


def converted(project: Project, rule: Rule, path: str) -> str:
    """Return the file that holds a converter's text for this content, running it only if there is none yet."""
    import hashlib

    with open(project.real(path), "rb") as source:
        key = hashlib.file_digest(source, lambda: hashlib.sha256(ascii((project.root, rule.run)).encode()))
    file = project.local(f"converted/{key.hexdigest()[:32]}.txt")
    if not os.path.exists(file):
        status, output, errors = _run(project, rule, path, rule.timeout)
        if status or not output.strip():
            cause = f"status {status}, {errors[-200:].decode(errors='replace')}" if status else "it printed nothing"
            raise Refused(f"{FILE}:{rule.line}: {rule.run[0]} did not convert {path} ({cause}).")
        _drop_oldest(os.path.dirname(file))
        with open(f"{file}.{os.getpid()}", "xb") as staged:
            staged.write(output)
        os.replace(staged.name, file)
    return file


def excerpt(project: Project, path: str, file: str) -> str:
    """Return a converter's text as an answer to the agent, for a client whose read cannot be redirected."""
    text = (read_bytes(file, path) or b"").decode(errors="replace")
    rest = f"\n[The whole text is in {project.relative(file)}: read it with a shell command.]"
    return (
        f"A team rule reads {path} through a converter. Its text:\n{text[:_MOST_TEXT]}{rest * (len(text) > _MOST_TEXT)}"
    )


def _argv(rule: Rule, path: str) -> list[str]:
    name = f"./{path}" if path.startswith(("-", "@", "+")) else path  # or it would be read as an option
    return [word.replace("{file}", name) for word in rule.run]


def _run(project: Project, rule: Rule, path: str, seconds: float) -> tuple[int, bytes, bytes]:
    """Return a command's status, output and errors. Files take the output, so no lingering child can hold us up."""
    import shutil
    import subprocess
    import tempfile

    name, *arguments = _argv(rule, path)
    program = shutil.which(os.path.join(project.root, name) if "/" in name else name)
    if program is None:
        raise Refused(f"{name} was not found. Install it, or mend the rule.")
    if program.lower().endswith((".cmd", ".bat")) and set(path) & set('&|<>^%!"()'):
        raise Refused(f"{path} cannot be passed safely to the batch file {name}.")
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            [program, *arguments],
            cwd=project.root,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=errors,
            start_new_session=True,
        )
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            _kill_tree(process.pid)
            raise Refused(f"{name} ran out of time on {path}. Raise the rule's `timeout`.") from None
        output.seek(0)
        errors.seek(0)
        return status, output.read(MAX_FILE_BYTES), errors.read(_MOST_COMPLAINT)


def _kill_tree(pid: int) -> None:
    import signal
    import subprocess

    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/pid", str(pid), "/t", "/f"], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def _drop_oldest(folder: str) -> None:
    with suppress(OSError), os.scandir(folder) as files:
        for file in sorted(files, key=lambda file: file.stat().st_mtime)[:-_MOST_KEPT]:
            os.remove(file)
