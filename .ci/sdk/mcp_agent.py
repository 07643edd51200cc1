"""A `cmd:` agent that calls its task's Rust tool with the official MCP client.

Its one argument is the client's way of connecting: `auto` or `legacy`.
"""

import asyncio
import os
import sys

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp.types import TextContent


async def main() -> None:
    headers = {"Authorization": f"Bearer {os.environ['PREFLOW_MCP_TOKEN']}"}
    async with httpx2.AsyncClient(headers=headers) as http:
        transport = streamable_http_client(os.environ["PREFLOW_MCP_URL"], http_client=http)
        async with Client(transport, mode=sys.argv[1]) as client:
            assert (client.protocol_version >= "2026") == (sys.argv[1] == "auto")
            [tool] = (await client.list_tools()).tools
            assert (await client.call_tool(tool.name, {"a": "many"})).is_error
            [said] = (await client.call_tool(tool.name, {"a": 4817, "b": 2396})).content
    assert isinstance(said, TextContent)
    print(said.text)


asyncio.run(main())
