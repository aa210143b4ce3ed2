"""What a knowledge base adds, on questions that use an alias or a name that two things share."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

import hf_kgd
from hf_kgd.knowledge.adding import add_entities

OWN_DATA = Path(__file__).with_name("chat_data")


def ask(assistant: hf_kgd.Assistant, conversation: dict[str, str | None]) -> str:
    """How the last line fares."""
    assistant.reset()
    *_, reply = [assistant.reply(line) for line in conversation]
    *_, answer = conversation.values()
    return "declined" if not reply["sources"] else "right" if answer in reply["sources"][0]["text"] else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    args = parser.parse_args()
    models = {"model": hf_kgd.load("dialogue"), "reader": hf_kgd.load("qa")}
    with TemporaryDirectory() as folder:
        add_entities(kb := Path(folder, "ours.kb"), OWN_DATA / "entities.csv")
        for name, options in {"without DeepType": {}, "with it": {"kb": kb}}.items():
            assistant = hf_kgd.Assistant(OWN_DATA / "entities.md", cache=False, **models, **options)
            for kind, conversations in yaml.safe_load((OWN_DATA / "entities.yaml").read_bytes())[args.split].items():
                outcomes = [ask(assistant, conversation) for conversation in conversations]
                counts = "  ".join(f"{word} {outcomes.count(word):2}" for word in ("right", "declined", "wrong"))
                print(f"{name:<18}{kind:<10}of {len(outcomes):2}:  {counts}")


if __name__ == "__main__":
    main()
