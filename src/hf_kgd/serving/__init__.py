"""The JSON API, the pages and the MCP server. Importing this package needs none of their extras."""

from importlib.util import find_spec

from ..errors import InputError


def check_web_extra() -> None:
    if not all(find_spec(name) for name in ("fastapi", "uvicorn")):
        raise InputError("The web page needs the web extra. In hf-kgd's folder, run: pip install '.[web]'")
