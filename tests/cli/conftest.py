import io
import sys

import pytest

from hf_kgd.cli import main


@pytest.fixture
def hf_kgd_command(capsys, monkeypatch):
    def run(*arguments, typed=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        capsys.readouterr()
        return main(list(map(str, arguments))), *capsys.readouterr()

    return run
