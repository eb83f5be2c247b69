CONSTITUTION = ".specify/memory/constitution.md"


def test_a_spec_tool_is_mapped_and_cross_referenced(repo):
    repo.write(CONSTITUTION, "# Principles\n")
    repo.write("specs/001/spec.md", "# Spec\n")

    shown = repo.wmk("init").out

    assert "Spec Kit: specs and plans" in shown.partition("Who owns what")[2] and "--coexist-with" not in shown
    assert "Spec Kit owns specs and plans in `specs`" in repo.read("AGENTS.md")
    assert f"`{CONSTITUTION}`" in repo.read("_working-memory/conventions.md")


def test_existing_conventions_are_left_to_the_fence(installed):
    conventions = installed.bytes("_working-memory/conventions.md")
    installed.write(".bmad-core/data/technical-preferences.md", "# Preferences\n")

    installed.wmk("init")

    assert "`.bmad-core/data/technical-preferences.md`" in installed.read("AGENTS.md")
    assert installed.bytes("_working-memory/conventions.md") == conventions


def test_a_second_memory_system_gets_a_warning_and_no_wiring(repo):
    for name in ("projectbrief", "activeContext", "systemPatterns"):
        repo.write(f"memory-bank/{name}.md", "# Theirs\n")

    assert "second memory system" in repo.wmk("init").err
    assert "memory-bank" not in repo.read("AGENTS.md")


def test_the_coexist_flags_are_remembered(repo):
    assert "--coexist-with" in repo.wmk("init").out

    repo.wmk("init", "--coexist-with", "design docs/{{ x }}", "--coexist-principles", "RULES.md")
    assert repo.wmk("init", "--json").json["changes"] == []
    assert "`design docs/{{ x }}`" in repo.read("AGENTS.md") and "`RULES.md`" in repo.read("AGENTS.md")

    repo.write(CONSTITUTION, "# Principles\n")
    repo.wmk("init", "--no-coexist")
    assert "external_spec_tooling=false" in repo.read(".working-memoryrc")
    assert "design docs" not in repo.read("AGENTS.md") and CONSTITUTION in repo.read("AGENTS.md")


def test_our_part_goes_into_rulesyncs_sources(repo):
    repo.write(".rulesync/rules/overview.md", '---\nroot: true\ntargets: ["*"]\n---\n\n# Ours\n')
    before = repo.snapshot()

    repo.wmk("init")

    assert "## Working Memory" in repo.read(".rulesync/rules/overview.md")
    assert repo.exists(".rulesync/skills/update-working-memory/SKILL.md") and repo.exists(
        ".rulesync/subagents/hydrator.md"
    )
    repo.wmk("uninstall")
    assert {path: data for path, data in repo.snapshot().items() if "_working-memory" not in path} == before


def test_our_part_goes_into_rulers_sources(repo):
    repo.write(".ruler/ruler.toml", "")

    repo.wmk("init")

    assert "## Working Memory" in repo.read(".ruler/working-memory.md")
