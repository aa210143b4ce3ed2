import pytest
from tiny_skt import write_rows

from hf_kgd import InputError
from hf_kgd.cli import main
from hf_kgd.models.skt.dialogue_rows import Candidate, Turn
from hf_kgd.training.skt.subject_changes import subject_changes


def dialogue(topic, other):
    pool = tuple(Candidate(title, f"{title} fact {number}.") for title in (topic, other) for number in range(3))
    first = Turn(f"I like {topic}.", pool, pool[0].text, (0,), topic=topic)
    return first, Turn("Go on.", pool, pool[1].text, (1,)), Turn("And?", pool, pool[2].text, (2,))


def test_the_gold_leaves_the_topic_when_the_user_names_another_subject():
    dialogues = [dialogue("Owl", "Mill"), dialogue("Tide", "Lamp")]
    spliced = subject_changes(dialogues, 12)
    assert len(spliced) == 12
    assert spliced == subject_changes(dialogues, 12)
    subjects = set()
    for turns in spliced:
        *before, change, after = turns
        golds = [turn.knowledge[turn.labels[0]] for turn in turns]
        assert [gold.text for gold in golds] == [turn.response for turn in turns]
        assert {gold.title for gold in golds[: len(before)]} == {turns[0].topic} != {golds[-1].title}
        assert golds[-1].title.lower() in change.user.lower()
        assert change.knowledge[0].title == after.knowledge[0].title == turns[0].topic
        assert not change.topic
        subjects.add(golds[-1].title)
    assert subjects == {"Owl", "Mill", "Tide", "Lamp"}


@pytest.mark.parametrize("dialogues", [[(Turn("Hello."),)], [dialogue("Owl", "Mill")]])
def test_rows_that_cannot_be_spliced_are_refused(dialogues):
    with pytest.raises(InputError, match="several subjects"):
        subject_changes(dialogues, 2)


def test_a_recipe_adds_them_to_its_rows_unless_it_streams(skt_parts, tmp_path, monkeypatch, capsys):
    def row(turns):
        pool = [candidate._asdict() for candidate in turns[0].knowledge]
        said = [{"user": turn.user, "response": turn.response, "labels": turn.labels} for turn in turns]
        return {"topic": turns[0].topic, "turns": [turn | {"knowledge": pool} for turn in said]}

    monkeypatch.setattr("hf_kgd.training.skt.task.run", lambda trainer, *_: {"rows": len(trainer.train_dataset)})
    rows = write_rows(tmp_path / "rows.jsonl", [row(dialogue("Owl", "Mill")), row(dialogue("Tide", "Lamp"))])
    command = ["train", "skt-paper", "--encoder", skt_parts["encoder"], "--train_data", str(rows)]
    command += ["--output_dir", str(tmp_path / "run"), "--subject_changes", "3"]
    assert main(command) == 0
    assert float(capsys.readouterr().out.split()[-1]) == 5
    assert main([*command, "--streaming", "true", "--max_steps", "1"]) != 0
    assert "Turn streaming off" in capsys.readouterr().err
