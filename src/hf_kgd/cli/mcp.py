"""Let an agent ask, search and read your documents, through the Model Context Protocol."""

import argparse
from importlib.util import find_spec

from ..errors import InputError
from .assistant_options import add_conversation_arguments, check_options, load_assistants


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_conversation_arguments(parser)


def run(args: argparse.Namespace) -> None:
    if not find_spec("mcp"):
        raise InputError("The MCP server needs the mcp extra. In hf-kgd's folder, run: pip install '.[mcp]'")
    files = check_options(args)

    from ..serving.mcp_server import serve_on_stdio

    serve_on_stdio(lambda: load_assistants(args)(files, wait=False), [*map(str, files.roots.values())])
