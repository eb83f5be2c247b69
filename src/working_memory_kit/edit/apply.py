"""The only writer of a project's files. Killed or failed at any moment, each file is old or new, and whole."""

import os
import stat
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from working_memory_kit.edit.plan import Change, Plan
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import read_bytes

STAGED = ".wmk-tmp"
_JOURNAL = "staged"  # lists the staged files, so that the run after a kill can clear them
_ATTEMPTS = 3
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1) if os.name == "nt" else ()

Result = TypeVar("Result")


class _Stale(Exception):
    """A file is no longer what was planned on."""


def apply(project: Project, planner: Callable[[Plan], Result]) -> tuple[Plan, Result]:
    """Let `planner` fill a Plan, carry it out, and return it with the planner's result.

    The first plan is made without the lock, so a refusal or a no-op writes nothing at all. If a file has changed
    by the time we hold the lock (another wmk, or an editor, which ignores it), the planner runs again.
    """
    plan = Plan(project)
    try:
        result = planner(plan)
    except Refused as refusal:
        refusal.args = (f"{refusal} Nothing was changed.",)
        raise
    if not (plan.changes or project.private or os.path.lexists(project.local(_JOURNAL, create=False))):
        return plan, result
    from working_memory_kit.edit.lock import locked

    with locked(project):
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _write(plan)
                break
            except _Stale as stale:
                if attempt == _ATTEMPTS:
                    raise Refused(f"{stale} keeps changing. Close what is writing to it, then try again.") from None
                plan = Plan(Project(project.root))
                result = planner(plan)
        if project.private:
            from working_memory_kit.edit.backup import copy_private_notes

            copy_private_notes(Project(project.root))
    return plan, result


def staged_name(file: str) -> str:
    return os.path.join(os.path.dirname(file), f".{os.path.basename(file)}{STAGED}")


def _write(plan: Plan) -> None:
    """Stage every new text beside its file, so that a full disk changes nothing; then swap in all, or none."""
    project, changes = plan.project, plan.changes
    for change in changes:
        _require_unchanged(change)
    _clear_staged(project)
    with open(project.local(_JOURNAL), "wb") as journal:
        journal.write(b"\0".join(os.fsencode(change.path) for change in changes))
    undo: list[Change] = []
    try:
        for step in (_stage, lambda change: _back_up(plan, change), lambda change: undo.append(_swap(change))):
            for change in changes:
                try:
                    step(change)
                except OSError as error:
                    raise Refused(
                        f"{change.path} cannot be written ({error.strerror}). "
                        "Free space, fix its permissions or close what holds it, then run the command again."
                    ) from error
    except BaseException:
        for change in reversed(undo):  # The lock of a half-made install would not know which files we created.
            with suppress(OSError, Refused, _Stale):
                _stage(change)
                _swap(change)
        for change in changes:
            _discard(project, staged_name(change.file))
        raise
    finally:
        os.remove(project.local(_JOURNAL))
    for change in changes:
        if change.after is None:
            prune(project, os.path.dirname(change.file))


def _stage(change: Change) -> None:
    if change.after is None:
        return
    staged = staged_name(change.file)
    os.makedirs(os.path.dirname(staged), exist_ok=True)
    with suppress(FileNotFoundError):
        os.remove(staged)
    old = None if change.before is None else os.stat(change.file)
    mode = stat.S_IMODE(old.st_mode) if old else 0o777 if change.executable else 0o666
    with open(staged, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as out:
        out.write(change.after)
        if old:  # A new file risks nobody's bytes in a power cut; a replaced one does.
            out.flush()
            os.fsync(out.fileno())
    if old:
        if hasattr(os, "chown"):
            with suppress(OSError):
                os.chown(staged, old.st_uid, old.st_gid)
        os.chmod(staged, mode)


def _back_up(plan: Plan, change: Change) -> None:
    if change.backup and change.before:
        from working_memory_kit.edit.backup import back_up

        copy = back_up(plan.project, change.path, change.before)
        plan.notices.append(f"The earlier {change.path} is saved as {plan.project.relative(copy)}")


def _swap(change: Change) -> Change:
    """Make a staged change, and return the change that takes it back."""
    executable = os.access(change.file, os.X_OK)
    # Windows refuses while any program has the file open, as a hook or a virus scanner does for a moment.
    for pause in (*_PAUSES, None):
        _require_unchanged(change)
        try:
            if change.after is None:
                os.remove(change.file)
            else:
                os.replace(staged_name(change.file), change.file)
            break
        except PermissionError:
            if pause is None:
                raise
            time.sleep(pause)
    return Change(change.path, change.file, change.after, change.before, executable)


def _require_unchanged(change: Change) -> None:
    if read_bytes(change.file, change.path) != change.before:
        raise _Stale(change.path)


def _clear_staged(project: Project) -> None:
    for path in (read_bytes(project.local(_JOURNAL), _JOURNAL) or b"").split(b"\0"):
        if path and (file := project.inside(os.fsdecode(path))) and file != project.root:
            _discard(project, staged_name(file))


def _discard(project: Project, staged: str) -> None:
    with suppress(OSError):
        os.remove(staged)
    prune(project, os.path.dirname(staged))


def prune(project: Project, folder: str) -> None:
    """Remove a folder of the project if it is empty, then each parent that this empties."""
    with suppress(OSError):
        while folder != project.root and project.inside(folder):
            os.rmdir(folder)
            folder = os.path.dirname(folder)
