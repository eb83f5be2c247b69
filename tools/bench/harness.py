"""Timing whole commands against F, the start-up of `python -c "import json, sqlite3"`, measured between them."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SHARED = CHECKOUT.parent / "shared"


@dataclass(frozen=True)
class Job:
    """One command to time. Its budget is `must` F, plus `seconds`, plus the time of the `plus` command."""

    name: str
    argv: Sequence[str | Path]
    cwd: Path
    must: float | None = None
    seconds: float = 0
    plus: Sequence[str] = ()
    megabytes: float | None = None
    stdin: bytes = b""
    before: Callable[[], object] | None = None  # runs untimed before each round
    exits: tuple[int, ...] = (0,)
    rounds: int = 15


@dataclass
class Bench:
    """What each group's `run(bench)` is given."""

    scratch: Path
    bin: Path  # a clean environment's programs: python, wmk and, with --peers, ctxmem and specify
    missed: list[str] = field(default_factory=list)

    @property
    def wmk(self) -> Path:
        return self.bin / "wmk"

    @property
    def env(self) -> dict[str, str]:
        home = str(self.scratch / "home")
        identity = {f"GIT_{who}_{key}": "bench" for who in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        kept = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_", "REQUESTS_"))}
        return {"PATH": f"{self.bin}{os.pathsep}{os.environ['PATH']}", "HOME": home, **identity, **kept}

    def call(self, cwd: Path, *argv: str | Path, stdin: bytes = b"") -> str:
        """Run a set-up command, untimed."""
        done = subprocess.run(argv, cwd=cwd, env=self.env, input=stdin, capture_output=True)
        if done.returncode:
            sys.exit(f"{argv} ended with {done.returncode}: {done.stderr.decode()}")
        return done.stdout.decode()

    def time(self, job: Job) -> None:
        """Print a job's row: the median over its rounds, after one round to warm up."""
        floor, own, extra, peak = [], [], [], 0.0
        for _ in range(job.rounds + 1):
            if job.before:
                job.before()
            floor += [self._once([self.bin / "python", "-c", "import json, sqlite3"], self.scratch)[0] for _ in "ab"]
            seconds, megabytes = self._once(job.argv, job.cwd, job.stdin, job.exits)
            own.append(seconds)
            peak = max(peak, megabytes)
            extra.append(self._once(job.plus, job.cwd)[0] if job.plus else 0)
        f, taken, allowed = statistics.median(floor), statistics.median(own[1:]), statistics.median(extra)
        limit = (job.must or 0) * f + job.seconds + allowed
        over = bool(limit and taken > limit) or bool(job.megabytes and peak > job.megabytes)
        budget = f"{limit / f:.1f} F" if limit else ""
        budget += f", {job.megabytes:g} MB" if job.megabytes else ""
        self.row(job.name, f"{taken * 1000:.0f} ms", f"{taken / f:.2f} F", f"{peak:.0f} MB", budget, missed=over)

    def row(self, name: str, *cells: str, missed: bool = False) -> None:
        """Print one row of the Markdown table. Figures other than times use this directly."""
        padded = [*cells, *[""] * (4 - len(cells))]
        print("|", " | ".join([name, *padded]), "MISSED |" if missed else "|", flush=True)
        if missed:
            self.missed.append(name)

    def _once(
        self, argv: Sequence[str | Path], cwd: Path, stdin: bytes = b"", exits: tuple[int, ...] = (0,)
    ) -> tuple[float, float]:
        """Return a command's seconds and peak megabytes. A small parent starts it, as a child inherits the peak."""
        with tempfile.NamedTemporaryFile("r") as report:
            timer = [sys.executable, "-SE", Path(__file__).with_name("timer.py"), report.name, *argv]
            done = subprocess.run(timer, cwd=cwd, env=self.env, input=stdin, capture_output=True)
            if done.returncode not in exits:
                sys.exit(f"{argv} ended with {done.returncode}: {done.stderr.decode()}")
            seconds, kilobytes = map(float, report.read().split())
        return seconds, kilobytes / (1024**2 if sys.platform == "darwin" else 1024)
