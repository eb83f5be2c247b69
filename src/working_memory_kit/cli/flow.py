"""`wmk flow`: run a pack's workflows."""

import click


@click.group("flow")
def command() -> None:
    """Run a pack's workflows."""


def alias(name: str) -> click.Command | None:
    """Return the command behind `wmk PACK FLOW FEATURE`, if `name` is a pack here."""
    return None
