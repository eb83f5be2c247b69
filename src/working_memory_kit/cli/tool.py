"""`wmk tool`: the commands that a pack calls for what its data cannot say."""

import click


@click.group("tool")
def command() -> None:
    """Run one of the helpers that workflow packs call."""
