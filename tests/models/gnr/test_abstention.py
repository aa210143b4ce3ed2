import json

import pytest
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline, make_rows
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from hf_kgd.models.gnr import GNRConfig, GNRModel
from hf_kgd.models.gnr.abstention import abstains


@pytest.mark.parametrize("reader", READERS)
def test_a_reader_refuses_to_abstain_until_it_has_trained_on_an_unanswerable_question(reader, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, encoder_abstains=False)
    unanswerable = pipe.processor(make_rows(2, unanswerable=1))
    pipe.model.eval()(**unanswerable)
    pipe.model.train()(**pipe.processor(make_rows(2)))
    with pytest.raises(ValueError, match="never learned to abstain"):
        pipe(QUESTION, STORY, handle_impossible_answer=True)

    before = pipe.model(**unanswerable)
    before.loss.backward()
    for weight in pipe.model.parameters():
        weight.data -= 1e-3 * weight.grad
    assert pipe.model(**unanswerable).no_answer_logits.sum() > before.no_answer_logits.sum()
    assert "" in [found["answer"] for found in pipe(QUESTION, "Oslo", top_k=2, handle_impossible_answer=True)]


def test_an_untrained_encoder_is_found_out_and_its_checkpoint_remembers(gnr_parts, tmp_path):
    GNRModel.from_parts(*gnr_parts).save_pretrained(tmp_path)
    assert not GNRConfig.from_pretrained(tmp_path).can_abstain


def test_a_checkpoint_that_does_not_say_goes_on_abstaining(gnr_parts):
    stored = json.loads(GNRModel.from_parts(*gnr_parts).config.to_json_string())
    del stored["encoder_abstains"]
    assert GNRConfig.from_dict(stored).can_abstain


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "expected"),
    [("deepset/tinyroberta-squad2", True), ("distilbert/distilbert-base-cased-distilled-squad", False)],
)
def test_models_of_squad_2_abstain_and_those_of_squad_1_do_not(name, expected):
    encoder, tokenizer = AutoModelForQuestionAnswering.from_pretrained(name), AutoTokenizer.from_pretrained(name)
    assert abstains(encoder, tokenizer, window_tokens=384) == expected
