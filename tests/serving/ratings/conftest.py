import json
from types import SimpleNamespace

import pytest

from hf_kgd.serving.ratings.chats import ChatStudy
from hf_kgd.serving.ratings.items import sample_items
from hf_kgd.serving.ratings.log import RatingLog
from hf_kgd.serving.ratings.replies import ReplyStudy
from hf_kgd.serving.ratings.topics import Topics

PASSAGES = {
    "Owls": ["Owls hunt at night.", "They swallow mice whole."],
    "Tides": ["The moon pulls the tides."],
    "Bread": ["Yeast makes bread rise."],
    "Chess": ["A bishop moves on diagonals."],
}
# A test's rater gives a reply the number of its mark as engagingness, so that each score can be traced to its system.
MARKS = {"secret-one": "<b>Dull</b>", "secret-two": "=Fair", "secret-three": 'Güd,\n"so"'}


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


@pytest.fixture
def study(tmp_path):
    """Four dialogues of two turns. Each call of `replies` or `chats` is a new start of the server on one file."""
    pool = [{"title": title, "text": text} for title, texts in PASSAGES.items() for text in texts]
    dialogues = [
        {
            "id": topic.lower(),
            "topic": topic,
            "turns": [
                {"user": f"{topic}? {n}", "response": f"A person on {topic} {n}", "knowledge": pool} for n in (1, 2)
            ],
        }
        for topic in PASSAGES
    ]
    rows, output, heard = write_rows(tmp_path / "rows.jsonl", dialogues), tmp_path / "ratings.csv", []
    turns = [{"id": topic.lower(), "turn": turn} for topic in PASSAGES for turn in (1, 2)]
    files = {
        system: write_rows(
            tmp_path / f"{system}.jsonl", [turn | {"response": f"{mark} {turn['id']}"} for turn in turns]
        )
        for system, mark in MARKS.items()
    }

    def model(mark):
        return lambda row: heard.append(row) or {"response": f"{mark} {len(row['turns'])}"}

    def replies(count=8, files=files, with_human=False):
        return ReplyStudy(sample_items(rows, files, count, with_human), RatingLog(output))

    def chats(systems=MARKS):
        return ChatStudy({system: model(MARKS[system]) for system in systems}, Topics(rows), RatingLog(output))

    def score_of(reply):
        return next((score for score, mark in enumerate(MARKS.values(), 1) if reply.startswith(mark[:4])), 4)

    own = {"rows": rows, "files": files, "output": output, "heard": heard, "write_rows": write_rows}
    return SimpleNamespace(replies=replies, chats=chats, score_of=score_of, **own)
