"""Facts about the outside world, as TOML data."""

import os
from functools import cache
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    """Return the contents of `<name>.toml`. Too slow for the hook path."""
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), f"{name}.toml"), "rb") as file:
        return tomllib.load(file)
