import json

import pytest

from hf_kgd import InputError
from hf_kgd.training.skt.question_dialogues import question_dialogues


def article(name):
    context = f"The town of {name} lies on a hill. Its mill opened in 1801. Bakers sell {name}bread there."
    answers = {f"Where does {name} lie?": "on a hill", f"What do bakers sell in {name}?": f"{name}bread"}
    qas = [{"question": q, "answers": [{"text": a, "answer_start": context.index(a)}]} for q, a in answers.items()]
    return {"title": name, "paragraphs": [{"context": "An opening line.", "qas": []}, {"context": context, "qas": qas}]}


def test_each_kind_of_line_is_labelled_with_the_sentence_that_answers_it(tmp_path):
    (tmp_path / "squad.json").write_text(json.dumps({"data": [article(name) for name in ("Alby", "Brill", "Cray")]}))
    dialogues = question_dialogues(tmp_path / "squad.json", 40)
    assert len(dialogues) == 40
    assert dialogues == question_dialogues(tmp_path / "squad.json", 40)
    seen = set()
    for dialogue in dialogues:
        for number, turn in enumerate(dialogue):
            line, gold = turn.user.lower(), turn.knowledge[turn.labels[0]]
            if turn.labels == (-1,):
                seen.add("off topic")
                assert all(candidate.title.lower() not in line for candidate in turn.knowledge)
            elif line.startswith("what do bakers"):
                seen.add("question")
                assert gold.text == f"Bakers sell {gold.title}bread there."
            elif line.startswith("when"):
                seen.add("when")
                assert "1801" in gold.text
            elif "more" in line:
                seen.add("more")
                assert gold not in [past.knowledge[past.labels[0]] for past in dialogue[:number] if past.labels[0] >= 0]
    assert seen == {"off topic", "question", "when", "more"}


def test_another_layout_is_refused(tmp_path):
    (tmp_path / "flat.jsonl").write_text('{"question": "Why?", "context": "So."}')
    with pytest.raises(InputError, match=r"flat\.jsonl, row 1: questions need the official SQuAD layout"):
        question_dialogues(tmp_path / "flat.jsonl", 1)
