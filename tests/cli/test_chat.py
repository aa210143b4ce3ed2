import json

import pytest

import hf_kgd
from hf_kgd.cli.chat import Chat

NOTE = "# Barn\n\nThe hen is old.\n\n## Den\n\nThe fox is red.\nThe fox runs by night."


@pytest.fixture
def notes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_text(NOTE)
    return tmp_path


@pytest.fixture
def chat(hf_kgd_command, skt_checkpoint, notes):
    def chat(typed, *flags):
        models = "--model", skt_checkpoint, "--reader", "none", "--no-cache"
        code, out, err = hf_kgd_command("chat", ".", *models, *flags, typed=typed.encode())
        assert code == 0, err
        return out

    return chat


def test_chat_prints_one_json_line_per_input_line(chat):
    replies = [
        *map(json.loads, chat("Who built it?\r\n\nTell me more\u2028please\n/help\nthe end", "--json").splitlines())
    ]
    keys = ["status", "confidence", "response", "sources", "answer", "passages", "entities"]
    assert [list(reply) for reply in replies] == [keys] * 5


def test_a_source_is_printed_with_its_line(chat):
    assert chat("more\nmore").endswith("you> more\nbot> The fox is red.\n     source: a.md:7 (Den)\n\n")


def test_an_unsure_reply_lists_the_closest_passages(chat, monkeypatch):
    monkeypatch.setattr("hf_kgd.assistant.replying.reply.UNSURE_FROM", 0)
    out = chat("fox?", "--min-confidence", "1")
    assert "not sure" in out and "a.md:3 (Barn)\n       The hen is old." in out and "source:" not in out


def test_the_commands(chat, notes):
    (notes / "b.txt").write_bytes(b"caf\xe9")
    turns = chat("/more\nmore\n/MORE\n/files\n/new\nmore\n/help\n/nothing").split("you> ")[1:]
    assert "Ask a question first" in turns[0]
    assert "[[The hen is old.]]" in turns[2] and "a.md:7 (Barn > Den)" in turns[2]
    assert "bot> a.md\n     Skipped: " in turns[3]
    assert turns[5] == turns[1]
    assert all(name in turns[6] for name in ("/more", "/files", "/new")) and "Try /help" in turns[7]


def test_more_does_not_show_old_offsets_in_a_new_text(skt_checkpoint, notes):
    assistant = hf_kgd.Assistant(notes, model=skt_checkpoint, reader=None, cache=False)
    chat = Chat(lambda: assistant)
    chat.reply("more")
    (notes / "a.md").write_text(f"A new line.\n\n{NOTE}")
    assert "changed" in chat.reply("/more")["response"]


def test_a_document_cannot_command_the_terminal(chat, notes):
    (notes / "a.md").write_text("# A \x1b[1m\n\nRed \x1b[2J fox.")
    out = chat("more\n/more")
    assert "Red \\x1b[2J fox." in out and "\x1b" not in out


def test_search_prints_each_place_and_then_its_passage(hf_kgd_command, skt_checkpoint, notes):
    command = "search", "fox", "a.md", "--model", skt_checkpoint, "--no-cache"
    assert "a.md:7 (Barn > Den)\n  The fox is red.\n  The fox runs by night." in hf_kgd_command(*command)[1]
    assert len(json.loads(hf_kgd_command(*command, "-k", 1, "--json")[1])) == 1


@pytest.fixture
def evaluate(hf_kgd_command, skt_checkpoint, notes, monkeypatch):
    models = {"model": hf_kgd.load(skt_checkpoint), "reader": None}
    monkeypatch.setattr("hf_kgd.assistant.loading.load_models", lambda device: models)

    def evaluate(rows, *flags):
        (notes / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return hf_kgd_command("evaluate", "assistant", "rows.jsonl", *flags)

    return evaluate


def row(**evidence):
    answerable = {"user": "Is it red?", "evidence": [{"document": "a.md", "start": 4, "end": 7} | evidence]}
    return {"documents": {"a.md": "The fox is red."}, "conversations": [[answerable, {"user": "Why?", "evidence": []}]]}


@pytest.mark.parametrize(("threshold", "expected"), [(0, (100, 100, 0, 50)), (1, (100, 0, 100, None))])
def test_evaluate_scores_asking_rows(evaluate, notes, threshold, expected):
    flags = "--json", "--limit", 1, "--predictions", "out.jsonl", "--min-confidence", threshold
    metrics = json.loads(evaluate([row(), row()], *flags)[1])
    assert tuple(map(metrics.get, ("found", "sentence", "declined", "trust"))) == expected
    assert [json.loads(line)["user"] for line in (notes / "out.jsonl").read_text().splitlines()] == [
        "Is it red?",
        "Why?",
    ]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [(row(document="b.md"), "b.md"), (row(end=99), "not a span"), ({"documents": {}}, "conversations")],
)
def test_a_bad_row_is_named(evaluate, bad, cause):
    code, _, err = evaluate([row(), bad])
    assert code == 1 and "rows.jsonl, row 2" in err and cause in err
