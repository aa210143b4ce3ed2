import numpy as np
import pytest
import torch
from tiny_gnr import QUESTION, STORY, make_pipeline, make_preset_like

import hf_kgd
from hf_kgd.models.gnr.soft_matching import CANDIDATES

LONG = "Chen rests today. " * 60 + "Ada lives in Rome. " + "Chen rests today. " * 60


@pytest.fixture
def pipe(gnr_parts):
    return make_pipeline("transformer", gnr_parts, soft_matching=True)


def first_look(pipe, question, text):
    context = pipe.processor.prepare(text)
    match = context.lexical_index.match(question)
    return context, match, pipe.model.reader.lexical_scorer([match.features])[0]


def test_a_word_has_its_own_token_or_its_stems_or_none(pipe):
    tokens = pipe.processor.prepare(STORY).whole_word_tokens(["Oslo", "living", "Zanzibar"])
    assert tokens.tolist() == [*pipe.processor.reranker_tokenizer.convert_tokens_to_ids(["oslo", "live"]), -1]


def test_a_sentence_that_shares_only_a_meaning_is_a_candidate(pipe):
    matcher = pipe.model.reader.soft_matcher
    context, match, lexical = first_look(pipe, "Oslo?", LONG)
    lexical = lexical.index_fill(0, torch.tensor(60), -30)
    oslo, rome = context.whole_word_tokens(["Oslo", "Rome"])
    matcher.word_vectors.weight.zero_()
    assert 60 not in matcher.compare(context, match, lexical)[0]
    matcher.word_vectors.weight[[oslo, rome], 0] = 1
    assert 60 in matcher.compare(context, match, lexical)[0][:2]


def test_only_the_candidates_probability_is_shared_out_anew(pipe):
    context, match, lexical = first_look(pipe, "Where does Ada rest?", LONG)
    rescored = pipe.model.reader.soft_matcher.rescore(context, match, lexical)
    assert 0 < (rescored != lexical).sum() <= CANDIDATES
    assert rescored.logsumexp(0).item() == pytest.approx(0, abs=1e-5)


def test_phrase_features_equal_a_loop_over_the_words(pipe):
    context, match, lexical = first_look(pipe, "Boris lives in Lima now?", STORY + " Boris. Lives in in Lima now")
    candidates, comparison = pipe.model.reader.soft_matcher.compare(context, match, lexical)
    terms = match.terms
    shares, expected = terms.weights / terms.weights.sum(), np.zeros((5, len(candidates), 3), np.float32)
    for column, sentence in enumerate(candidates):
        own = terms.word_terms[context.bounds[sentence] : context.bounds[sentence + 1]].tolist()
        for at, term in enumerate(own):
            if term >= 0:
                nearby = sum(shares[other] for other in own[max(at - 4, 0) : at + 5] if other >= 0) - shares[term]
                found = term > 0 and own[at - 1 : at] == [term - 1], own[at + 1 : at + 2] == [term + 1], 3 * nearby
                expected[term, column] = np.maximum(expected[term, column], found)
    rarest_first = np.argsort(-terms.weights, kind="stable")
    np.testing.assert_allclose(comparison.pairs[..., -3:], expected[rarest_first], atol=1e-5)


def test_a_questions_scores_do_not_depend_on_its_batch(pipe):
    matcher = pipe.model.reader.soft_matcher
    asked = [(QUESTION, STORY), ("Ada?", LONG)]
    comparisons = [matcher.compare(*first_look(pipe, *pair))[1] for pair in asked]
    for together, own in zip(matcher(comparisons), comparisons, strict=True):
        torch.testing.assert_close(together[: len(own.lexical)], matcher([own])[0])


@pytest.mark.parametrize("question", ["?", "Zanzibar", "分析机", " ".join(f"w{number}" for number in range(40))])
def test_a_question_without_known_words_is_answered(pipe, question):
    assert 0 < pipe(question, LONG)["score"] <= 1


def test_a_short_text_is_answered_as_without_it(pipe):
    before = pipe(QUESTION, STORY, top_k=3)
    pipe.model.reader.soft_matcher = None
    assert pipe(QUESTION, STORY, top_k=3) == before


def test_it_learns_from_the_models_loss_and_is_saved_with_its_vectors(pipe, tmp_path):
    answers = {"text": ["Rome"], "answer_start": [LONG.index("Rome")]}
    pipe.model(**pipe.processor(["Who rests in Rome?", QUESTION], LONG, [answers] * 2)).loss.backward()
    assert all(weight.grad.any() for weight in pipe.model.reader.soft_matcher.parameters())
    pipe.save_pretrained(tmp_path)
    loaded = hf_kgd.load(tmp_path, device="cpu").model.reader.soft_matcher
    torch.testing.assert_close(loaded.state_dict(), pipe.model.reader.soft_matcher.state_dict())
    assert loaded.word_vectors.weight.any()


@pytest.mark.parametrize("options", [{}, {"dtype": "bfloat16"}, {"precision": "bf16"}])
@pytest.mark.parametrize("lead", [-99.0, 99.0])
def test_the_presets_search_gives_several_answers_or_none_at_any_precision(options, lead, gnr_parts, tmp_path):
    make_preset_like(gnr_parts).save_pretrained(tmp_path)
    pipe = hf_kgd.load(tmp_path, device="cpu", **options)
    pipe.model.config.early_exit_lead = lead
    rows = {"question": ["Who lives in Rome?", QUESTION], "context": [LONG, STORY]}
    for answers in pipe(rows, top_k=9999, handle_impossible_answer=True, batch_size=2):
        assert len({(found["start"], found["end"]) for found in answers}) == len(answers) > 3
        assert sum(found["answer"] == "" for found in answers) == 1
        assert sum(found["score"] for found in answers) == pytest.approx(1, abs=0.02)
