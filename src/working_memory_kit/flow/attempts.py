"""Starting an attempt, and recording what came of it: by an agent, a command or a template."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from working_memory_kit.edit.apply import apply
from working_memory_kit.flow import process, replies
from working_memory_kit.flow.board import Board
from working_memory_kit.flow.state import Event
from working_memory_kit.flow.world import Place, World, within
from working_memory_kit.install.manifest import Table
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.text import read_bytes


def unmet_prerequisite(world: World, place: Place) -> str:
    """Return what to tell the user about the first program or variable that a step lacks, or ""."""
    argv = world.templates.argv(place.step.run, place.names)
    for name, hint in (
        {**place.step.requires} | {n: "Install it." for n in argv[:1] if n not in place.step.requires}
    ).items():
        if not (os.environ.get(name[1:]) if name.startswith("$") else process.locate(name, world.project.root)):
            return f"The step {place.label} needs {name}, which is missing. {hint}"
    return f"The step {place.label} has an empty command. Mend its `run`." if place.step.run and not argv else ""


def start(world: World, place: Place, guides: Sequence[str] = ()) -> Event:
    step = place.step
    data: Table = {"inputs": world.input_hashes(place), "ticket": step.kind == "agent", "guides": guides}
    if world.tree.repository and step.kind != "check":
        data |= {"tree": world.snapshot(), "head": world.head(), "code": step.access == "code"}
    if world.record(place).began is None and step.kind in ("agent", "write"):
        _back_up_edits(world, place)
    return world.journal.append("started", place.key, data)


def _back_up_edits(world: World, place: Place) -> None:
    """A rerun writes over the step's output, in which a person may have had a hand."""
    from working_memory_kit.edit.backup import back_up

    for path in world.files(place.step.output, place):
        back_up(world.project, path, read_bytes(world.project.real(path), path) or b"")


def run_without_agent(world: World, place: Place) -> None:
    step = place.step
    reply: Table = {"outcome": "pass"}
    if step.kind == "command":
        reply = _run_command(world, place)
    elif step.kind == "write":
        text = world.render(world.pack.text(f"prompts/{step.prompt}"), place)
        apply(world.project, lambda plan: plan.write(world.paths(step.output, place)[0], text))
    world.journal.append("submitted", place.key, {**reply, "changed": _changed(world, place)})


def _run_command(world: World, place: Place) -> Table:
    step = place.step
    argv = world.templates.argv(step.run, place.names)
    stdin = world.render(step.stdin, place)
    done = process.run(argv, world.project.root, stdin=stdin, timeout=step.timeout, env=world.environment(place))
    for secret in (os.environ[name[1:]] for name in step.requires if name.startswith("$") and _is_secret(name)):
        done = done._replace(out=done.out.replace(secret, "[hidden]"), err=done.err.replace(secret, "[hidden]"))
    if argv[0] == "wmk" and done.code in (2, 3):
        raise Refused(done.err.strip().rpartition("\n")[2].removeprefix("error: ") or done.tail, done.code)
    data = replies.last_object(done.out) or {}
    note = str(data.get("note", ""))
    if done.code != 0 and not note:
        ending = f"did not finish within {step.timeout:g} seconds" if done.code is None else f"exited {done.code}"
        note = f"`{' '.join(argv)[:200]}` {ending}: {done.tail[-3000:]}"
    facts = {"data": data, "note": note, "exit": done.code, "output": done.tail, "seconds": done.seconds}
    return {"outcome": "pass" if done.code == 0 else "fail", **facts}


def _is_secret(variable: str) -> bool:
    return any(word in variable.upper() for word in ("TOKEN", "KEY", "SECRET", "PASS"))


def submit(world: World, place: Place, reply: Table, own_file: str = "") -> None:
    """Record an agent's reply, with whatever it changed that it should not have. `own_file` held the reply."""
    changed = [path for path in _changed(world, place) if path != own_file]
    errors = [*reply.get("errors", []), *_restore_task(world, place)]
    outputs = world.paths(place.step.output, place)
    if beyond := [path for path in changed if not _allowed(world, place, outputs, path)]:
        shown = ", ".join(beyond[:10]) + ", and more" * (len(beyond) > 10)
        errors.append(f"This step has {place.step.access} access, yet these changed: {shown}. Undo your changes there.")
    kept = [path for path in changed if path not in beyond]
    world.journal.append("submitted", place.key, {**reply, "errors": errors, "changed": kept})


def _changed(world: World, place: Place) -> list[str]:
    world.refresh()
    began = world.record(place).began or {}
    return list(world.tree.added_lines(began["tree"], world.snapshot())) if "tree" in began else []


def _allowed(world: World, place: Place, outputs: list[str], path: str) -> bool:
    if path == world.stop_file or within(path, world.project.memory_dir):
        return True
    if any(path == output or fnmatchcase(path, output) for output in outputs):
        return True
    if within(path, world.dir):
        # On a board, a person may move other tasks at any time.
        return place.step.access != "read" or any(within(path, board.folder) for board in _boards(world))
    return place.step.access == "code" and not within(path, ".wmk")


def _restore_task(world: World, place: Place) -> list[str]:
    for board in _boards(world) if place.task else []:
        column = world.state.tasks[place.task].column
        if board.columns.get(place.task, column) != column:
            apply(world.project, lambda plan: board.plan_move(plan, place.task, column))  # noqa: B023
            return ["The task's file was moved, and has been put back. Only the engine moves tasks."]
    return []


def _boards(world: World) -> list[Board]:
    return [Board(world, step) for step, _ in world.pack.descend(world.flow.steps) if step.board]
