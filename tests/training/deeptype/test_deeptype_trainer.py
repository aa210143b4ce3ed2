import random
from collections import Counter

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tiny_deeptype import CLASSIFIERS, make_parts, make_row, make_rows, make_trainer, trained

from hf_kgd import DeepTypeConfig, DeepTypeTrainer, DeepTypeTrainingArguments, InputError
from hf_kgd.models.deeptype.targets import BEGINS, GOES_ON, NO_LABEL, OUTSIDE
from hf_kgd.training.deeptype.collator import DeepTypeCollator
from hf_kgd.training.deeptype.crops import NameSwaps, draw_crops
from hf_kgd.training.deeptype.evaluation import predict, score
from hf_kgd.training.deeptype.examples import linked_examples, read_typed_sentences

ANIMAL, CAR, CITY = (1, 0), (2, 1), (3, 1)


@pytest.fixture(scope="module")
def processor(tmp_path_factory):
    return make_parts("encoder", tmp_path_factory.mktemp("parts"))[1]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_with_every_option_the_prior_is_beaten(classifier, tmp_path):
    model, processor = make_parts(classifier, tmp_path, ranking_loss_weight=1.0)
    options = {"num_crops": 600, "swap_rate": 0.5, "informal_rate": 0.3, "name_trust": 0.7, "head_learning_rate": 3e-2}
    trainer = make_trainer(model, processor, tmp_path, **options)
    fitted, metrics = trainer.train().metrics, trainer.evaluate()
    assert metrics["eval_prior_accuracy"] < 50 and metrics["eval_accuracy"] > 90
    assert fitted["alpha"] == model.config.alpha != DeepTypeConfig().alpha
    assert len(model.config.axis_weights) == 2 and 1.0 not in model.config.axis_weights


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize(("term", "head"), [(0, "type_head"), (1, "type_head"), (2, "mention_head")])
def test_each_loss_gives_its_head_and_the_encoder_gradients_above_rounding_noise(classifier, term, head, tmp_path):
    model, processor = make_parts(classifier, tmp_path, ranking_loss_weight=1.0)
    model(**processor(make_rows(8))).losses[term].backward()
    # A key's bias moves all of a query's scores alike, so its gradient is zero in any transformer.
    own = [(n, w) for n, w in model.named_parameters() if n.startswith(("encoder", head)) and "key.bias" not in n]
    assert [name for name, weight in own if weight.grad.abs().max() < 1e-6] == []


def test_the_report_puts_accuracy_beside_the_prior_and_the_oracle(tmp_path_factory):
    rows = [make_row("Car", "Puma"), make_row("Animal", "Puma"), make_row("Car", "Zebra"), make_row("Animal", "Lynx")]
    rows[3]["mentions"][0]["entity"] = "Lynx (City)"  # The oracle knows, and the context misleads.
    records = predict(trained("bilstm", tmp_path_factory), [{**row, "id": i} for i, row in enumerate(rows)])
    assert [record["id"] for record in records] == [0, 1, 2, 3]
    expected = {"accuracy": 50, "prior_accuracy": 25, "oracle_accuracy": 75, "typed_golds": 75, "mentions": 4}
    assert score(records, "rows") == expected


def test_the_loss_equals_a_literal_one(tmp_path):
    model, processor = make_parts("encoder", tmp_path, ranking_loss_weight=2.0, mention_loss_weight=0.0)
    row = make_row("Animal", "Jaguar")
    examples = linked_examples([{**row, "mentions": [{**row["mentions"][0], "candidates": None}]}], processor)
    outputs = model(**DeepTypeCollator(processor, examples, 0.0, None)(examples))
    kind, made = outputs.logits[0, :4].softmax(0), outputs.logits[0, 4:].softmax(0)
    animal, car = (3 - 1) * kind[1] * made[0], 6 * kind[2] * made[1]  # The link itself is taken out of the counts.
    torch.testing.assert_close(outputs.loss, -(kind[1] * made[0]).log() - 2 * (animal / (animal + car)).log())


def test_links_are_tagged_and_unlinked_capitals_are_left_open(processor):
    mention = {"start": 3, "end": 16, "entity": "Puma (City)", "candidates": None}
    examples = linked_examples([{"text": "in New Puma City by Lynx now", "mentions": [mention]}], processor)
    [tags] = DeepTypeCollator(processor, examples, 1.0, None)(examples)["token_tags"].tolist()
    assert tags == [NO_LABEL, OUTSIDE, BEGINS, GOES_ON, GOES_ON, OUTSIDE, NO_LABEL, OUTSIDE, NO_LABEL]


def examples_of(rows, processor):
    return linked_examples(
        [{**row, "mentions": [{**row["mentions"][0], "candidates": None}]} for row in rows], processor
    )


@given(st.integers(0, 1000))
def test_crops_and_swaps_keep_each_mention_on_a_name_in_its_context(processor, seed):
    rng, examples = random.Random(seed), examples_of(make_rows(10, seed), processor)
    crops = draw_crops(examples, [], 20, 0.0, rng)
    swapped = [NameSwaps(examples, crops).apply(crop, 1.0, rng) for crop in crops]
    assert sum(len(example.mentions) for example in swapped) == 20
    for example in swapped:
        for mention in example.mentions:
            assert example.text[mention.start : mention.end] in ("Jaguar", "Puma", "Cobra", "Lynx")
            assert example.text[mention.end :].startswith(" hunts") == (mention.gold == ANIMAL)


def test_crops_favour_rare_meanings_and_their_prior_says_by_how_much(processor):
    rows = [make_row("Car", "Jaguar")] * 90 + [make_row("Animal", "Jaguar")] * 10
    counts = [{"entity": "Jaguar (Car)", "count": 90}, {"entity": "Jaguar (Animal)", "count": 10}]
    examples = linked_examples(
        [{**r, "mentions": [{**r["mentions"][0], "candidates": counts}]} for r in rows], processor
    )
    mentions = [m for crop in draw_crops(examples, [], 4000, 0.0, random.Random(0)) for m in crop.mentions]
    drawn, weights = Counter(m.gold for m in mentions), {o.labels: o.weight for o in mentions[0].options}
    assert drawn[ANIMAL] / drawn[CAR] == pytest.approx(weights[ANIMAL] / weights[CAR], rel=0.1)
    assert drawn[ANIMAL] > 1000


def test_typed_sentences_are_read_as_windows_saves_them(processor, tmp_path):
    file = tmp_path / "sentences.txt"
    file.write_bytes("\ufeff= Animal\r\n\r\n# a note\r\nthe [fox] ran to [New Leeds| City].\r\n".encode())
    [example] = read_typed_sentences(file, processor)
    assert example.text == "the fox ran to New Leeds."
    assert [(m.start, m.end, m.gold) for m in example.mentions] == [(4, 7, ANIMAL), (15, 24, CITY)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a [fox]", "line 1: a name has no type"),
        ("= Anmal\na [fox]", "nearest: Animal"),
        ("a fox", "no name is marked"),
    ],
)
def test_a_bad_typed_sentence_is_named(processor, tmp_path, text, message):
    (tmp_path / "sentences.txt").write_text(text)
    with pytest.raises(InputError, match=message):
        read_typed_sentences(tmp_path / "sentences.txt", processor)


def test_rows_that_the_knowledge_base_cannot_type_are_refused(tmp_path):
    model, processor = make_parts("bilstm", tmp_path)
    args = DeepTypeTrainingArguments(str(tmp_path), use_cpu=True)
    with pytest.raises(InputError, match="No training mention's entity has a type"):
        DeepTypeTrainer(model, args, processing_class=processor, train_dataset=[make_row("Car", "Zebra")])


def test_memory_is_pinned_only_for_an_accelerator(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: False)
    assert not DeepTypeTrainingArguments(str(tmp_path)).dataloader_pin_memory


@pytest.mark.parametrize(("window", "mend"), [(2, "8 or more"), (600, "512 or less")])
def test_a_window_that_the_encoder_cannot_read_is_refused(window, mend, tmp_path):
    model, processor = make_parts("encoder", tmp_path)
    processor.window_tokens = window
    with pytest.raises(InputError, match=mend):
        make_trainer(model, processor, tmp_path)


def test_label_smoothing_which_would_crash_the_run_is_refused(tmp_path):
    with pytest.raises(InputError, match="label_smoothing_factor"):
        DeepTypeTrainingArguments(str(tmp_path), label_smoothing_factor=0.1)


@pytest.mark.parametrize("weights", [[1.0], [1.0, -1.0], [1.0, float("nan")]])
def test_axis_weights_that_do_not_fit_the_axes_are_refused(weights, tmp_path):
    with pytest.raises(ValueError, match="for each of 2 axes"):
        make_parts("bilstm", tmp_path, axis_weights=weights)
