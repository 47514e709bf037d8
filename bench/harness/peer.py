"""Runs mcp-memory-service for comparison, with a scratch home and the same model's weights."""

import os
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

from huggingface_hub import hf_hub_download
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

MODEL = "Xenova/all-MiniLM-L6-v2"


@asynccontextmanager
async def mcp_memory_service(program, folder, rows):
    """Yield a search function over these rows. A folder from an earlier run is not refilled."""
    folder = Path(folder)
    model = folder / ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
    model.mkdir(parents=True, exist_ok=True)
    for name in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download(MODEL, name, cache_dir=folder / "hub"), model)
    env = {
        "HOME": str(folder),
        "PATH": os.environ["PATH"],
        "HF_HUB_OFFLINE": "1",
        "MCP_MEMORY_USE_ONNX": "1",
        "MCP_MDNS_ENABLED": "false",
        "MCP_SEMANTIC_DEDUP_ENABLED": "false",  # Or it would hold fewer memos than we do.
    }
    parameters = StdioServerParameters(command=program, args=["server"], env=env, cwd=folder)
    async with Client(stdio_client(parameters, subprocess.DEVNULL), mode="legacy") as client:

        async def call(tool, **arguments):
            reply = await client.call_tool(tool, arguments)
            if reply.is_error:
                raise SystemExit(reply.content[0].text)
            return reply.content[0].text

        if not (folder / "filled").exists():
            for row in rows:
                await call("memory_store", content=row["content"])
            await call("memory_store", content="Our tomcat is called Biscuit.")
            (folder / "filled").touch()
        # Without its model it falls back to hashes, which would be faster and find nothing.
        if "Biscuit" not in await call(
            "memory_search", query="we named the tom cat Biscuits", limit=10
        ):
            raise SystemExit("mcp-memory-service is not searching by meaning.")
        yield lambda query: call("memory_search", query=query, limit=10)
