"""A YAML file as a flat list of values with their lines. Nothing is built, so aliases and tags cannot do harm."""

from typing import NamedTuple

from working_memory_kit.detect.manifests import broken

_DEEPEST = 100


class Scalar(NamedTuple):
    keys: tuple[str, ...]  # the way to it; a list adds the item's number
    value: str
    line: int  # of the value's first line


def scalars(path: str, text: str) -> list[Scalar]:
    import yaml

    found = []
    keys: list[str | int | None] = []  # for each open collection: a list's index, or a map's key (None before it)
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            line = event.start_mark.line + 1 if event.start_mark else 1
            if isinstance(event, yaml.CollectionStartEvent):
                keys.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
                if len(keys) > _DEEPEST:
                    raise broken(path, line, "is nested too deeply")
                continue
            if isinstance(event, yaml.CollectionEndEvent):
                keys.pop()
            elif isinstance(event, yaml.ScalarEvent) and keys and keys[-1] is not None:
                line += event.style in ("|", ">")
                found.append(Scalar(tuple(map(str, keys)), event.value, line))
            if keys:
                last = keys[-1]
                keys[-1] = getattr(event, "value", "") if last is None else last + 1 if isinstance(last, int) else None
    except (yaml.YAMLError, UnicodeError) as error:
        mark = getattr(error, "problem_mark", None)
        line = min(mark.line + 1, text.rstrip().count("\n") + 1) if mark else 1
        raise broken(path, line, "is not valid YAML") from error
    return found
