"""`chat` on a terminal, where torch cannot be imported and the test decides when the loading goes on."""

import os
import select
import signal
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")

PROGRAM = """
import logging, os, sys, types
sys.modules["torch"] = sys.modules["transformers"] = None
from hf_kgd import InputError, cli
from hf_kgd.assistant.replying.bare import bare_reply

def load(args):
    orders, done = map(int, os.environ["PIPES"].split())
    while (order := os.read(orders, 1)) != b"g":
        if order == b"f":
            raise InputError("The weights are damaged.")
        logging.getLogger("hf_kgd.any").warning("Skipped a file.")
        sys.stderr.write("\\rEmbedding: 10%")
        os.write(done, b".")
    assistant = types.SimpleNamespace(reply=lambda line: bare_reply("chat", line.upper()))
    return lambda files, wait: assistant

cli.chat.load_assistants = load
sys.exit(cli.main())
"""


class Terminal:
    def __init__(self):
        self.keyboard, screen = pty.openpty()
        (orders, self.orders), (self.done, done) = os.pipe(), os.pipe()
        self.process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, "chat"],
            **dict.fromkeys(("stdin", "stdout", "stderr"), screen),
            pass_fds=(orders, done),
            env=os.environ | {"PIPES": f"{orders} {done}", "TERM": "dumb"},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.descriptors = self.keyboard, screen, orders, self.orders, self.done, done

    def until(self, text):
        shown = b""
        while not shown.endswith(text.encode()):
            assert select.select([self.keyboard], [], [], 60)[0], shown
            shown += os.read(self.keyboard, 1)
        return shown.decode().replace("\r\n", "\n")

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def start_a_line(self):
        """Once it is echoed, the line editor is waiting for keys."""
        self.type("who")
        self.until("who")


@pytest.fixture
def terminal():
    terminal = Terminal()
    try:
        assert terminal.until("you> ").startswith("Ask about lighthouse.md.")
        yield terminal
    finally:
        terminal.process.kill()
        terminal.process.wait()
        for descriptor in terminal.descriptors:
            os.close(descriptor)


def test_a_line_is_typed_undisturbed_while_the_models_load(terminal):
    terminal.start_a_line()
    os.write(terminal.orders, b"w")
    os.read(terminal.done, 1)
    terminal.type(" is it\n")
    assert terminal.until("Loading...") == " is it\nSkipped a file.\nLoading..."
    os.write(terminal.orders, b"g")
    assert "bot> WHO IS IT" in terminal.until("you> ")


def test_help_and_the_end_of_input_do_not_wait_for_the_models(terminal):
    terminal.type("\n/help\n")
    terminal.until("Ctrl-D ends the chat.")
    terminal.until("you> ")
    terminal.type("\x04")
    assert terminal.process.wait(60) == 0


def test_ctrl_c_ends_the_wait_for_the_models(terminal):
    terminal.type("who\n")
    terminal.until("Loading...")
    terminal.process.send_signal(signal.SIGINT)
    assert terminal.process.wait(60) == 130


def test_a_failure_to_load_does_not_wait_for_the_line(terminal):
    terminal.start_a_line()
    os.write(terminal.orders, b"f")
    assert terminal.until("damaged.") == "\nhf-kgd: The weights are damaged."
    assert terminal.process.wait(60) == 1


def test_bad_paths_and_flags_are_refused_without_torch(tmp_path):
    mistakes = [["mistyped"], [str(tmp_path)], ["--min-confidence", "2"]]
    mistakes += [[flag, "mistyped"] for flag in ("--model", "--reader", "--kb", "--encoding")]
    code = "import sys; sys.modules['torch'] = sys.modules['transformers'] = None; from hf_kgd.cli import main\n"
    code += f"print([main(['chat', *flags]) for flags in {mistakes}])"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (run.stdout, run.stderr.count("hf-kgd: ")) == (f"{[1] * 7}\n", 7)
