"""`wmk show`."""

import click

from working_memory_kit.cli.output import emit, json_option, say
from working_memory_kit.memory.lookup import show
from working_memory_kit.memory.notes import searchable_project


@click.command("show")
@click.argument("reference", metavar="ID")
@json_option
def command(reference: str, as_json: bool) -> None:
    """Print one entry whole.

    ID is an id that `wmk recall` gave, or its start; the entry's title; or its place, as PATH:LINE.
    """
    result = show(searchable_project(), reference)
    if as_json:
        emit(result.entry._asdict() | {"gone": result.gone})
    else:
        say(result.render())
