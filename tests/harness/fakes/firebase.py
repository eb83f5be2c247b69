"""Stands in for `firebase --json`, keeping Google's side in a JSON file. Replies follow the CLI's source."""

import json
import sys
from pathlib import Path

file = Path(sys.argv[1])
state = json.loads(file.read_text())
argv = sys.argv[2:]
options = dict(word.partition("=")[::2] for word in argv if word.startswith("--"))
projects = state.setdefault("projects", {})


def release(name, url):
    config = Path(options["--config"])
    public = config.parent / json.loads(config.read_text())["hosting"]["public"]
    project = options["--project"]
    channel = {"name": f"projects/{project}/sites/{project}/channels/{name}", "url": url}
    channel["release"] = {"message": options.get("--message"), "index": (public / "index.html").read_text()}
    projects[project][name] = channel
    print("A predeploy hook prints {this} first.")
    if state.pop("lose_reply", False):
        raise OSError("socket hang up")


def answer():
    if state.get("signed_out"):
        raise OSError("Failed to authenticate, have you run firebase login?")
    if argv[0] == "projects:list":
        return [{"projectId": name} for name in projects]
    if argv[0] == "projects:create":
        projects[argv[1]], state["siteless"] = {}, True
        return {"projectId": argv[1]}
    project = options["--project"]
    if argv[0] == "hosting:sites:create":
        state["siteless"] = False
        return {"name": f"projects/{project}/sites/{argv[1]}"}
    if argv[0] == "hosting:sites:list":
        return {"sites": [] if state.get("siteless") else [{"name": f"projects/{project}/sites/{project}"}]}
    if state.get("siteless"):
        raise OSError("Could not determine the default site for the project.")
    if argv[0] == "hosting:channel:list":
        return {"channels": list(projects[project].values())}
    if argv[0] == "hosting:channel:deploy":
        url = f"https://{project}--{argv[1]}.web.example"
        release(argv[1], url)
        return {project: {"site": project, "url": url, "version": "1", "expireTime": "2030-01-08T00:00:00Z"}}
    assert argv[:3] == ["deploy", "--only", "hosting"]
    release("live", f"https://{project}.web.app")
    return {"hosting": f"sites/{project}/versions/2"}


state["calls"].append(argv)
try:
    reply = {"status": "success", "result": answer()}
except OSError as error:
    reply = {"status": "error", "error": str(error)}
    Path("firebase-debug.log").write_text("A log is left behind.")
file.write_text(json.dumps(state))
print(json.dumps(reply, indent=2))
sys.exit(reply["status"] == "error")
