"""`wmk mcp`, through the official client."""

import asyncio

import pytest
from hook_support import ACTIVE
from memory_support import DECISIONS, LOG, ids

pytest.importorskip("mcp.client", reason="needs the mcp extra")

import mcp


def serve(repo, conversation, cwd="."):
    """Run `conversation(call, tools)` against a server, where `await call(name, ...)` gives (is_error, text)."""

    async def main():
        program, *arguments = repo.argv("mcp")
        server = mcp.StdioServerParameters(command=program, args=arguments, env=repo.env, cwd=repo.root / cwd)
        async with mcp.Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                return bool(result.is_error), result.content[0].text

            return await conversation(call, (await client.list_tools()).tools)

    return asyncio.run(main())


def test_the_tools_answer_as_the_commands_do(installed):
    installed.write(LOG, DECISIONS)
    installed.write("src/export/a.py", "")

    async def conversation(call, tools):
        assert [tool.name for tool in tools] == ["recall", "show", "add", "focus"]
        assert await call("recall", query="redis") == (False, installed.wmk("recall", "redis").out.rstrip())
        assert await call("show", id="queue") == (False, installed.wmk("show", "queue").out.rstrip())
        assert "queue-the-exports" in (await call("recall", path="src/export/a.py"))[1]

        await call("add", kind="convention", title="Walrus", body="In loops.", applies_to=["*.go"], keywords="tusk")
        assert ids(installed, "tusk", "--path", "main.go") == ["walrus"]

        await call("focus", text="Shipping exports")
        assert await call("focus") == (False, installed.read(ACTIVE)) == (False, "Shipping exports\n")

        installed.append(LOG, "\n## 2026-01-01: Narwhal\n\nAdded by hand \x1b[2J meanwhile.\n")
        assert "hand \ufffd[2J meanwhile" in (await call("recall", query="narwhal"))[1]

    serve(installed, conversation, cwd="_working-memory")


def test_a_refusal_is_a_tool_error_and_the_server_goes_on(installed):
    async def conversation(call, _):
        adds = await asyncio.gather(*(call("add", kind="decision", title=f"Walrus {n % 4}") for n in range(8)))
        assert sorted(failed for failed, _ in adds) == [False] * 4 + [True] * 4
        for name, arguments, cause in [
            ("add", {"kind": "fact", "title": "Key", "body": "ghp_" + "a1B2c3D4e5F6" * 3}, "secret"),
            ("add", {"kind": "musing", "title": "A"}, "kind"),
            ("show", {"id": "narwhal"}, "No entry has the id"),
            ("focus", {"text": ""}, "is empty"),
        ]:
            failed, text = await call(name, **arguments)
            assert failed and cause in text
        assert (await call("recall", query="walrus"))[1].count("[decision]") == 4

    serve(installed, conversation)


def test_it_starts_where_there_is_no_memory_and_says_so(repo):
    failed, text = serve(repo, lambda call, _: call("recall", query="redis"))

    assert failed and "wmk init" in text
