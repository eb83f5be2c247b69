import json
from concurrent.futures import ThreadPoolExecutor

import pytest

OURS = "".join(f"Our rule number {number}.\n" for number in range(1000))


def at_once(jobs):
    with ThreadPoolExecutor(len(jobs)) as pool:
        return [future.result() for future in [pool.submit(job) for job in jobs]]


@pytest.mark.parametrize("attempt", range(3))
def test_four_first_installs_at_once_end_as_one_would(repo, attempt):
    repo.write("AGENTS.md", OURS)
    repo.write(".claude/settings.json", "{}")
    before = repo.snapshot()

    at_once([lambda: repo.wmk("init")] * 4)

    assert repo.read("AGENTS.md").count("working-memory:start") == 1
    assert repo.wmk("init", "--json").json["changes"] == []
    repo.wmk("uninstall")
    assert {path: data for path, data in repo.snapshot().items() if "_working-memory/" not in path} == before


def test_upgrades_adds_and_hooks_at_once_all_succeed(installed, other_kit):
    def add(number):
        return lambda: installed.wmk("add", "decision", f"Choice {number}", "--body", f"Reason {number}.")

    def hook(event):
        payload = json.dumps({"session_id": event, "cwd": str(installed.root), "prompt": "Which choice?"})
        return lambda: installed.wmk("hook", event, "--client", "claude", stdin=payload)

    for round_ in range(4):
        other_kit.append("template/skills/update-working-memory.md", f"Step {round_}.\n")
        upgrades = [lambda: installed.wmk("init", kit=other_kit)] * 2
        hooks = map(hook, ("session-start", "prompt", "stop"))
        at_once([*upgrades, *hooks, *(add(round_ * 5 + number) for number in range(5))])

    found = installed.wmk("recall", "choice", "-n", 50, "--json").json["results"]
    assert sorted(result["title"] for result in found) == sorted(f"Choice {number}" for number in range(20))
    assert installed.wmk("init", "--json", kit=other_kit).json["changes"] == []
    assert not installed.exists(".wmk/local/hook-errors.log")
    assert [path for path in installed.snapshot() if path.endswith((".kitnew", ".wmk-tmp"))] == []
