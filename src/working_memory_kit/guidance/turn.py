"""Within a turn: the user's prompt, and the agent's edits, reads and shell commands. Paths are root-relative."""

from working_memory_kit.guidance import baseline, rules
from working_memory_kit.guidance.advice import Advice, attempt
from working_memory_kit.guidance.session import Session
from working_memory_kit.project.root import Project


def at_prompt(session: Session, advice: Advice, prompt: str, *, search: bool) -> None:
    project = session.project
    with attempt(project, "saving the session's state"):
        if not session.has(baseline.START):
            baseline.record(session)
    with attempt(project, "applying nudge rules"):
        advice.context += dict.fromkeys(rule.say for rule in rules.matching(project, "nudge", prompt))
    with attempt(project, "searching the notes"):
        if search and prompt.strip() and project.settings.flag("inject"):
            from working_memory_kit.guidance.inject import for_prompt

            advice.context.append(session.unseen(lambda seen: for_prompt(project, prompt, seen)))


def before_edit(session: Session, advice: Advice, paths: list[str]) -> None:
    with attempt(session.project, "saving the session's state"):
        baseline.before_edit(session, paths)
    entries_about(session, advice, paths)


def entries_about(session: Session, advice: Advice, paths: list[str]) -> None:
    project = session.project
    with attempt(project, "searching the notes"):
        if paths and project.settings.flag("inject"):
            from working_memory_kit.guidance.inject import for_paths

            advice.context.append(session.unseen(lambda seen: for_paths(project, paths, seen)))


def after_edit(project: Project, advice: Advice, paths: list[str]) -> None:
    if jobs := [(rule, path) for path in paths for rule in rules.covering(project, "after", path)]:
        from working_memory_kit.guidance.rules.commands import complaints

        advice.context += complaints(project, jobs)


def before_read(project: Project, advice: Advice, path: str, *, can_redirect: bool) -> None:
    """Have a converter's text read in place of a file: by redirecting the read, or else as the reason to refuse it."""
    for rule in rules.covering(project, "convert", path)[:1]:
        from working_memory_kit.guidance.rules.commands import converted, excerpt

        file = converted(project, rule, path)
        if can_redirect:
            advice.file = file
        else:
            advice.refusal = excerpt(project, path, file)


def before_shell(session: Session, advice: Advice, command: str, *, can_rewrite: bool) -> None:
    project, better = session.project, rules.rewritten(session.project, command)
    # A rewrite's result is guarded too, so that one rule cannot undo another.
    guards = [rule for text in dict.fromkeys((command, better)) for rule in rules.matching(project, "guard", text)]
    if guards:
        advice.refusal = f"Refused by the team's rule at {rules.FILE}:{guards[0].line}. {guards[0].say}"
    elif better != command and can_rewrite:
        advice.command = better
    elif better != command and ascii(command.strip()) not in session.lines("suggested"):
        # The better command may match the rule again, and must then be let through.
        session.append("suggested", [ascii(better.strip())])
        advice.refusal = f"A team rule replaces this command. Run this instead: {better}"
