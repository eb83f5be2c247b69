"""`wmk focus`."""

import click

from working_memory_kit.cli.output import emit, json_option, say, show_notices
from working_memory_kit.cli.typed import ProseCommand, text_or_stdin
from working_memory_kit.guidance.focus import read_focus, replace_focus
from working_memory_kit.project.root import require


@click.command("focus", cls=ProseCommand)
@click.argument("text", metavar="[TEXT|-]", required=False)
@click.option("--previous", is_flag=True, help="Print the text from before the last replacement.")
@json_option
def command(text: str | None, previous: bool, as_json: bool) -> None:
    """Print your active context, or replace it with TEXT (- reads standard input)."""
    project = require()
    if text is not None:
        if previous:
            raise click.UsageError("--previous only prints, so it takes no text.")
        show_notices(replace_focus(project, text_or_stdin(text)))
    current = read_focus(project, previous=previous)
    if as_json:
        emit({"path": project.active_path, "text": current})
    elif text is not None:
        say(f"Replaced {project.active_path}")
    else:
        say(current.rstrip("\n") or f"There is no {'previous ' * previous}focus yet. Set one with `wmk focus TEXT`.")
