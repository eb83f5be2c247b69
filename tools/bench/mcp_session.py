"""Time each MCP tool through the official client, and print `name seconds` lines: mcp_session.py WMK QUERY"""

import asyncio
import os
import statistics
import sys
import time

from mcp import Client, StdioServerParameters


async def main(wmk: str, query: str) -> None:
    started = time.perf_counter()
    async with Client(StdioServerParameters(command=wmk, args=["mcp"], env=dict(os.environ))) as client:
        await client.list_tools()
        print("start", time.perf_counter() - started)
        times: dict[str, list[float]] = {}
        for number in range(9):
            calls = {
                "add": {"kind": "convention", "title": f"Served {number}", "body": "Over MCP."},
                "show": {"id": "served-0"},
                "recall": {"query": query},
                "focus": {},
            }
            for name, arguments in calls.items():
                started = time.perf_counter()
                result = await client.call_tool(name, arguments)
                times.setdefault(name, []).append(time.perf_counter() - started)
                assert not result.is_error, result
        for name, seconds in times.items():
            print(name, statistics.median(seconds))


asyncio.run(main(*sys.argv[1:]))
