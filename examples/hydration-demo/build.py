"""Make the demo repo in a new folder: python3 build.py FOLDER. Its commit ids are the same on every machine."""

import argparse
import os
import subprocess
import tomllib
from pathlib import Path

HERE = Path(__file__).parent


def git(folder: Path, *arguments: str, day: int = 1) -> None:
    env = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for who in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{who}_NAME": "Demo", f"GIT_{who}_EMAIL": "demo@example.com"}
        env[f"GIT_{who}_DATE"] = f"2026-03-{day:02}T12:00:00Z"
    subprocess.run(["git", *arguments], cwd=folder, env=env, check=True)


def build(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--quiet", "--initial-branch=main")
    history = tomllib.loads((HERE / "history.toml").read_text(encoding="utf-8"))
    for day, commit in enumerate(history["commit"], 1):
        texts = {path: (HERE / "codebase" / path).read_text(encoding="utf-8") for path in commit["files"]}
        for path, final, earlier in commit.get("replace", []):
            texts[path] = texts[path].replace(final, earlier)
        for path, text in texts.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(text.encode())
        git(folder, "add", "--all")
        git(folder, "commit", "--quiet", "--message", commit["message"], day=day)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    target = parser.parse_args().folder
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        parser.error(f"{target} is not an empty folder")
    build(target)
