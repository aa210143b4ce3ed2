import copy
import json

import pytest
import torch
from tiny_deeptype import declining, make_row, trained

from hf_kgd import DeepTypePipeline
from hf_kgd.cli import main
from hf_kgd.knowledge.adding import add_entities
from hf_kgd.knowledge.writing import write_knowledge_base
from hf_kgd.models.deeptype.declining import mention_features


@pytest.fixture(scope="module")
def pipe(tmp_path_factory):
    return declining(tmp_path_factory)


def among(row, *entities):
    candidates = [{"entity": entity, "count": 1} for entity in entities]
    return {**row, "mentions": [{**row["mentions"][0], "candidates": candidates}]}


def with_table(pipe, table, folder):
    (folder / "ours.kb").write_bytes(pipe.processor.knowledge_base.path.read_bytes())
    (folder / "ours.csv").write_text(table)
    add_entities(folder / "ours.kb", folder / "ours.csv")
    return DeepTypePipeline(model=pipe.model, processor=copy.copy(pipe.processor), device="cpu", kb=folder / "ours.kb")


def test_a_lone_candidate_of_another_type_is_declined(pipe):
    [right], [wrong] = pipe([among(make_row(kind, "Puma"), "Puma (Car)") for kind in ("Car", "Animal")])
    assert (right["entity"], wrong["entity"], wrong["types"]) == ("Puma (Car)", None, [])
    assert 0.5 < right["score"] <= 1 and 0.5 < wrong["score"] <= 1


def test_the_score_includes_none_of_these(pipe):
    pipe = copy.copy(pipe)
    pipe.model = copy.deepcopy(pipe.model)
    row, pipe.model.config.none_prior = among(make_row("Car", "Puma"), "Puma (Car)", "Puma (City)"), 0.9
    outputs = pipe.model(**pipe.processor(row))
    assert outputs.none_probs > 1e-4
    assert pipe(row)[0]["score"] == pytest.approx((outputs.log_probs[0].exp() * (1 - outputs.none_probs)).item())


def test_switched_off_it_gives_the_results_of_the_classifier_alone(pipe, tmp_path_factory):
    rows = [make_row("City", "Jaguar"), among(make_row("Animal", "Puma"), "Puma (Car)"), "we live in Lynx by the sea"]
    assert pipe(rows, decline=False) == trained("encoder", tmp_path_factory)(rows)
    with pytest.raises(ValueError, match="True or False"):
        pipe(rows, decline="no")


def test_what_has_no_types_is_never_declined(pipe):
    [untyped], [unknown] = pipe([among(make_row("Car", "Puma"), "The (word)"), among(make_row("Car", "Puma"))])
    assert [(r["entity"], r["score"]) for r in (untyped, unknown)] == [("The (word)", 1), (None, 0)]


def test_own_types_link_by_their_parent_or_their_examples(pipe, tmp_path):
    table = """entity,aliases,types,parent,examples
        Rex,sea|work,pet,,the hungry [Lynx] hunts in the jungle|a wild [Puma] hunts at night
        Van,sea,fleet,Car,"""
    own = with_table(pipe, table, tmp_path)
    rows = [make_row("Animal", "sea"), make_row("Car", "sea"), make_row("Car", "work")]
    found = [(result["entity"], result["types"][:1]) for [result] in own(rows)]
    assert found == [("Rex", ["pet"]), ("Van", ["fleet"]), (None, [])]


def test_a_users_name_is_judged_by_its_own_sentence(pipe, tmp_path):
    own = with_table(pipe, "entity,aliases,types\nVan,work,Car", tmp_path)
    alone, after_another = own([make_row("Animal", "work", before) for before in ("", "he drives his puma now. ")])
    assert after_another[0]["entity"] == alone[0]["entity"]
    assert after_another[0]["score"] == pytest.approx(alone[0]["score"], abs=1e-5)


def test_switched_off_it_reads_a_users_name_once(pipe, tmp_path):
    own, passes = with_table(pipe, "entity,aliases,types\nVan,work,Car", tmp_path), []
    with own.model.encoder.register_forward_hook(lambda *_: passes.append(decline)):
        for decline in True, False:
            own(make_row("Animal", "work", "he drives his puma now. "), decline=decline)
    assert passes == [True, True, False]


def test_a_users_type_without_a_label_is_named_once(pipe, tmp_path, monkeypatch):
    warnings = []
    monkeypatch.setattr("hf_kgd.models.deeptype.users_entities.logger.warning", warnings.append)
    edges = [(kind, "subclass_of", "Thing") for kind in ("Animal", "Car", "City", "Artefact", "Game")]
    write_knowledge_base(kb := tmp_path / "a.kb", anchors=[], edges=[*edges, ("Chess", "instance_of", "Game")])
    (tmp_path / "a.csv").write_text("entity,types,examples\nVan,Car,\nOdd,,\nGo,Game,we play Go\nRisk,Game,")
    add_entities(kb, tmp_path / "a.csv")
    own = DeepTypePipeline(model=pipe.model, processor=copy.copy(pipe.processor), device="cpu", kb=kb)
    own([make_row("Animal", name) for name in ("Van", "Odd", "Go")])
    own(make_row("Animal", "Risk"), decline=False)
    assert not warnings
    assert [result["score"] for [result] in own([make_row("Animal", "Risk")] * 2)] == [1, 1]
    assert len(warnings) == 1 and "no label for the type of 'Risk'" in warnings[0]


def test_a_model_without_the_head_says_that_it_cannot_read_examples(tmp_path, tmp_path_factory, monkeypatch):
    warnings = []
    monkeypatch.setattr("hf_kgd.models.deeptype.pipeline_deeptype.logger.warning", warnings.append)
    own = with_table(trained("encoder", tmp_path_factory), "entity,types,examples\nRex,pet,Rex hunts", tmp_path)
    assert own(make_row("Animal", "Rex"))[0]["entity"] == "Rex" and "example sentences" in warnings[0]


def test_the_features_equal_literal_means():
    states, mask = torch.randn(2, 5, 4, generator=torch.manual_seed(0)), torch.tensor([[1] * 5, [1, 1, 1, 1, 0]])
    context = (0.9 * states[1, 0] + 0.9 * states[1, 3]) / 1.8
    expected = torch.nn.functional.layer_norm(torch.stack([states[1, 1:3].mean(0), context]), [4]).flatten()
    torch.testing.assert_close(mention_features(states, mask, torch.tensor([[1, 1, 3], [0, 0, 1]]))[0], expected)


def test_the_commands_decline_unless_told_not_to(pipe, tmp_path, capsys):
    pipe.save_pretrained(model := str(tmp_path / "model"))
    rows = [among(make_row(kind, "Puma"), "Puma (Car)") for kind in ("Car", "Animal")]
    (file := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    for flags in [], ["--no-decline"]:
        assert main(["link", str(file), "--model", model, *flags]) == 0
        assert capsys.readouterr().out.count("-> none of these") == (not flags)
        assert main(["evaluate", model, str(file), "--json", *flags]) == 0
        declined = {key: value for key, value in json.loads(capsys.readouterr().out).items() if "declined" in key}
        assert declined == ({} if flags else {"declined_with_gold": 0, "declined_without_gold": 100})
