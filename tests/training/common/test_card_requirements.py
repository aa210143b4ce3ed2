import re
from configparser import ConfigParser
from pathlib import Path

import pytest

from hf_kgd.training.common.cards.card import Card

ROOT = Path(__file__).parents[3]


@pytest.mark.parametrize("model_type", ["skt", "gnr", "deeptype"])
def test_a_card_names_the_versions_of_setup_cfg(model_type):
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    arguments = re.search(r"(?m)^pip install (.*)$", Card("name", model_type).text("folder"))[1].split()
    assert {*arguments} <= {f'"{line}"' for line in setup["options"]["install_requires"].split()}
    assert {"transformers", "torch"} <= {re.match(r'"(\w+)>=', argument)[1] for argument in arguments}
