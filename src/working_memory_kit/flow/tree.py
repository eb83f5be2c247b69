"""The work tree as git sees it: snapshots, diffs, commits and stashes. Paths are relative to the project's root."""

import os
from collections.abc import Iterable, Sequence

from working_memory_kit.project import git
from working_memory_kit.project.errors import Refused
from working_memory_kit.project.root import Project
from working_memory_kit.project.text import decode, digest, to_lf

# What running the tests leaves behind in a repo that forgot to ignore it.
_LITTER = (
    *("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".coverage", "node_modules/", ".venv/"),
    *(".DS_Store", "*.wmk-tmp"),
)
_LOCKFILES = ("package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "go.sum", "packages.lock.json")
# The user's hooks inherit the environment, so paths are marked literal one by one.
_PLAIN_PATHSPECS = {"GIT_LITERAL_PATHSPECS": "0"}

_PATHS_ON_STDIN = ("--pathspec-from-file=-", "--pathspec-file-nul")


class Tree:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.repository = git.locate(project.root)

    def head(self) -> str:
        """Return the current commit, or "" before the first."""
        return (git.ask(self._project.root, "rev-parse", "-q", "--verify", "HEAD") or "").strip()

    def branch(self) -> str:
        return (git.ask(self._project.root, "branch", "--show-current") or "").strip()

    def snapshot(self) -> str:
        """Return the id of a tree that holds every file as it is now, untracked ones included.

        It is built in an index and an object folder of our own: the user's stay as they are, and may be read-only.
        """
        import shutil

        index = self._project.local(f"flow/.git-index-{os.getpid()}")
        own = {"GIT_INDEX_FILE": index}
        try:
            if os.path.exists(real := os.path.join(self._require().git_dir, "index")):
                shutil.copy2(real, index)
            litter = [f"--exclude={pattern}" for pattern in _LITTER]
            listed = self._git("ls-files", "-z", "--modified", "--others", "--exclude-standard", *litter, env=own)
            paths = dict.fromkeys(path for path in listed.split("\0") if path and not path.endswith("/"))
            update = ("update-index", "--no-split-index", "--add", "--remove", "--replace", "-z", "--stdin")
            self._git(*update, stdin=_joined(paths), env=own)
            return self._git("write-tree", env=own).strip()
        finally:
            if os.path.exists(index):
                os.remove(index)

    def digest(self, tree: str, left_out: Sequence[str]) -> str:
        """Hash a tree without some folders. Only the folders above those are opened; any other has its own id."""
        above = {folder[: end + 1] for folder in left_out for end, letter in enumerate(folder) if letter == "/"}
        entries = self._git("ls-tree", "-z", tree, "--", "./", *sorted(above)).split("\0")
        return digest("\0".join(entry for entry in entries if entry.partition("\t")[2] not in left_out))

    def text(self, tree: str, path: str) -> str:
        """Return a file's text in a tree, or "" if it is not there."""
        entry = self._git("ls-tree", tree, "--", path).split()
        data = self._git("cat-file", "blob", entry[2]).encode("utf-8", "surrogateescape") if entry else b""
        return to_lf(decode(data, path).content)

    def added_lines(self, old: str, new: str) -> dict[str, int]:
        """Return each path that differs between two trees, with the lines added to it. A renamed file adds none."""
        fields = iter(self._diff(old, new, "--numstat", "-z").split("\0")[:-1])
        added = {}
        for field in fields:
            count, _, path = field.split("\t", 2)
            if not path:
                added[next(fields)], path = 0, next(fields)
            added[path] = int(count) if count.isdigit() and not _is_lockfile(path) else 0
        return added

    def patch(self, old: str, new: str, left_out: Iterable[str]) -> str:
        pathspecs = [f":(exclude,literal){path}" for path in left_out]
        return self._diff(old, new, "--patch", "--", ".", *pathspecs, ":(exclude)*.lock", ":(exclude)*-lock.*")

    def commit(self, paths: list[str], message: str) -> None:
        """Commit just these paths. Whatever else the user has staged stays staged."""
        git.run(self._project.root, "update-index", "--add", "--remove", "-z", "--stdin", stdin=_joined(paths))
        import subprocess

        # Not through `git.run`: when a hook refuses, the user needs all that it said.
        argv = ["git", *git.SAFE, "commit", "--quiet", "--only", f"--message={message}", *_PATHS_ON_STDIN]
        done = subprocess.run(argv, cwd=self._project.root, input=_literal(paths), capture_output=True)
        if done.returncode:
            said = (done.stdout + done.stderr).decode(errors="replace").strip()[-3000:]
            raise Refused(f"git refused the commit. Mend what it says below, then run the flow again.\n{said}")

    def stash(self, paths: list[str], message: str) -> None:
        self._on_paths(paths, "reset", "--quiet")  # `stash` cannot match a path whose deletion is staged.
        self._on_paths(paths, "stash", "push", "--quiet", "--include-untracked", f"--message={message}")

    def switch(self, branch: str) -> None:
        self._require()
        root = self._project.root
        if self.branch() != branch:
            known = git.ask(root, "for-each-ref", f"refs/heads/{branch}", f"refs/remotes/*/{branch}")
            git.run(root, "switch", "--quiet", *(["--", branch] if known else [f"--create={branch}"]))

    def _on_paths(self, paths: list[str], *arguments: str) -> None:
        git.run(self._project.root, *arguments, *_PATHS_ON_STDIN, stdin=_literal(paths), env=_PLAIN_PATHSPECS)

    def _diff(self, old: str, new: str, *options: str) -> str:
        old = old or self._git("mktree").strip()
        return self._git("diff-tree", "-r", "-M", "--relative", old, new, *options, env=_PLAIN_PATHSPECS)

    def _git(self, *arguments: str, stdin: bytes = b"", env: dict[str, str] | None = None) -> str:
        objects = os.path.dirname(self._project.local("flow/.git-objects/info"))
        shared = os.path.join(self._require().common_dir, "objects").replace("\\", "/").replace('"', '\\"')
        stores = {"GIT_OBJECT_DIRECTORY": objects, "GIT_ALTERNATE_OBJECT_DIRECTORIES": f'"{shared}"'}
        output = git.run(self._project.root, *arguments, stdin=stdin, env=stores | (env or {}))
        return output.decode("utf-8", "surrogateescape")

    def _require(self) -> git.Repository:
        if self.repository is None:
            raise Refused("This flow works with commits, and the project is not in a git repository. Run `git init`.")
        return self.repository


def _joined(paths: Iterable[str]) -> bytes:
    return "".join(f"{path}\0" for path in paths).encode("utf-8", "surrogateescape")


def _literal(paths: list[str]) -> bytes:
    return _joined(f":(literal){path}" for path in paths)


def _is_lockfile(path: str) -> bool:
    return path.endswith((".lock", ".lockb", ".lockfile")) or path.rpartition("/")[2] in _LOCKFILES
