"""The few names of `typing` that hooks need, without its import, which is a tenth of a hook's time.

Type checkers see the real ones.
"""

__all__ = ["TYPE_CHECKING", "Any", "NamedTuple", "NoReturn", "TypeVar"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NamedTuple, NoReturn, TypeVar
else:
    from collections import namedtuple

    Any = NoReturn = object

    def TypeVar(name: str, bound: object = object) -> object:
        return bound

    class _Fields(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, object]) -> type:
            fields = type(name, (), body).__annotations__
            record = namedtuple(name, fields, defaults=[body[field] for field in fields if field in body])
            rest = {key: value for key, value in body.items() if key not in fields}
            return type(name, (record,), rest | {"__slots__": ()})

    NamedTuple = type.__new__(_Fields, "NamedTuple", (), {})
