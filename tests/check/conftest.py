import pytest


@pytest.fixture
def code(repo):
    """A committed repo with a few source files and no kit. `code.findings(rule)` runs the check."""

    def add(*paths):
        for path in paths:
            repo.write(path, "".join(f"line {number} of {path}\n" for number in range(20)))

    def findings(rule=None, **options):
        found = repo.wmk("check", "--json", code=None, **options).json["findings"]
        return [finding for finding in found if rule in (None, finding["rule"])]

    def move(source, target):
        (repo.root / target).parent.mkdir(parents=True, exist_ok=True)
        repo.git("mv", source, target)

    repo.add, repo.findings, repo.move = add, findings, move
    repo.stale = lambda: [finding["ref"] for finding in findings("stale-ref")]
    add("src/app.py", "src/billing/tax.py", "src/billing/rates.py", "docs/guide.md")
    repo.commit("Start")
    return repo
