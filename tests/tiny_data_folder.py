"""A tiny data folder with every file that the recipes and the papers' tables name."""

import gzip
import json
import re
from pathlib import Path

import tiny_deeptype
import tiny_gnr
import tiny_skt
from built_data import build
from official_layouts import SKIING, apprentice, chat, conversation, wizard, write_json

import hf_kgd
from hf_kgd.knowledge.from_tables import build_from_tables

PACKAGE = Path(hf_kgd.__file__).parent
CLASSES = {"Animal": "dbo:Animal", "Car": "dbo:Automobile", "City": "dbo:City"}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode(), mtime=0) if path.suffix == ".gz" else text.encode())


def write_rows(path, rows):
    write(path, "".join(json.dumps(row) + "\n" for row in rows))


def write_dialogues(folder):
    for name in ("wow", "doc2dial"):
        for seed, split in enumerate(("train", "validation", "test", "extra")):
            rows = tiny_skt.random_rows(3, seed)
            first = rows[0]["turns"][0]
            fact = "The old owl sleeps there since 1889."  # A faithful reply, with a year to swap.
            first.update(knowledge=[{"title": "owl", "text": fact}], response=fact, labels=[0])
            write_rows(folder / f"dialogue/{name}-{split}.jsonl.gz", rows)


def build_dialogues(folder):
    """What `hf-kgd data build` makes of the official files."""
    exchange = [apprentice("I ski.", Snow=["Snow is ice."]), wizard("On wood at first!", SKIING[1])]
    opened_by_wizard = conversation(wizard("Hello."), *exchange, apprentice("Oh."), wizard("Yes.", "In no pool."))
    for name in ("train", "valid_random_split", "valid_topic_split", "test_random_split", "test_topic_split"):
        write_json(folder / f"official/wow/{name}.json", [conversation(*exchange * 5), opened_by_wizard])
    for name in ("train", "dev", "test"):
        write_json(folder / f"official/holle/{name}_data.json", [chat(), chat(("Hello.", "", 4), chat_id="c2")])
    references = {"ts_0_0": {"responses": ["There is a storm."], "spans": ["A storm comes"]}}
    write_json(folder / "official/holle/multi_reference_test.json", references)
    assert build("wow", folder / "official/wow", folder / "wow", "--parlai-turns") == 0
    assert build("holle", folder / "official/holle", folder / "holle") == 0


def write_questions(folder):
    def article(number, row):
        context = f"{row['context']} Rome was built in {1800 + number}."
        answers = {row["question"]: row["answers"]["text"][0], "When was Rome built?": str(1800 + number)}
        qas = [
            {"id": f"{number} {text}", "question": question, "answers": [{"text": text, "answer_start": at}]}
            for question, text in answers.items()
            for at in [context.index(text)]
        ]
        return {"title": f"Town {number}", "paragraphs": [{"context": context, "qas": qas}]}

    squad = json.dumps({"data": [article(*numbered) for numbered in enumerate(tiny_gnr.make_rows(12))]})
    for name in ("qa/squad-train.json.gz", "qa/squad-dev.json.gz", "squad/train-v1.1.json", "squad/dev-v1.1.json"):
        write(folder / name, squad)
    write(folder / "glove.840B.300d.txt", "".join(f"{w} 0.{i} -0.{len(w)}\n" for i, w in enumerate(tiny_gnr.WORDS)))


def write_links(folder):
    meanings = {f"{name} ({kind})": (name, kind) for name in tiny_deeptype.NAMES for kind in CLASSES}
    anchors = [f"{name}\t{entity}\t{len(kind)}" for entity, (name, kind) in meanings.items()]
    types = [f"{entity}\tinstance_of\t{CLASSES[kind]}" for entity, (_, kind) in meanings.items()]
    shipped = [PACKAGE / "knowledge/systems/human.yaml", *PACKAGE.glob("presets/linker/*.[ty]*")]
    named = sorted({name for file in shipped for name in re.findall(r"dbo:\w+", file.read_text())})
    types += [f"A {name}\tinstance_of\t{name}" for name in named]
    write(folder / "linking/anchors.tsv.gz", "\n".join(["anchor\tentity\tcount", *anchors]))
    write(folder / "linking/types.tsv.gz", "\n".join(["child\trelation\tparent", *types]))
    build_from_tables(folder / "linking/anchors.tsv.gz", folder / "linking/types.tsv.gz", folder / "wikipedia.kb")
    for name in ("linking/wiki-train", "wikipedia/train"):
        write_rows(folder / f"{name}.jsonl.gz", tiny_deeptype.make_rows(24))
    for name in ("wiki-validation", "aida-b-typed"):
        write_rows(folder / f"linking/{name}.jsonl.gz", tiny_deeptype.make_rows(4, seed=1))
    for name in ("validation", "conll", "tac-2010"):
        write_rows(folder / f"wikipedia/{name}.jsonl.gz", tiny_deeptype.make_rows(4, seed=1))
    (folder / "wikipedia/wikipedia.kb").symlink_to(folder / "wikipedia.kb")
    write(folder / "wikipedia/human.yaml", (PACKAGE / "knowledge/systems/human.yaml").read_text())


def write_data_folder(folder):
    for write_part in (write_dialogues, build_dialogues, write_questions, write_links):
        write_part(folder)
    return folder
