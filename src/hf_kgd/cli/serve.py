"""Talk about your documents on a web page that only this computer can open."""

import argparse
import os
import signal
import socket
import sys
from functools import partial
from importlib.util import find_spec

from ..errors import InputError
from .assistant_options import add_index_arguments, add_reply_arguments, load_assistants

ADDRESS = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("documents", nargs="*", metavar="DOCS", help="files or folders for all; default: a sample")
    parser.add_argument("--port", type=int, default=7860, help="default: 7860; 0 takes any free port")
    add_index_arguments(parser)
    add_reply_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from ..documents.folders import check_paths
    from ..documents.formats.decoding import check_encoding

    check_paths(args.documents if args.kb is None else [*args.documents, args.kb])
    check_encoding(args.encoding)
    if not find_spec("gradio"):
        raise InputError("The web page needs the web extra. In hf-kgd's folder, run: pip install '.[web]'")
    with _listen(args.port) as listener:
        from ..assistant.web.server import PageServer
        from ..assistant.web.visitors import Host

        open_assistant = partial(load_assistants(args), wait=False)
        server = PageServer(Host(open_assistant, args.documents, args.encoding))
        if hasattr(signal, "SIGHUP"):  # Closing the terminal must delete the uploads too.
            signal.signal(signal.SIGHUP, server.handle_exit)
        print(f"Open http://{ADDRESS}:{listener.getsockname()[1]} in a browser. Ctrl-C stops it.", file=sys.stderr)
        server.run([listener])


def _listen(port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise InputError(f"{port} is not a port. Give --port a number up to 65535.")
    try:
        return socket.create_server((ADDRESS, port))
    except OSError as error:
        raise InputError(f"Port {port} cannot be used: {os.strerror(error.errno or 0)}. Try --port 0.") from None
