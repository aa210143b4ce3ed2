import socket
import sys

import pytest

from hf_kgd.cli import main


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "gradio", None)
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
