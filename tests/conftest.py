import os
import shutil

import pytest
from hypothesis import settings
from support import CHECKOUT, Repo

# The tests start wmk thousands of times; without cached bytecode each start takes several times as long.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# Property tests are seeded and quick.
settings.register_profile("suite", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("suite")


@pytest.fixture
def folder(tmp_path):
    """An empty folder with no git."""
    return Repo(tmp_path / "repo", tmp_path / "home")


@pytest.fixture
def repo(folder):
    """An empty git repo with no commits."""
    folder.git("init", "-q", "-b", "main")
    return folder


@pytest.fixture
def installed(repo):
    """A git repo with the kit installed and committed."""
    repo.wmk("init")
    repo.commit("Add working memory")
    return repo


class Kit:
    """A copy of this kit, to be changed into another release: `repo.wmk(..., kit=other_kit)`."""

    def __init__(self, root):
        self.root, self.src = root, root / "src"
        shutil.copytree(CHECKOUT / "src", self.src)
        shutil.copytree(CHECKOUT / "template", root / "template")

    def replace(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        (self.root / path).write_text(text.replace(old, new), encoding="utf-8")

    def append(self, path, text):
        with (self.root / path).open("a", encoding="utf-8") as file:
            file.write(text)


@pytest.fixture
def other_kit(tmp_path):
    return Kit(tmp_path / "kit")
