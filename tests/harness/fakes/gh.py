"""Stands in for `gh pr`, keeping GitHub's side in a JSON file. test_real_tools.py holds it to the real CLI's help."""

import json
import subprocess
import sys
from pathlib import Path

file = Path(sys.argv[1])
state = json.loads(file.read_text())
argv = sys.argv[2:]
options = dict(word.partition("=")[::2] for word in argv if word.startswith("--"))
pulls = state.setdefault("pulls", [])


def fields(pull):
    return {name: pull[name] for name in argv[argv.index("--json") + 1].split(",")}


def answer():
    if state.get("signed_out"):
        return 4, "To get started with GitHub CLI, please run:  gh auth login"
    if argv[1] == "list":
        return 0, json.dumps([fields(pull) for pull in pulls if pull["headRefName"] == options["--head"]])
    if argv[1] == "view":
        states = state.get("states", ["OPEN"])
        now = states.pop(0) if len(states) > 1 else states[0]
        if now == "DOWN" or not pulls:
            return 1, "HTTP 502: Bad Gateway" if pulls else "no pull requests found for branch"
        return 0, json.dumps(fields(pulls[-1] | {"state": now}))
    pushed = subprocess.check_output(["git", "ls-remote", "origin", options["--head"]], text=True).split()
    if not pushed:
        return 1, "pull request create failed: GraphQL: Head sha can't be blank"
    pull = {"url": f"https://github.example/team/shop/pull/{len(pulls) + 1}", "state": "OPEN", "headRefOid": pushed[0]}
    pull |= {"headRefName": options["--head"], "title": options["--title"], "isDraft": "--draft" in options}
    pull |= {"body": sys.stdin.buffer.read().decode(), "isCrossRepository": False}
    pulls.append(pull | {"reviewDecision": "", "statusCheckRollup": []})
    return (1, "connection reset by peer") if state.pop("lose_reply", False) else (0, pull["url"])


state["calls"].append(argv)
status, text = answer()
file.write_text(json.dumps(state))
print(text, file=sys.stderr if status else sys.stdout)
sys.exit(status)
