"""`wmk hook EVENT --client NAME`. Whatever happens, it prints at most one JSON object and exits 0."""

import json
import os
import sys
from contextlib import suppress
from itertools import pairwise

from working_memory_kit.guidance.advice import REHEARSAL, attempt, log_error
from working_memory_kit.hooks.dialects import DIALECTS, dialect_of, host_of
from working_memory_kit.hooks.events import EVENTS, Call
from working_memory_kit.hooks.payload import Payload, read_stdin
from working_memory_kit.project.root import Project, find


def run(arguments: list[str]) -> int:
    with suppress(Exception):
        payload = read_stdin()
        if project := _find_project(payload):
            with attempt(project, " ".join(arguments)):
                _serve(project, arguments, payload)
    return 0


def _serve(project: Project, arguments: list[str], payload: Payload) -> None:
    words = [word for argument in arguments[1:] for word in argument.split("=", 1)]
    event = next((word for word in words if word in EVENTS), "")
    client = dict(pairwise(words)).get("--client", "claude")
    if not event or client not in DIALECTS:
        log_error(project, " ".join(arguments), "This version knows no such event or client. Upgrade wmk.")
        return
    host = host_of(client, payload)
    if host != client and host in project.settings.words("agents"):
        return  # That client's own entry answers.
    call = Call(project, host, dialect_of(host, payload), payload)
    if os.environ.get(REHEARSAL):
        _print({"rehearsed": call.rehearse(event)})
    elif reply := call.answer(event):
        _print(reply)


def _find_project(payload: Payload) -> Project | None:
    """The agent's own folder comes first, since it may have entered another work tree."""
    for folder in (payload.text("cwd"), os.curdir, os.environ.get("CLAUDE_PROJECT_DIR")):
        with suppress(Exception):
            if folder and (project := find(folder)):
                return project
    return None


def _print(reply: dict[str, object]) -> None:
    # A note's foreign bytes are lone surrogates here, which strict parsers refuse. ASCII survives any code page.
    clean = json.loads(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
    sys.stdout.buffer.write(json.dumps(clean).encode() + b"\n")
    sys.stdout.buffer.flush()
