"""How a project is built, tested and linted. All of a command comes from the registry, bar a plain folder name."""

import re
from collections import Counter
from contextlib import suppress
from typing import NamedTuple

from working_memory_kit import registry
from working_memory_kit.detect.files import has, is_plain, span
from working_memory_kit.detect.packages import Package, beside
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project

PURPOSES = ("build", "test", "lint")
_MOST_FOLDERS = 3  # for one family; with more, any choice among them would mislead


class Command(NamedTuple):
    purpose: str
    line: str


def find_commands(project: Project, files: list[str], packages: list[Package]) -> list[Command]:
    """Return the root task runner's targets; for a purpose that it lacks, the command of each outermost package."""
    targets = _runner_targets(project, files)
    offers = [_offers(group, packages, files) for group in _outermost(packages)]
    return [
        Command(purpose, line)
        for purpose in PURPOSES
        for line in dict.fromkeys([targets[purpose]] if purpose in targets else [each.get(purpose) for each in offers])
        if line
    ]


def _runner_targets(project: Project, files: list[str]) -> dict[str, str]:
    targets: dict[str, str] = {}
    for name, runner in registry.load("stacks")["runners"].items():
        with suppress(Refused):
            if has(files, name) and (text := project.read(name)):
                indent = "  " if name.startswith("Taskfile") else ""
                pattern = rf"^{indent}@?({'|'.join(PURPOSES)})(?: +[*+]\w+| +\w+=\S+)* *:(?!=)"
                for purpose in re.findall(pattern, text.content, re.MULTILINE):
                    targets.setdefault(purpose, f"{runner} {purpose}")
    return targets


def _outermost(packages: list[Package]) -> list[Package]:
    """Return one package for each family and folder, without those that an outer one speaks for."""
    kept: list[Package] = []
    for package in packages:
        folder = package.manifest.folder
        others = [other.manifest.folder for other in kept if other.family == package.family]
        covered = any(not other or f"{folder}/".startswith(f"{other}/") for other in others)
        silent = "script" in package.rules and not _own_offers(package, set(), [])
        if not covered and not silent and is_plain(folder):
            kept.append(package)
    folders = Counter(package.family for package in kept)
    return [package for package in kept if folders[package.family] <= _MOST_FOLDERS]


def _offers(package: Package, packages: list[Package], files: list[str]) -> dict[str, str]:
    folder = package.manifest.folder
    if package.family == "dotnet" and any(path.endswith((".sln", ".slnx")) for path in _root_files(files)):
        folder = ""
    below = (other for other in packages if other.manifest.path.startswith(beside(folder, "")))
    names = {name for other in below if other.family == package.family for name in other.manifest.names}
    prefix = "" if not folder else f'cd "{folder}" && ' if " " in folder else f"cd {folder} && "
    return {purpose: prefix + line for purpose, line in _own_offers(package, names, files).items()}


def _own_offers(package: Package, names: set[str], files: list[str]) -> dict[str, str]:
    """A script that the manifest defines beats a helper that it names, which beats the tool's own command."""
    manifest, rules = package.manifest, package.rules
    offers = {purpose: rules[purpose] for purpose in PURPOSES if purpose in rules}
    if "wrapper" in rules and has(files, beside(manifest.folder, rules["wrapper"])):
        offers = {purpose: f"./{rules['wrapper']} {line.partition(' ')[2]}" for purpose, line in offers.items()}
    for name, helper in reversed(registry.load("stacks")["helpers"].get(package.family, {}).items()):
        if name in names or name in manifest.names:
            purpose, line = helper.split(": ")
            offers[purpose] = rules.get("run", "") + line
    scripts = manifest.table("scripts") | manifest.table("tasks") if "script" in rules else {}
    for purpose in PURPOSES:
        if purpose in scripts and "no test specified" not in str(scripts[purpose]):  # npm's placeholder
            offers[purpose] = f"{rules['script']} {purpose}"
    return offers


def _root_files(files: list[str]) -> list[str]:
    found, at = [], 0
    while at < len(files):
        top, slash, _ = files[at].partition("/")
        found += [] if slash else [top]
        at = span(files, f"{top}/").stop if slash else at + 1
    return found
