"""`wmk tool`: the commands that a pack calls for what its data cannot say."""

import os
import sys
from typing import Any

import click

from working_memory_kit.cli.output import emit, finish, json_option, say
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project, find_or_repo

_NOT_CHECKED = 77

_dry_run = click.option("--dry-run", is_flag=True, help="Check, and say what would be done.")
_log = click.option("--log", default="", metavar="NAME", help="Keep the output in .wmk/local/cache/NAME.")
_record = click.option("--record", default="", metavar="FILE", help="The Markdown file that remembers the address.")


@click.group("tool")
def command() -> None:
    """Run one of the helpers that workflow packs call."""


@command.command("run")
@click.argument("purpose", type=click.Choice(["test", "lint", "build"]))
@click.argument("given", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--optional", is_flag=True, help="Exit 77 if there is no such command, or it is not installed.")
@_log
@_dry_run
@json_option
def run(purpose: str, given: tuple[str, ...], optional: bool, log: str, dry_run: bool, as_json: bool) -> None:
    """Run the project's tests, linters or build: COMMAND, or else what is detected."""
    from working_memory_kit.flow.tools.checks import project_commands

    project = find_or_repo()
    if not (commands := project_commands(project, purpose, list(given))):
        message = f"No {purpose} command is configured, and none was detected. Add one to the project, or name it."
        raise Refused(message, _NOT_CHECKED if optional else 1)
    _run_commands(project, commands, log, dry_run, as_json, optional=optional)


@command.command("run-listed")
@click.argument("file")
@click.option("--section", required=True, metavar="HEADING", help="The heading that the commands are under.")
@_log
@_dry_run
@json_option
def run_listed(file: str, section: str, log: str, dry_run: bool, as_json: bool) -> None:
    """Run each line of the shell blocks in a section of FILE."""
    from working_memory_kit.flow.tools.checks import listed_commands

    project = find_or_repo() if dry_run else _gated()
    _run_commands(project, listed_commands(project, _path(project, file), section), log, dry_run, as_json)


@command.command("commits")
@click.argument("paths", nargs=-1)
@click.option("--since", default="", metavar="COMMIT", help="The commit before the work. Default: all of history.")
@click.option("--claimed", default="", metavar="IDS", help="Comma-separated ids that must be among the commits.")
@click.option("--max-files", type=click.IntRange(0), default=0, help="The most files that a commit may change.")
@click.option("--max-lines", type=click.IntRange(0), default=0, help="The most lines that a commit may change.")
@json_option
def commits(paths: tuple[str, ...], since: str, claimed: str, max_files: int, max_lines: int, as_json: bool) -> None:
    """Check that conventional commits were made, and that no change to PATHS is left out."""
    from working_memory_kit.flow.tools.commits import audit

    project, ids = find_or_repo(), claimed.replace(",", " ").split()
    named = [_path(project, path) for path in paths]
    result = audit(project, since, ids, named, max_files=max_files, max_lines=max_lines)
    _report(result, as_json)
    finish(1 if result.problems else 0)


@command.command("guides")
@click.argument("folders", nargs=-1, required=True)
@json_option
def guides(folders: tuple[str, ...], as_json: bool) -> None:
    """Pick the guides in FOLDERS that fit the work described on stdin."""
    from working_memory_kit.flow.tools.guides import pick

    project = find_or_repo()
    _report(pick(project, [_path(project, folder) for folder in folders], _stdin()), as_json)


@command.command("context-pack")
@click.argument("name")
@click.option("--include", default="", metavar="GLOBS", help="Comma-separated globs. Default: every file.")
@click.option("--style", type=click.Choice(["xml", "markdown", "json", "plain"]), default="xml", help="The format.")
@json_option
def context_pack(name: str, include: str, style: str, as_json: bool) -> None:
    """Pack the code into one cached file, with repomix."""
    from working_memory_kit.flow.tools.context import make_pack

    _report(make_pack(find_or_repo(), name, include, style), as_json)


@command.command("context-graph")
@json_option
def context_graph(as_json: bool) -> None:
    """Build a cached graph of the code, with graphify."""
    from working_memory_kit.flow.tools.context import make_graph

    _report(make_graph(find_or_repo()), as_json)


@command.command("drift")
@click.argument("tree")
@click.option("--without", multiple=True, metavar="FOLDER", help="A folder whose changes do not count.")
@json_option
def drift(tree: str, without: tuple[str, ...], as_json: bool) -> None:
    """Count the lines changed since TREE, which context-pack prints."""
    from working_memory_kit.flow.tools import context

    project = find_or_repo()
    _report(context.drift(project, tree, [_path(project, folder) for folder in without]), as_json)


@command.command("pr-open")
@click.option("--title", default="", help="The title. The body is read from stdin.")
@click.option("--remote", default="origin", show_default=True, help="The remote to push to.")
@click.option("--base", default="", metavar="BRANCH", help="The branch to merge into. Default: the repository's.")
@click.option("--head", default="", metavar="COMMIT", help="Refuse unless this is the current commit.")
@click.option("--draft/--ready", default=True, help="Open it as a draft (the default), or ready for review.")
@_record
@_dry_run
@json_option
def pr_open(
    title: str, remote: str, base: str, head: str, draft: bool, record: str, dry_run: bool, as_json: bool
) -> None:
    """Push the current branch and open its pull request, once, with gh."""
    from working_memory_kit.flow.tools.pull_request import find_source, open_pull_request

    project = find_or_repo() if dry_run else _gated()
    source = find_source(project, remote, head)
    if dry_run:
        return _report(source, as_json)
    record_in = _path(project, record)
    opened = open_pull_request(project, source, title, _stdin(), base=base, draft=draft, record_in=record_in)
    return _report(opened, as_json)


@command.command("pr-status")
@_record
@json_option
def pr_status(record: str, as_json: bool) -> None:
    """Show how the recorded pull request stands, or else the current branch's."""
    from working_memory_kit.flow.tools.pull_request import standing

    project = find_or_repo()
    _report(standing(project, _path(project, record)), as_json)


@command.command("confluence")
@click.argument("file")
@click.option("--site", required=True, metavar="URL", help="Such as https://NAME.atlassian.net.")
@click.option("--space", required=True, metavar="KEY", help="The space's key.")
@click.option("--parent", default="", metavar="ID", help="The page to put a new page under.")
@_record
@json_option
def confluence(file: str, site: str, space: str, parent: str, record: str, as_json: bool) -> None:
    """Create or update FILE's page in Confluence Cloud. Needs JIRA_USERNAME and JIRA_API_TOKEN."""
    from working_memory_kit.flow.tools.confluence import Place, publish

    project = _gated()
    _report(publish(project, _path(project, file), Place(site, space, parent), _path(project, record)), as_json)


@command.command("firebase")
@click.argument("action", type=click.Choice(["check", "preview", "live"]))
@click.option("--public", default="", metavar="FOLDER", help="The built site. Default: as firebase.json says.")
@click.option("--project", "project_id", default="", metavar="ID", help="Default: as .firebaserc says, or a new one.")
@click.option("--digest", default="", help="Refuse unless the site is still the version that `check` printed.")
@_record
@json_option
def firebase(action: str, public: str, project_id: str, digest: str, record: str, as_json: bool) -> None:
    """Check a static site and the login, deploy a 7-day preview, or go live on Firebase Hosting."""
    from working_memory_kit.flow.tools.firebase import deploy_live, deploy_preview, list_projects
    from working_memory_kit.flow.tools.site import find_site

    project = find_or_repo() if action == "check" else _gated()
    site = find_site(project, _path(project, public), project_id, digest)
    if action == "check":
        list_projects(project)
        return _report(site, as_json)
    deploy = deploy_preview if action == "preview" else deploy_live
    return _report(deploy(project, site, _path(project, record)), as_json)


def _run_commands(
    project: Project, commands: list[str], log: str, dry_run: bool, as_json: bool, *, optional: bool = False
) -> None:
    from working_memory_kit.flow.tools.checks import run_commands

    if dry_run:
        emit({"lines": commands}) if as_json else say("\n".join(commands))
        return
    results, transcript = run_commands(project, commands, log)
    emit(results._asdict()) if as_json else say(transcript.rstrip())
    finish(_NOT_CHECKED if optional and results.missing else 0 if results.passed else 1)


def _gated() -> Project:
    """Return the project, unless an agent is calling a tool that needs a person's approval round its gate."""
    from working_memory_kit.flow.chat import session_mark

    if session_mark() and not os.environ.get("WMK_GATE"):
        raise Refused("This needs a person's approval. Run it through a flow's gate, or in your own terminal.", 3)
    return find_or_repo()


def _path(project: Project, typed: str) -> str:
    """Return the root-relative name of a path that was typed in the current folder."""
    return typed and project.relative(os.path.abspath(os.path.join(os.path.realpath("."), typed)))


def _stdin() -> str:
    from working_memory_kit.project.text import decode, to_lf

    return "" if sys.stdin is None or sys.stdin.isatty() else to_lf(decode(sys.stdin.buffer.read(), "stdin").content)


def _report(result: Any, as_json: bool) -> None:
    emit(result._asdict()) if as_json else say(result.note)
