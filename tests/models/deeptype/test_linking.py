import copy
import shutil

import datasets
import pandas
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_deeptype import CLASSIFIERS, FILLER, SYSTEM, make_parts, make_row, make_rows, trained
from transformers import AutoConfig, AutoModel
from transformers.pipelines.pt_utils import KeyDataset

from hf_kgd import DeepTypeModel, DeepTypePipeline
from hf_kgd.knowledge.adding import add_entities
from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.models.deeptype.passages import SECTION_CHARACTERS


@pytest.fixture(scope="module", params=CLASSIFIERS)
def pipe(request, tmp_path_factory):
    return trained(request.param, tmp_path_factory)


def with_kb(pipe, path):
    return DeepTypePipeline(model=pipe.model, processor=copy.copy(pipe.processor), kb=path, device="cpu")


def spans(row):
    return {"text": row["text"], "mentions": [{"start": m["start"], "end": m["end"]} for m in row["mentions"]]}


def approx(results):
    return [{**result, "score": pytest.approx(result["score"], abs=1e-4)} for result in results]


def test_the_context_overrules_the_prior_and_the_result_says_why(pipe):
    [result] = pipe(spans(make_row("Animal", "Jaguar")))
    assert result.keys() == {"start", "end", "text", "entity", "score", "types"}
    assert (result["text"], result["entity"]) == ("Jaguar", "Jaguar (Animal)")
    assert sorted(result["types"]) == ["animal", "not made"]
    assert 0.5 < result["score"] <= 1


def test_types_are_led_by_the_one_that_parts_the_winner_from_its_rival(pipe):
    row = make_row("City", "Puma")
    row["mentions"][0]["candidates"] = [{"entity": "Puma (Car)", "count": 2}, {"entity": "Puma (City)", "count": 1}]
    assert pipe(row)[0]["types"] == ["city", "made"]


def test_a_mentions_gold_has_no_effect_on_its_result(pipe):
    row = make_row("Car", "Puma")
    results = [pipe({**row, "mentions": [{**row["mentions"][0], "entity": gold}]}) for gold in ("Puma (Animal)", None)]
    assert results == [pipe(spans(row))] * 2


def test_an_entity_added_after_training_wins_in_its_context(pipe, tmp_path):
    kb, table = shutil.copy(pipe.processor.knowledge_base.path, tmp_path), tmp_path / "new.csv"
    table.write_text("entity,aliases,types,count\nJaguar Bay,Jaguar,City,1\n")
    add_entities(kb, table)
    linked = with_kb(pipe, kb)([make_row(kind, "Jaguar")["text"] for kind in ("City", "Car")])
    assert [[result["entity"] for result in results] for results in linked] == [["Jaguar Bay"], ["Jaguar (Car)"]]


@pytest.mark.parametrize("length", [2_000, SECTION_CHARACTERS - 14, 2 * SECTION_CHARACTERS + 500])
def test_a_mention_far_past_the_first_window_links(pipe, length):
    row = make_row("Animal", "Jaguar", (f"{FILLER} " * (length // 16)).ljust(length))
    for results in pipe([row, row["text"]]):
        assert [{key: r[key] for key in ("start", "end", "entity")} for r in results] == row["mentions"]


def test_given_mentions_get_one_result_each_in_their_order(pipe):
    text = f"Puma Zebra {FILLER} " * 1000
    offsets = [(len(text) - 27, len(text) - 23), (5, 10), (0, 4), (0, 4), (1, 3), (4, 5), (0, len(text))]
    results = pipe({"text": text, "mentions": [{"start": start, "end": end} for start, end in offsets]})
    assert [(r["start"], r["end"], r["text"]) for r in results] == [(a, b, text[a:b]) for a, b in offsets]
    assert [r["entity"] is not None for r in results] == [True, False, True, True, False, False, False]
    assert (results[1]["score"], results[1]["types"]) == (0.0, [])


def test_a_result_depends_neither_on_its_batch_nor_on_the_other_mentions(pipe):
    rows = make_rows(6, seed=5)
    assert pipe(rows, batch_size=4) == [approx(pipe(row)) for row in rows]
    text = " ".join(row["text"] for row in rows)
    together = pipe(text)
    assert len(together) == 6
    assert together == approx([pipe({"text": text, "mentions": [result]})[0] for result in together])


def test_a_document_is_read_once_however_many_mentions_it_has(pipe):
    text, read = "Puma " * 500, []
    hook = pipe.model.type_head.register_forward_hook(lambda _, inputs, __: read.append(inputs[0].shape[:2].numel()))
    pipe({"text": text, "mentions": [{"start": start, "end": start + 4} for start in range(0, len(text), 5)]})
    hook.remove()
    assert 500 < sum(read) < 800


def test_plain_text_gives_whole_words_and_the_longest_anchor(pipe):
    text = "the Pumas of NEW  puma\nCity 在北京"
    assert [r["text"] for r in pipe(text, mention_threshold=0)] == ["the", "NEW  puma\nCity", "北京"]
    assert [r["text"] for r in pipe("the hungry jaguar hunts in the jungle")] == ["jaguar"]


def test_own_candidates_replace_the_knowledge_bases(pipe):
    row = make_row("Animal", "Jaguar")

    def entity(counts):
        candidates = [{"entity": name, "count": count} for name, count in counts.items()]
        return pipe({**row, "mentions": [{**row["mentions"][0], "candidates": candidates}]})[0]["entity"]

    assert entity({}) is None
    assert entity({"Lynx (Animal)": 0, "Lynx (Car)": 0}) == "Lynx (Animal)"
    assert entity({"Lynx (Animal)": 1, "Untyped": 50}) == "Untyped"
    assert entity({"Lynx (Car)": 50, "Untyped": 1}) == "Lynx (Car)"


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["Puma", " ", "\r\n", "\ufeff", "İ", "😀", "\ud800", "e\u0301", "\0", "."])), st.data())
def test_offsets_are_the_callers_in_any_text(pipe, parts, data):
    text = "".join(parts)
    assert all(text[r["start"] : r["end"]] == r["text"] == "Puma" for r in pipe(text, mention_threshold=0))
    if text:
        start = data.draw(st.integers(0, len(text) - 1))
        [result] = pipe({"text": text, "mentions": [{"start": start, "end": len(text)}]})
        assert result["text"] == text[start:] and 0 <= result["score"] <= 1


def test_nothing_in_gives_nothing_out(pipe):
    assert pipe([]) == pipe("") == pipe({"text": "Puma", "mentions": []}) == []


@pytest.mark.parametrize(
    ("mention", "message"),
    [
        ({"start": 2, "end": 9}, "row 2: mention 2 is at 2-9"),
        ({"start": -1, "end": 2}, "mention 2 is at -1-2"),
        ({"start": 2, "end": 2}, "mention 2 is at 2-2"),
        ({"start": "0", "end": 2}, "mention 2 needs"),
        ({"start": 0, "end": 2, "candidates": [{"entity": "A", "count": -1}]}, 'mention 2 needs "candidates"'),
    ],
)
def test_a_bad_mention_is_an_error_that_names_it(pipe, mention, message):
    with pytest.raises(ValueError, match=message):
        pipe(["Puma", {"text": "Puma", "mentions": [{"start": 0, "end": 4}, mention]}])


def test_a_knowledge_base_with_none_of_the_types_is_refused(pipe, tmp_path):
    write_knowledge_base(tmp_path / "other.kb", anchors=[("a", "A", 1)], edges=[("A", "instance_of", "Letter")])
    with pytest.raises(ValueError, match=r"names 'Animal', 'Car'.*other\.kb lacks"):
        with_kb(pipe, tmp_path / "other.kb")


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_padding_changes_no_logit(classifier, tmp_path):
    model, processor = make_parts(classifier, tmp_path)
    short, long = make_row("Car", "Puma"), make_row("Car", "Lynx", f"{FILLER} " * 5)
    torch.testing.assert_close(model(**processor([short, long])).logits[:1], model(**processor(short)).logits)


def test_invisible_marks_neither_hide_a_mention_nor_widen_it(pipe):
    results = pipe("\ufeffJag\xaduar\u200b \u200ePuma", mention_threshold=0)
    assert [result["text"] for result in results] == ["Jag\xaduar", "Puma"]


def test_a_special_token_in_the_text_stays_text(tmp_path):
    processor = make_parts("encoder", tmp_path)[1]
    [ids] = processor(make_row("Car", "Puma", "[SEP] [PAD] "))["input_ids"].tolist()
    assert (ids.count(processor.tokenizer.sep_token_id), ids.count(processor.tokenizer.pad_token_id)) == (1, 0)


def test_a_data_frame_is_not_taken_for_its_column_names(pipe):
    frame = pandas.DataFrame(make_rows(3))
    with pytest.raises(ValueError, match="to_dict"):
        pipe(frame)
    assert len(pipe(frame["text"])) == len(pipe(frame.to_dict("records"))) == 3


def test_a_data_set_and_its_batches_give_the_results_of_its_rows(pipe):
    rows = make_rows(5)
    data, expected = datasets.Dataset.from_list(rows), pipe(rows)
    assert pipe(data) == pipe(data[:]) == [*pipe(data.to_iterable_dataset())] == expected
    links = data.map(lambda batch: {"links": pipe(batch)}, batched=True, batch_size=2, new_fingerprint="linked")
    assert [*links["links"]] == expected
    of_texts = pipe(KeyDataset(data, "text"))
    assert len(of_texts) == 5 and [*of_texts] == pipe(data["text"]) == pipe({"text": [*data["text"]]})
    with pytest.raises(ValueError, match="for each text"):
        pipe({**data[:], "mentions": [[]]})


def test_a_generator_is_read_one_batch_at_a_time(pipe):
    rows = make_rows(4)
    unread = iter([*rows, 7])
    results = pipe((row for row in unread), batch_size=2)
    assert [next(results), next(results)] == pipe(rows[:2], batch_size=2)
    assert next(unread) == rows[2]
    with pytest.raises(ValueError, match="row 4: Give a text"):
        next(results)


@pytest.mark.parametrize("kind", ["albert", "distilbert", "squeezebert", "xlm-roberta"])
def test_other_encoders_read_the_context_and_not_the_padding(kind, tmp_path):
    processor = make_parts("encoder", tmp_path)[1]
    size = dict.fromkeys(("hidden_size", "embedding_size", "intermediate_size"), 16)
    config = AutoConfig.for_model(kind, vocab_size=60, num_hidden_layers=1, num_attention_heads=2, **size)
    AutoModel.from_config(config).save_pretrained(tmp_path / kind)
    model, row = DeepTypeModel.from_parts(SYSTEM, str(tmp_path / kind)), make_row("Car", "Puma")
    alone, padded = (model(**processor(rows)).logits[0] for rows in (row, [row, make_row("Car", "Lynx", FILLER)]))
    torch.testing.assert_close(alone, padded)
    assert not torch.equal(alone, model(**processor(make_row("Animal", "Puma"))).logits[0])
