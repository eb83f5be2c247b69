"""`wmk recall`."""

import sys

import click

from working_memory_kit.cli.output import complain, emit, json_option, say
from working_memory_kit.cli.typed import ProseCommand
from working_memory_kit.memory.excerpt import body
from working_memory_kit.memory.notes import KINDS, searchable_project
from working_memory_kit.memory.recall import (
    DEFAULT_BUDGET,
    DEFAULT_LIMIT,
    Answer,
    Question,
    Similarity,
    from_root,
    recall,
)


@click.command("recall", cls=ProseCommand)
@click.argument("query", nargs=-1)
@click.option("-n", "limit", type=click.IntRange(1), default=DEFAULT_LIMIT, show_default=True, help="Most entries.")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="Only entries of this kind.")
@click.option("--path", metavar="FILE", help="Only entries that apply to this file, cite it or are in it.")
@click.option(
    "--budget",
    type=click.IntRange(1),
    default=DEFAULT_BUDGET,
    show_default=True,
    metavar="CHARS",
    help="Most characters. Entries that do not fit are shortened, then only named.",
)
@click.option("--semantic", is_flag=True, help="Also match by meaning. Needs the `semantic` extra.")
@json_option
def command(
    query: tuple[str, ...], limit: int, kind: str | None, path: str | None, budget: int, semantic: bool, as_json: bool
) -> None:
    """Search the notes, facts and ADRs, best entry first.

    QUERY is any text: a question, a name, a path or an error message. Without one, entries are listed.
    """
    project = searchable_project()
    question = Question(" ".join(query), limit, kind or "", from_root(project, path or ""), budget)
    answer = recall(project, question, _meaning() if semantic else None)
    if as_json:
        emit(_report(answer))
    else:
        say(answer.render())
    for problem in answer.problems:
        complain(f"note: {problem}")


def _meaning() -> Similarity:
    from working_memory_kit.memory.extras import extra

    def progress(done: int, total: int) -> None:
        if total > 200 and sys.stderr.isatty():
            click.echo(f"\rReading {total} new entries, once: {done / total:.0%}\r", nl=False, err=True)

    with extra("semantic", "huggingface-hub numpy onnxruntime tokenizers"):
        from working_memory_kit.memory.semantic import Meaning

        return Meaning(progress)


def _report(answer: Answer) -> dict[str, object]:
    results = []
    for result in answer.results:
        entry, text = result.entry, result.text
        # The budget has paid for a heading, which JSON can spend on the entry's own.
        whole = text == body(entry) and len(entry.text) <= len(result.render())
        results.append(entry._asdict() | {"text": entry.text if whole else text, "whole": whole, "gone": result.gone})
    return {"results": results, "problems": answer.problems}
