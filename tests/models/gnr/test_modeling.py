from contextlib import nullcontext

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tiny_gnr import QUESTION, READERS, STORY, make_pipeline, make_rows
from torch.utils._python_dispatch import TorchDispatchMode
from transformers import AutoModelForSequenceClassification

import hf_kgd
from hf_kgd.models.gnr import GNRConfig
from hf_kgd.models.gnr.lstms import BiLSTM, EndLSTM
from hf_kgd.models.gnr.search import Limit
from hf_kgd.models.gnr.windows import cut_windows, word_logits


def score_every_span(model, query):
    """Log-probabilities by loops over the reader's scores, with no beam."""
    reading, bounds = model.reader([query], Limit(100)), query.context.bounds.tolist()

    def normalized(scores):
        return scores.log_softmax(0) if model.config.normalization == "local" else scores

    longest = max(np.diff(bounds))
    words = torch.tensor(bounds[:-1])[None, :, None] + torch.arange(longest)
    allowed = words < torch.tensor(bounds[1:])[:, None]
    starts, spans = reading.start_scores(words * allowed, allowed)[0], {}
    for i, sentence_score in enumerate(normalized(reading.sentence_scores[0])):
        for first, start_score in enumerate(normalized(starts[i, allowed[0, i]]), bounds[i]):
            run = torch.arange(first, bounds[i + 1])[None, None]
            for last, end_score in enumerate(normalized(reading.end_scores(run, run >= 0)[0, 0]), first):
                spans[first, last] = sentence_score + start_score + end_score
    return dict(zip(spans, torch.stack(list(spans.values())).log_softmax(0), strict=True)), reading.pruning_loss[0]


@pytest.mark.parametrize("normalization", ["global", "local"])
@pytest.mark.parametrize("reader", READERS)
def test_a_wide_beam_is_exhaustive_search_through_a_whole_model(reader, normalization, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, normalization=normalization)
    inputs = pipe.processor(make_rows(1))
    query = inputs["queries"][0].with_label(*inputs["labels"][0].tolist())
    expected, pruning_loss = score_every_span(pipe.model, query)
    expected_loss = pruning_loss - expected[query.answer]

    output = pipe.model(**inputs, beam_size=1000)

    found = dict(zip(map(tuple, output.spans[0].tolist()), output.log_probs[0], strict=True))
    torch.testing.assert_close(found, expected, atol=1e-5, rtol=1e-4)
    torch.testing.assert_close(output.loss, expected_loss)
    weights = list(pipe.model.parameters())
    gradients = [torch.autograd.grad(loss, weights, materialize_grads=True) for loss in (output.loss, expected_loss)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("normalization", ["global", "local"])
@pytest.mark.parametrize("reader", READERS)
def test_a_batchs_loss_is_the_mean_of_its_rows(reader, normalization, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, normalization=normalization, beam_size=2, learn_no_answer=True)
    short = {"question": "Where?", "context": "Oslo", "answers": {"text": ["Oslo"], "answer_start": [0]}}
    rows = [short, *make_rows(5, unanswerable=0.4)]
    alone = torch.stack([pipe.model(**pipe.processor([row])).loss for row in rows])
    together = pipe.model(**pipe.processor(rows)).loss
    torch.testing.assert_close(together, alone.mean())
    gradients = [torch.autograd.grad(loss, [*pipe.model.parameters()]) for loss in (together, alone.mean())]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("reader", READERS)
def test_without_its_labels_a_batch_knows_nothing_of_the_answers(reader, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, shortlist_size=1, beam_size=1, short_text_words=0)
    rows = [{**row, "question": "Where?"} for row in make_rows(6)]
    asked = pipe.model(**pipe.processor([row["question"] for row in rows], [row["context"] for row in rows]))
    torch.testing.assert_close(dict(pipe.model(pipe.processor(rows)["queries"])), dict(asked))


@pytest.mark.parametrize("reader", READERS)
def test_an_answer_that_crosses_sentences_stays_whole_and_reachable(reader, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, max_answer_len=2)
    answer = "Town now. Boris lives"
    inputs = pipe.processor(QUESTION, STORY, [{"text": [answer], "answer_start": [STORY.index(answer)]}])
    output = pipe.model(**inputs, beam_size=1000)
    assert output.early_update.tolist() == [-1]
    assert answer in [found["answer"] for found in pipe.processor.decode_answers(inputs["queries"], output, 1000)[0]]


def record_inputs(encoder, tokenizer):
    seen = []
    encoder.register_forward_pre_hook(
        lambda _, args, kwargs: seen.extend(tokenizer.batch_decode(kwargs["input_ids"])), with_kwargs=True
    )
    return seen


def test_the_encoders_see_only_the_shortlist_and_the_beam_with_what_it_points_to(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts, shortlist_size=3)
    ranked = record_inputs(pipe.model.reader.reranker, pipe.processor.reranker_tokenizer)
    read = record_inputs(pipe.model.reader.encoder, pipe.tokenizer)
    filler = "Chen rests today. " * 300
    pipe(question="Who sells kites?", context=f"{filler}Ada is here. She sells kites. {filler}", beam_size=1)
    assert len(ranked) == 3
    assert len(read) == 1
    assert "Ada is here. She sells kites." in read[0]
    assert read[0].count("Chen") <= 1


def test_what_a_pronoun_answer_points_back_to_joins_the_beam(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts)
    context = "Chen rests today. " * 200 + "Boris left. Ada is here. She is tall. She sells red kites."
    [query] = pipe.processor("Who sells red kites?", context)["queries"]
    she = int(query.context.bounds[-2])
    assert query.again_if_pronoun(she, she + 1) is query
    scores = pipe.model.reader([query, query.again_if_pronoun(she, she)], Limit(1)).sentence_scores
    assert scores[:, -4:].isfinite().tolist() == [[False, False, False, True], [False, True, True, True]]


def test_a_length_limit_leaves_local_probabilities_as_they_were(gnr_parts):
    pipe = make_pipeline("bilstm", gnr_parts, normalization="local", beam_size=1000)
    short, every = (
        {(a["start"], a["end"]): a["score"] for a in pipe(QUESTION, STORY, top_k=1000, max_answer_len=limit)}
        for limit in (1, 30)
    )
    assert short == pytest.approx({span: every[span] for span in short})


def test_a_clear_lead_skips_the_reranker_unless_the_text_is_short(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts, shortlist_margin=1.0, short_text_words=50)
    ranked = record_inputs(pipe.model.reader.reranker, pipe.processor.reranker_tokenizer)
    pipe(question="Who sells red kites?", context="Ada sells red kites.\n\n" + "Chen rests. " * 100)
    assert not ranked
    pipe(question="Who sells red kites?", context="Ada sells red kites.\n\n" + "Chen rests. " * 14)
    assert len(ranked) == 15


KITES = "Chen rests today. " * 120 + "Ada sells red kites. Boris sells. " + "Chen rests today. " * 9


@pytest.mark.parametrize(("lead", "ranked_count", "read_count"), [(-99.0, 0, 1), (99.0, 10, 2), (None, 10, 1)])
def test_the_search_ends_early_if_the_favourite_has_a_sure_answer(lead, ranked_count, read_count, gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts, early_exit_lead=lead, shortlist_margin=None, beam_margin=None)
    ranked = record_inputs(pipe.model.reader.reranker, pipe.processor.reranker_tokenizer)
    read = record_inputs(pipe.model.reader.encoder, pipe.tokenizer)
    pipe(question="Who sells red kites?", context=KITES)
    assert (len(ranked), len(read)) == (ranked_count, read_count)
    assert "Ada sells red kites." in read[0]
    assert ("Chen" in read[0]) == (lead is None)


def test_a_sentence_that_is_read_as_a_neighbour_may_hold_the_answer(gnr_parts):
    context = "Chen rests today. " * 120 + "Boris left. It was Ada. She sells red kites."
    found, read = [], []
    for allowed in False, True:
        pipe = make_pipeline("transformer", gnr_parts, beam_size=1, answer_from_neighbours=allowed)
        read.append(record_inputs(pipe.model.reader.encoder, pipe.tokenizer))
        [query] = pipe.processor("Who sells red kites?", context)["queries"]
        output = pipe.model([query], top_k=99)
        found.append({*query.context.word_sentences[output.spans[0, :, 0]].tolist()})
    assert found == [{122}, {121, 122}]
    assert read[0] == read[1]


@pytest.mark.parametrize(("question", "ranked_count"), [("Who rests?", 4), ("Who sells red kites?", 0)])
def test_a_long_text_is_reranked_only_if_the_first_stage_is_unsure(question, ranked_count, gnr_parts):
    settings = {"shortlist_size": 4, "beam_size": 2, "shortlist_margin": None}
    pipe = make_pipeline("transformer", gnr_parts, rerank_below=0.15, **settings)
    ranked = record_inputs(pipe.model.reader.reranker, pipe.processor.reranker_tokenizer)
    pipe(question=question, context=KITES)
    assert len(ranked) == ranked_count
    pipe(question=QUESTION, context=STORY)
    assert len(ranked) == ranked_count + 4


def test_the_lead_is_the_best_spans_score_over_all_the_other_sentences(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts, shortlist_margin=None)
    reader, [query] = pipe.model.reader, pipe.processor("Who sells red kites?", KITES)["queries"]
    reading, words = reader([query], Limit(1)), torch.arange(*query.context.bounds[120:122])[None, None]
    starts = reading.start_scores(words, words >= 0)[0, 0]
    best = max(start + reading.end_scores(words[..., at:], words >= 0).max() for at, start in enumerate(starts))
    probability = reader.lexical_scorer([reading.matches[0].features])[0, 120].double().exp()
    lead = (reader.stage_weights("lexical") * probability.logit() + best).item()
    for change, kept in (-0.05, 1), (0.05, 5):
        pipe.model.config.early_exit_lead = lead + change
        assert reader([query], Limit(5), adaptive=True).sentence_scores.isfinite().sum() == kept


def test_an_early_exit_concerns_only_its_own_row_and_the_adaptive_search(gnr_parts):
    settings = {"soft_matching": True, "shortlist_margin": None}
    pipe = make_pipeline("transformer", gnr_parts, early_exit_lead=-99.0, **settings)
    rows = {"question": ["Who rests?", "Who sells red kites?", QUESTION], "context": [KITES, KITES, STORY]}
    alone = pipe(rows)
    assert pipe(rows, batch_size=3) == [pytest.approx(answer, abs=1e-5) for answer in alone]
    plain = make_pipeline("transformer", gnr_parts, **settings)
    assert [ours == theirs for ours, theirs in zip(alone, plain(rows), strict=True)] == [True, False, True]
    assert pipe(rows, beam_size=3) == plain(rows, beam_size=3)


def test_every_word_of_a_text_longer_than_the_window_gets_its_own_tokens_logits(gnr_parts):
    processor = make_pipeline("transformer", gnr_parts).processor
    context = processor.prepare("Ada 分析 lives 🙂 in Zanzibar </s> today " * 9)
    text, offsets = context.spell(np.arange(len(context.word_ids)))
    windows = cut_windows(processor.tokenizer, ["Where?"], [text], 32)
    token_ids = [torch.tensor(encoding.ids)[:, None].expand(-1, 2) for encoding in windows.encodings]
    whole = processor.tokenizer(text, add_special_tokens=False, split_special_tokens=True).encodings[0]
    covering = [
        [i for i, (a, b) in zip(whole.ids, whole.offsets, strict=True) if a < end and b > start]
        for start, end in offsets
    ]
    assert len(windows.encodings) > 5
    assert word_logits(windows.encodings, token_ids, offsets).tolist() == [[ids[0], ids[-1]] for ids in covering]


def test_trimming_the_rerankers_last_layer_leaves_its_scores(gnr_parts):
    pipe = make_pipeline("transformer", gnr_parts)
    inputs = pipe.processor.reranker_tokenizer([QUESTION] * 2, [STORY, "Oslo"], padding=True, return_tensors="pt")
    whole = AutoModelForSequenceClassification.from_pretrained(gnr_parts[1])
    torch.testing.assert_close(pipe.model.reader.reranker(**inputs).logits, whole(**inputs).logits)
    assert pipe.model.reader.reranker.base_model(**inputs).last_hidden_state.shape[1] == 1


def test_the_bilstm_equals_torchs_on_each_unpadded_row():
    torch.manual_seed(0)
    ours, theirs = BiLSTM(3, GNRConfig(hidden_size=4), 2).eval(), torch.nn.LSTM(3, 4, 2, bidirectional=True)
    for suffix, layers in ("", ours.forwards), ("_reverse", ours.backwards):
        for depth, layer in enumerate(layers):
            for name, weight in layer.named_parameters():
                theirs.get_parameter(f"{name[:-1]}{depth}{suffix}").data.copy_(weight)
    words, lengths = torch.randn(3, 6, 3), torch.tensor([6, 1, 4])
    for row, states, length in zip(words, ours(words, lengths)[-1], lengths, strict=True):
        torch.testing.assert_close(states[:length], theirs(row[:length])[0])


def test_the_end_lstm_equals_a_bilstm_over_each_run_alone():
    torch.manual_seed(0)
    shared, plain = EndLSTM(GNRConfig(hidden_size=4)).eval(), BiLSTM(8, GNRConfig(hidden_size=4), 1).eval()
    plain.load_state_dict(shared.state_dict())
    states, runs = torch.randn(20, 8), [(3, 9), (0, 0), (7, 5), (0, 1), (12, 8), (11, 1), (13, 7), (5, 4), (1, 0)]
    alone = [plain(states[None, first : first + size], torch.tensor([size]))[0][0] for first, size in runs if size]
    torch.testing.assert_close(shared(states, *torch.tensor(runs).T), torch.cat(alone))


def test_lstms_run_in_fp32_under_autocast():
    pipe, seen = make_pipeline("bilstm", None), set()
    for module in pipe.model.modules():
        if isinstance(module, torch.nn.LSTM):
            module.register_forward_pre_hook(
                lambda _, args: seen.add((args[0].dtype, torch.is_autocast_enabled("cpu")))
            )
    with torch.autocast("cpu", torch.bfloat16):
        assert pipe.model(**pipe.processor(make_rows(2))).loss.isfinite()
    assert seen == {(torch.float32, False)}


def test_autocast_is_turned_off_on_the_device_that_holds_the_states(monkeypatch):
    """The meta device stands in for CUDA, whose autocast casts every RNN to fp16."""
    entered = []
    monkeypatch.setattr(torch, "autocast", lambda device, enabled: nullcontext(entered.append((device, enabled))))
    with torch.device("meta"):
        BiLSTM(3, GNRConfig(hidden_size=4), 1)(torch.zeros(1, 2, 3), torch.tensor([2]))
    assert set(entered) == {("meta", False)}


class RefuseFloat64(TorchDispatchMode):
    """As Apple's MPS does."""

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **kwargs or {})
        assert getattr(result, "dtype", None) != torch.float64, function
        return result


@pytest.mark.parametrize("reader", READERS)
def test_no_tensor_is_float64(reader, gnr_parts):
    pipe = make_pipeline(reader, gnr_parts, learn_no_answer=True)
    with RefuseFloat64():
        pipe.model(**pipe.processor(make_rows(2))).loss.backward()
        pipe.model.spans_by_sentence(pipe.processor(QUESTION, STORY)["queries"][0])
        assert pipe(QUESTION, STORY, handle_impossible_answer=True)["score"] > 0


@pytest.mark.parametrize("reader", READERS)
def test_a_rows_hidden_states_and_attentions_do_not_depend_on_its_batch(reader, gnr_parts):
    pipe, options = make_pipeline(reader, gnr_parts, window_tokens=32), {"output_hidden_states": True}
    options["output_attentions"] = True
    together = pipe.model(**pipe.processor(QUESTION, ["Oslo", STORY * 2]), **options)
    assert len(together.hidden_states) == {"bilstm": 3, "transformer": 2}[reader]
    for row, context in enumerate(["Oslo", STORY * 2]):
        alone = pipe.model(**pipe.processor(QUESTION, context), **options)
        for name in "hidden_states", "attentions":
            for own, padded in zip(alone[name], together[name], strict=True):
                torch.testing.assert_close(padded[row][tuple(map(slice, own.shape[1:]))], own[0], atol=1e-5, rtol=1e-4)
        assert all(torch.allclose(weights.sum(-1), torch.tensor(1.0)) for weights in alone.attentions)
    assert not together.hidden_states[-1][0, -1].any()
    assert pipe.model(**pipe.processor(QUESTION, STORY)).keys() == {
        "spans",
        "log_probs",
        "no_answer_logits",
        "early_update",
    }


@pytest.mark.parametrize("reader", READERS)
def test_an_added_token_is_read_through_its_new_row_also_after_saving(reader, gnr_parts, tmp_path):
    pipe, context = make_pipeline(reader, gnr_parts), "Boris lives in Zanzibar now."
    pipe.processor.tokenizer.add_tokens(["Zanzibar"])
    embeddings = pipe.model.resize_token_embeddings(len(pipe.processor.tokenizer))
    before = pipe(QUESTION, context, top_k=3)
    embeddings.weight.data[-1] = torch.randn(embeddings.embedding_dim)
    after = pipe(QUESTION, context, top_k=3)
    assert after != [pytest.approx(answer, abs=1e-5) for answer in before]

    pipe.save_pretrained(tmp_path)
    loaded = hf_kgd.load(tmp_path, device="cpu")
    assert loaded(QUESTION, context, top_k=3) == [pytest.approx(answer, abs=1e-5) for answer in after]
    assert loaded.model.config.vocab_size == len(loaded.tokenizer)
    assert loaded.model.get_input_embeddings().weight.requires_grad == (reader == "transformer")
    pipe.model.load_state_dict(stored := load_file(tmp_path / "model.safetensors"))  # as Trainer resumes
    assert ("reader.word_vectors" in stored) == (reader == "bilstm")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reader": "gru"}, "transformer or bilstm"),
        ({"normalization": "none"}, "global or local"),
        ({"beam_size": 0}, "at least 1"),
        ({"rerank_below": 15.0}, "from 0 to 1"),
        ({"reader": "transformer"}, "from_parts"),
        ({"format_version": 99}, "upgrade"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        GNRConfig(**settings)
