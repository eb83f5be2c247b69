"""`wmk hydrate`."""

import sys
import time
from typing import TYPE_CHECKING

import click

from working_memory_kit.cli.output import complain, emit, json_option, say, show_notices
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project, find_or_repo, require

if TYPE_CHECKING:
    from working_memory_kit.hydrate.discover import Progress, Source
    from working_memory_kit.hydrate.evidence import Finding
    from working_memory_kit.hydrate.proposals import Proposal

PHASES = ("discover", "extract", "draft", "reconcile", "propose")
_PATIENCE = 1.0  # seconds before progress is shown
_COLORS = {"new": "green", "known": None, "conflict": "yellow"}

Report = dict[str, object]


@click.command("hydrate")
@click.argument("phase", type=click.Choice(PHASES, case_sensitive=False), default="propose", metavar="[PHASE]")
@click.option("--apply", "write", is_flag=True, help="Add the new entries to the notes.")
@click.option("--commit", is_flag=True, help="Put the new entries on a new branch, and change no file.")
@click.option("--skip", multiple=True, metavar="ID", help="Leave out a proposal. Repeatable.")
@json_option
def command(phase: str, write: bool, commit: bool, skip: tuple[str, ...], as_json: bool) -> None:
    """Propose entries from the repo's files and history.

    It needs no model, and changes nothing without --apply or --commit. PHASE stops early and shows that phase's
    result: discover, extract, draft, reconcile or propose.
    """
    from working_memory_kit.hydrate.discover import discover, extract
    from working_memory_kit.hydrate.evidence import Evidence

    if write and commit:
        raise Refused("--apply and --commit exclude each other. Choose one.")
    if (write or commit or skip) and phase != "propose":
        raise Refused(f"--apply, --commit and --skip belong to the last phase. Leave out `{phase}`.")
    evidence = Evidence(require() if write or commit else find_or_repo())
    if phase == "discover":
        report = _sources(discover(evidence, _progress()), as_json)
    elif phase == "extract":
        report = _findings(extract(evidence, _progress()), as_json)
    else:
        proposals = _proposals(evidence.project, extract(evidence, _progress()), phase, skip)
        if phase == "propose":
            report = _propose(evidence.project, proposals, write, commit, as_json)
        else:
            report = _drafts(proposals, phase == "reconcile", as_json)
    problems = list(dict.fromkeys(evidence.problems))
    sys.stdout.flush()
    for problem in problems:
        complain(f"note: {problem}")
    if as_json:
        emit({"phase": phase, "proposals": [], **report, "problems": problems})


def _progress() -> "Progress":
    started = time.monotonic()

    def show(done: int, total: int, name: str) -> None:
        if time.monotonic() - started > _PATIENCE:
            complain(f"[{done + 1}/{total}] reading {name}")

    return show


def _proposals(project: Project, findings: "list[Finding]", phase: str, skip: tuple[str, ...]) -> "list[Proposal]":
    from working_memory_kit.hydrate.proposals import draft
    from working_memory_kit.hydrate.reconcile import reconcile
    from working_memory_kit.memory.entries import load

    proposals = draft(findings)
    if unknown := sorted(set(skip) - {proposal.id for proposal in proposals}):
        raise Refused(f'No proposal has the id "{unknown[0]}". `wmk hydrate` shows each id in brackets.')
    proposals = [proposal for proposal in proposals if proposal.id not in skip]
    return proposals if phase == "draft" else reconcile(proposals, load(project))


def _sources(sources: "list[Source]", as_json: bool) -> Report:
    for what, treatment, paths in () if as_json else sources:
        shown = paths[:3] if treatment == "deterministic" else paths
        more = f" and {len(paths) - len(shown)} more" if paths != shown else ""
        say(f"{treatment:<15}{what}: {', '.join(shown)}{more}")
    if not sources and not as_json:
        say("No sources found.")
    return {"sources": [source._asdict() for source in sources]}


def _findings(findings: "list[Finding]", as_json: bool) -> Report:
    for finding in () if as_json else findings:
        say(f"{finding.kind:<13}{finding.title}: {finding.statement} ({finding.source})")
    if not findings and not as_json:
        say("No findings.")
    keys = ("kind", "title", "statement", "source")
    return {"findings": [{key: getattr(finding, key) for key in keys} for finding in findings]}


def _drafts(proposals: "list[Proposal]", labelled: bool, as_json: bool) -> Report:
    for proposal in () if as_json else proposals:
        if labelled:
            _show_label(proposal)
        else:
            _show_entry(proposal)
    if not proposals and not as_json:
        say("No drafts.")
    return {"proposals": [_as_json(proposal, labelled) for proposal in proposals]}


def _propose(project: Project, proposals: "list[Proposal]", write: bool, commit: bool, as_json: bool) -> Report:
    new, known, conflicts = ([each for each in proposals if each.status == status] for status in _COLORS)
    groups = {"proposals": new, "known": known, "conflicts": conflicts}
    report: Report = {key: [_as_json(proposal, True) for proposal in group] for key, group in groups.items()}
    outcome = "Nothing was changed. Add them with --apply, or put them on a branch with --commit." if new else ""
    if new and write:
        from working_memory_kit.edit.apply import apply
        from working_memory_kit.hydrate.proposals import plan_proposals

        plan, added = apply(project, lambda plan: plan_proposals(plan, new))
        show_notices(plan)
        report["added"] = [entry._asdict() for entry in added]
        outcome = f"Added {len(added)} to {project.memory_dir}/. Review them; `wmk forget ID` takes one out."
    elif new and commit:
        from working_memory_kit.hydrate.branch import commit_to_branch

        branch, notices = commit_to_branch(project, new)
        report["branch"] = branch
        for notice in notices:
            complain(f"note: {notice}")
        outcome = f"They are on the branch {branch}, not pushed. Review them with `git show {branch}`."
    if not as_json:
        for proposal in new:
            _show_entry(proposal)
        for proposal in conflicts:
            _show_label(proposal)
        say(f"{len(new)} new, {len(known)} already known, {len(conflicts)} in conflict. {outcome}".strip(), bold=True)
    return report


def _show_entry(proposal: "Proposal") -> None:
    say(f"{proposal.draft.kind}: {proposal.draft.title}  [{proposal.id}]", "green", bold=True)
    say("".join(f"  {line}\n" for line in proposal.body.split("\n") if line))


def _show_label(proposal: "Proposal") -> None:
    entry = proposal.entry
    place = f"; see {entry.path}:{entry.line}" if entry else ""
    line = f"{proposal.status:<10}{proposal.draft.kind}: {proposal.draft.title} ({proposal.findings[0].source}){place}"
    say(line, _COLORS[proposal.status])


def _as_json(proposal: "Proposal", labelled: bool) -> Report:
    draft, entry = proposal.draft, proposal.entry
    report: Report = {"id": proposal.id, "kind": draft.kind, "title": draft.title, "body": proposal.body}
    report |= {"source": proposal.findings[0].source, "applies_to": draft.applies_to}
    if labelled:
        report |= {
            "status": proposal.status,
            "entry": entry and {"id": entry.id, "path": entry.path, "line": entry.line},
        }
    return report
