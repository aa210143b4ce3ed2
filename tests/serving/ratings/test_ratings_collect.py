"""`hf-kgd ratings collect` from the command line to `report`, over HTTP."""

import json
import threading

import httpx2
import pytest

from hf_kgd.cli import main
from hf_kgd.serving.server import Server, url_of


@pytest.fixture
def collect(study, monkeypatch):
    """Runs the command while `session` uses its server."""
    serve_on = Server.serve_on

    def run(session, *arguments):
        def serve_during_session(server, listener):
            (thread := threading.Thread(target=serve_on, args=(server, listener), daemon=True)).start()
            try:
                with httpx2.Client(base_url=url_of(listener), trust_env=False, timeout=60) as client:
                    session(lambda step, **body: client.post(f"/api/{step}", json={"rater": " Ann", **body}), client)
            finally:
                server.should_exit = True
                thread.join()

        monkeypatch.setattr(Server, "serve_on", serve_during_session)
        return main(["ratings", "collect", study.rows, "--port=0", f"--output={study.output}", *map(str, arguments)])

    return run


@pytest.fixture
def report(study, capsys):
    def run():
        capsys.readouterr()
        assert main(["ratings", "report", str(study.output), "--json"]) == 0
        return {(own["system"], own["aspect"]): own["raw"] for own in json.loads(capsys.readouterr().out)}

    return run


def test_the_replies_that_evaluate_wrote_are_rated_and_reported(collect, report, study, skt_checkpoint, tmp_path):
    def session(post, client):
        item = post("state").json()["item"]
        scores = [{"engagingness": 4, "knowledgeability": 1}] * len(item["replies"])
        for wrong in (scores[1:], [own | {"engagingness": 5} for own in scores]):
            assert post("replies/rate", token=item["token"], scores=wrong).status_code == 422
        assert post("state", rater=" ").status_code == 422
        assert post("replies/rate", token="old", scores=scores).status_code == 409
        assert post("replies/rate", token=item["token"], scores=scores).json()["done"] == 1
        assert post("state", rater="ann").json()["total"] == 3

    assert main(["evaluate", str(skt_checkpoint), study.rows, "--predictions", str(tmp_path / "tiny.jsonl")]) == 0
    files = tmp_path / "tiny.jsonl", f"other={study.files['secret-one']}"
    assert collect(session, "--human", "--items=3", "--predictions", *files) == 0
    scores = {"engagingness": 4, "knowledgeability": 1}
    assert report() == {(name, aspect): scores[aspect] for name in ("tiny", "other", "human") for aspect in scores}


def test_a_chat_with_a_checkpoint_is_rated_and_reported_on_its_own_scale(collect, report, skt_checkpoint):
    def session(post, client):
        chat = post("chat/start", topic=post("state").json()["topics"][0]).json()["chat"]["id"]
        assert "1,000 characters" in post("chat/say", chat=chat, turn=1, line="x" * 1001).json()["detail"]
        for turn in (1, 2, 3):
            assert len(post("chat/say", chat=chat, turn=turn, line="the moon").json()["chat"]["turns"]) == turn
        assert post("chat/rate", chat=chat, score=6).status_code == 422
        assert post("chat/rate", chat=chat, score=5).json()["done"] == 1

    assert collect(session, "--device=cpu", "--models", f"tiny={skt_checkpoint}") == 0
    assert report() == {("tiny", "conversation"): 5}


def test_the_server_has_the_guard_and_offers_no_file_but_the_page(collect, study):
    def session(post, client):
        assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
        assert client.get("/", headers={"host": "elsewhere.test"}).status_code == 403
        assert (
            client.post("/api/state", json={"rater": "a"}, headers={"origin": "http://elsewhere.test"}).status_code
            == 403
        )
        assert {client.get(path).status_code for path in ("/ratings.csv", "/docs", "/redoc")} == {404}

    assert collect(session, "--predictions", *study.files.values()) == 0
    assert not study.output.exists()


def test_a_rating_that_cannot_be_saved_is_refused_without_the_files_name(collect, study):
    def session(post, client):
        token = post("state").json()["item"]["token"]
        study.output.write_text("system;rater;score\n")
        refusal = post("replies/rate", token=token, scores=[{"engagingness": 1, "knowledgeability": 1}])
        assert refusal.status_code == 503 and "csv" not in refusal.text
        assert post("state").json()["done"] == 0

    assert collect(session, "--predictions", study.files["secret-one"]) == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--predictions", "a/x.jsonl", "b/x.jsonl.gz"], "Two systems are called x"),
        (["--predictions", "human.jsonl", "--human"], "--human adds a system"),
        (["--predictions", "absent.jsonl"], "no such file"),
        (["--predictions", "x.jsonl", "--device=cpu"], "No model runs"),
        (["--predictions", "x.jsonl", "--items=0"], "1 or more"),
        (["--predictions", "x.jsonl", "--output=ratings.xlsx"], "not the name of a CSV"),
        (["--models", "dialogue", "--human"], "are for rating replies"),
        (["--models", "dialogue", "--device=abacus"], "not the name of a device"),
    ],
)
def test_a_mistake_is_named_before_the_server_starts(collect, capsys, arguments, message):
    assert collect(None, *arguments) == 1
    assert message in capsys.readouterr().err
