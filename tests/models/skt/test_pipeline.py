import json
import os
import subprocess
import sys

import pytest
import torch
from tiny_skt import KINDS, build, random_rows, unanswered
from transformers import TextIteratorStreamer

import hf_kgd
from hf_kgd.models.skt.dialogue_rows import parse_dialogue
from hf_kgd.models.skt.replying import NO_ANSWER, NO_REMARK, grounded
from hf_kgd.training.skt.evaluation import predict


def pipeline(parts, kind, **settings):
    model, processor = build(parts, kind, **settings)
    return hf_kgd.SKTPipeline(model=model, processor=processor, device="cpu")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"num_beams": 3}, {"do_sample": True}])
def test_cached_and_uncached_decoding_agree(skt_parts, kind, options):
    model, processor = build(skt_parts, kind)
    outputs = []
    for use_cache in (True, False):
        torch.manual_seed(1)
        wanted = {"output_logits": True, "return_dict_in_generate": True, "min_new_tokens": 6, **options}
        outputs.append(model.generate(**processor(random_rows(3)), use_cache=use_cache, **wanted))
    assert outputs[0].cache.get_seq_length() == 6
    assert torch.equal(outputs[0].sequences, outputs[1].sequences)
    torch.testing.assert_close(outputs[0].logits, outputs[1].logits, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_a_streamer_hears_the_reply(skt_parts, kind):
    pipe = pipeline(skt_parts, kind)
    streamer = TextIteratorStreamer(pipe.processor.generator_tokenizer, skip_special_tokens=True)
    result = pipe(unanswered(random_rows(1)[0]), streamer=streamer, suppress_tokens=[0, 1, 2, 3, 4])
    assert "".join(streamer).strip() == result["response"] != ""


@pytest.mark.parametrize("kind", [*KINDS, "chat"])
def test_the_pipeline_gives_what_evaluation_scores(skt_parts, kind):
    pipe, row = pipeline(skt_parts, kind), random_rows(3)[2]
    results = pipe([unanswered({"turns": row["turns"][:end]}) for end in range(1, 5)], batch_size=3)
    predictions = predict(pipe.model, pipe.processor, [parse_dialogue(row)])
    for result, prediction, turn in zip(results, predictions, row["turns"], strict=True):
        text = None if prediction.index < 0 else turn["knowledge"][prediction.index]["text"]
        expected = {"response": prediction.response, "knowledge_index": prediction.index, "knowledge": text}
        assert result == {**expected, "score": pytest.approx(prediction.score, abs=1e-5)}


@pytest.mark.parametrize("kind", KINDS)
def test_empty_inputs(skt_parts, kind):
    pipe = pipeline(skt_parts, kind)
    result = pipe({"turns": [{"user": "", "knowledge": []}]}, generate=False)
    assert result == {"response": None, "knowledge_index": -1, "knowledge": None, "score": 1.0}
    assert pipe([]) == []


def test_excluded_candidates_are_never_chosen(skt_parts):
    pipe, row = pipeline(skt_parts, "paper"), {"turns": [{"user": "ant", "knowledge": ["bee", "cat"]}]}
    for left in (-1, 0, 1):
        assert pipe(row, generate=False, exclude=list({-1, 0, 1} - {left}))["knowledge_index"] == left
    with pytest.raises(ValueError, match="leave at least one"):
        pipe(row, exclude=[-1, 0, 1])


def test_a_bad_row_is_named(skt_parts):
    with pytest.raises(ValueError, match='row 2: turn 1: "user" must be text'):
        pipeline(skt_parts, "paper")([random_rows(1)[0], {"turns": [{"knowledge": []}]}])


def test_cut_texts_are_counted(skt_parts, monkeypatch):
    warnings = []
    monkeypatch.setattr("hf_kgd.models.skt.processing_skt.logger.warning", warnings.append)
    pipeline(skt_parts, "paper")(
        {"turns": [{"user": "ant " * 50, "knowledge": ["bee " * 33, "cat " * 32, "dog " * 9999]}]}
    )
    assert len(warnings) == 1
    assert warnings[0].startswith("2 of 5 texts were cut")


@pytest.mark.parametrize(("line", "reply"), [("Who is he?", NO_ANSWER), ("He runs the town.", NO_REMARK)])
def test_without_a_source_the_reply_makes_no_claim(line, reply):
    assert grounded("He is a thief.", parse_dialogue({"turns": [{"user": line, "knowledge": []}]}), -1) == reply


def test_the_pipeline_quotes_when_asked_to(skt_parts):
    pipe = pipeline(skt_parts, "options", quote_unsupported=True)
    only_unknown = {"prefix_allowed_tokens_fn": lambda *_: [2], "exclude": [-1]}
    assert pipe({"turns": [{"user": "ant", "knowledge": ["red fox"]}]}, **only_unknown)["response"] == '"red fox"'


WITHOUT_THE_PACKAGE = """
import json, sys
sys.modules["hf_kgd"] = None
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline
rows, results = json.loads(sys.argv[1]), []
for folder in sys.argv[2:]:
    assert AutoConfig.from_pretrained(folder, trust_remote_code=True).model_type == "skt"
    model = AutoModel.from_pretrained(folder, trust_remote_code=True)
    batch = AutoProcessor.from_pretrained(folder, trust_remote_code=True)(rows)
    pipe = pipeline(model=folder, trust_remote_code=True, device="cpu")
    pipe.save_pretrained(folder + "-again")
    again = pipeline("knowledge-grounded-dialogue", folder + "-again", trust_remote_code=True, device="cpu")
    results.append([model(**batch).loss.item(), pipe(rows), again(rows)])
print(json.dumps(results))
"""


def test_a_checkpoint_gives_the_same_output_where_the_package_cannot_be_imported(skt_parts, tmp_path):
    kinds = [*KINDS, "chat"]
    rows, pipes = random_rows(3), [pipeline(skt_parts, kind) for kind in kinds]
    for kind, pipe in zip(kinds, pipes, strict=True):
        pipe.model.save_pretrained(tmp_path / kind)
        pipe.processor.save_pretrained(tmp_path / kind)
    command = [sys.executable, "-c", WITHOUT_THE_PACKAGE, json.dumps(rows), *(tmp_path / kind for kind in kinds)]
    environment = {**os.environ, "HF_MODULES_CACHE": str(tmp_path / "modules"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        command, capture_output=True, text=True, env=environment, cwd=tmp_path, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stderr
    for pipe, (loss, results, resaved) in zip(pipes, json.loads(done.stdout), strict=True):
        assert loss == pytest.approx(pipe.model(**pipe.processor(rows)).loss.item(), rel=1e-5)
        assert results == resaved == [{**r, "score": pytest.approx(r["score"], abs=1e-5)} for r in pipe(rows)]
