import socket
import subprocess
import sys
from http.client import HTTPConnection

import pytest

from hf_kgd.cli import main


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert main(["serve"]) == 1
    assert "pip install '.[web]'" in capsys.readouterr().err


def test_a_port_that_cannot_be_used_is_named_before_any_model_loads(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (str(taken.getsockname()[1]), "70000"):
            assert main(["serve", "--port", port, "--model", "missing"]) == 1
            assert port in capsys.readouterr().err


@pytest.mark.parametrize("flag", [[], ["--kb"], ["--encoding"]])
def test_a_mistyped_argument_is_named_before_any_model_loads(capsys, flag):
    assert main(["serve", "--port", "0", "--model", "missing", *flag, "mistyped"]) == 1
    assert capsys.readouterr().err.startswith("hf-kgd: mistyped")


def test_it_stops_with_the_error_if_no_document_can_be_read(skt_checkpoint, tmp_path, capsys):
    (tmp_path / "empty.txt").touch()
    models = ["--model", str(skt_checkpoint), "--reader", "none"]
    assert main(["serve", str(tmp_path), "--port", "0", "--no-cache", *models]) == 1
    assert "empty.txt is empty" in capsys.readouterr().err.splitlines()[-1]


def test_it_answers_before_torch_is_imported():
    program = """if True:
        import os, sys
        from hf_kgd.cli import main, serve

        def load_nothing(args):
            sys.stdin.read()
            os._exit("torch" in sys.modules or "transformers" in sys.modules)

        serve.load_assistants = load_nothing
        main(["serve", "--port", "0"])
    """
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as server:
        connection = HTTPConnection(server.stderr.readline().split()[1].removeprefix("http://"), timeout=60)
        for path, words in (("/", "Ask a question"), ("/api/status", '"waiting_for":"models"')):
            connection.request("GET", path)
            assert words in connection.getresponse().read().decode()
        connection.close()
    assert server.returncode == 0
