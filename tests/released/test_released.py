"""What a released kit stored opens whole in this one. A new format adds a file here; none is ever taken away."""

import tomllib
from pathlib import Path

import pytest

SKILL = ".claude/skills/update-working-memory/SKILL.md"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("format-*.toml")), ids=lambda file: file.stem)
def stored(request, repo):
    stored = tomllib.loads(request.param.read_text(encoding="utf-8"))
    for path, text in stored["after"].items():
        repo.write(path, text)
    repo.commit()
    return stored


def test_the_notes_and_settings_are_read(repo, stored):
    found = repo.wmk("recall", "jobs", "--json").json["results"]

    assert {entry["id"]: entry["superseded"] for entry in found} == {
        "queue-jobs-in-postgres": False,
        "queue-jobs-in-redis": True,
    }
    assert "Floats for money" in repo.wmk("recall", "--path", "src/billing/tax.py").out
    assert "Allow a minute." in repo.wmk("show", "staging-is-slow").out
    assert repo.wmk("focus").out == "Shipping v1.\n"
    assert repo.wmk("status", "--json").json["limits"]["max_lines"] == 30
    push = '{"tool_name": "Bash", "tool_input": {"command": "git push --force"}}'
    assert "It lost a day of work." in repo.wmk("hook", "pre-tool", "--client", "claude", stdin=push).out


def test_an_upgrade_keeps_the_notes_and_the_edited_skill(repo, stored):
    repo.wmk("init")

    kept = [
        path for path in stored["after"] if path.startswith("docs/") and not path.endswith(("README.md", "example.md"))
    ]
    assert {path: repo.read(path) for path in [*kept, SKILL]} == {
        path: stored["after"][path] for path in [*kept, SKILL]
    }
    assert repo.wmk("status", "--check", "--json").json["edited"] == [SKILL]


def test_the_lock_still_gives_the_teams_files_back(repo, stored):
    repo.wmk("uninstall")

    assert {path: repo.read(path) for path in stored["before"]} == stored["before"]


def test_a_flow_left_at_its_gate_goes_on(repo, stored):
    repo.wmk("trust", "-y")

    repo.wmk("flow", "approve", "agree", "-y")

    assert repo.wmk("flow", "next", "--json").json["status"] == "done"
    assert repo.wmk("flow", "status", "--json").json["stages"][1]["score"] == 9
