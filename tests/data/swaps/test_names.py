import re

import pytest
from tiny_ner import PEOPLE, name_givers, row

from hf_kgd import InputError, TypeSwaps
from hf_kgd.data.swaps import kb
from hf_kgd.data.swaps.name_kinds import swappable_names
from hf_kgd.data.swaps.names import PERSON, Mention
from hf_kgd.knowledge.adding import add_entities
from hf_kgd.knowledge.writing import write_knowledge_base


@pytest.fixture
def swaps_of(ner_model):
    def draw(question, context, *answers, count=1, **options):
        rows = [row(question, context, *answers), *name_givers()]
        swapped = TypeSwaps(rows, ner_model=ner_model, **options).draw(count)
        assert len(swapped) == count
        return swapped

    return draw


def test_short_forms_follow_and_a_woman_stays_a_woman(swaps_of):
    text = "{0} {1} wrote notes. She signed them as {0}, but they are {1}'s."
    answers = "Ada Lovelace", "Lovelace"
    swapped = swaps_of("Who was lovelace?", text.format("Ada", "Lovelace"), *answers, count=2)
    assert {new["answers"]["text"][0] for new in swapped} == {"Mary Somerville", "Grace Hopper"}
    for new in swapped:
        first, last = new["answers"]["text"][0].split()
        assert (new["context"], new["question"]) == (text.format(first, last), f"Who was {last}?")
        assert new["answers"]["text"][1] == last
        assert {"type": "person", "old": "Ada", "new": first} in new["swaps"]


def test_a_name_typed_without_its_accent_follows(swaps_of):
    [new] = swaps_of("What did Godel do?", "Kurt G\xf6del smiled.", "smiled")
    assert new["question"] == f"What did {new['context'].split()[1]} do?"


def test_two_entities_never_become_one(swaps_of):
    for new in swaps_of(
        "Whom did Turing meet?", "Alan Turing met Ada Lovelace and Grace Hopper.", "Ada Lovelace", count=6
    ):
        people = re.fullmatch(r"(.*) met (.*) and (Grace Hopper)\.", new["context"]).groups()
        assert len({*people, "Alan Turing", "Ada Lovelace"} & set(PEOPLE)) == 5


@pytest.mark.parametrize(
    ("name", "others"),
    [("France", {"Peru", "Norway"}), ("Oslo", {"London", "Lima", "Turin"}), ("Yale University", {"Keio University"})],
)
def test_a_name_is_swapped_within_its_kind(swaps_of, name, others):
    swapped = swaps_of("Where?", f"It was in {name}.", name, count=len(others))
    assert {new["answers"]["text"][0] for new in swapped} == others


def test_a_pronoun_in_the_question_decides_the_gender(swaps_of):
    swapped = swaps_of("What did she write?", "Notes were written by Ada Lovelace.", "by Ada Lovelace", count=2)
    assert {new["answers"]["text"][0] for new in swapped} == {"by Mary Somerville", "by Grace Hopper"}
    with pytest.raises(InputError, match="gave only 2"):
        swaps_of("What did she write?", "Notes were written by Ada Lovelace.", "by Ada Lovelace", count=3)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("God", PERSON),
        ("Cyrus the Great", PERSON),
        ("New Zealand Company", "organisation"),
        ("Heart and Rush", "organisation"),
    ],
)
def test_what_is_no_single_replaceable_name_is_dropped(text, kind):
    assert swappable_names(f"of {text}.", [Mention(3, 3 + len(text), kind, kind == PERSON)]) == []


def test_an_institutions_short_form_follows(swaps_of):
    [new] = swaps_of("Who left Yale?", "I left Yale University.", "I")
    assert (new["question"], new["context"]) == ("Who left Keio?", "I left Keio University.")


@pytest.mark.parametrize(
    ("question", "context", "answer"),
    [
        ("Where do the French live?", "They live in France.", "France"),
        ("Where?", "A Londoner lives in London.", "London"),
        ("Where?", "The London Gazette is printed in London.", "in London"),
        ("What is Babage's first name?", "It was Charles Babbage.", "Charles"),
        ("Who?", "Grace Hopper said grace.", "Grace Hopper"),
        ("Where is YU?", "It is at Yale University.", "Yale University"),
    ],
)
def test_a_name_with_a_mention_that_would_be_missed_is_left_alone(swaps_of, question, context, answer):
    with pytest.raises(InputError, match="gave only 0"):
        swaps_of(question, context, answer)


def test_swap_all_also_swaps_what_is_not_asked_about(swaps_of):
    for swap_all in False, True:
        [new] = swaps_of("Who moved?", "Alan Turing moved to Oslo.", "Alan Turing", swap_all=swap_all)
        assert ("Oslo" not in new["context"]) == swap_all


def test_a_name_beyond_the_models_window_is_found(swaps_of):
    [new] = swaps_of("Who?", "It rained and rained. " * 60 + "Then Alan Turing came.", "Alan Turing")
    assert new["answers"]["text"][0] in set(PEOPLE) - {"Alan Turing"}


def test_a_knowledge_base_finds_types_and_supplies_names(tmp_path):
    classes = {"Vela": "Ship", "Nimbus (ship)": "Ship", "Tarn": "Town", "Ida Voss": "Pilot", "Noor Aziz": "Pilot"}
    edges = [
        *((entity, "instance_of", root) for entity, root in classes.items()),
        ("Pilot", "subclass_of", "dbo:Person"),
    ]
    write_knowledge_base(tmp_path / "a.kb", anchors=[(entity.lower(), entity, 3) for entity in classes], edges=edges)
    source = row("What did Voss sail?", "Captain Ida Voss sailed Vela to Tarn.", "Vela")
    [new] = TypeSwaps([source], kb=tmp_path / "a.kb", ner_model="never/loaded").draw(1)
    assert (new["question"], new["context"]) == ("What did Aziz sail?", "Captain Noor Aziz sailed Nimbus to Tarn.")
    assert {swap["type"] for swap in new["swaps"]} == {"Pilot", "Ship"}
    with pytest.raises(InputError, match="gave only 0"):
        TypeSwaps([row("What?", "We flew the Ida Voss.", "Ida Voss")], kb=tmp_path / "a.kb").draw(1)


@pytest.mark.parametrize(
    ("context", "name", "can_be_swapped"),
    [
        ("It was won by Tarn.", "Tarn", True),
        ("It was won by Tarn, in Peru.", "Tarn", False),  # The other town may be anywhere.
        ("It was won by Vale.", "Vale", False),  # It only links to the people.
        ("It was won by Acme.", "Acme", False),  # There are companies of every trade.
    ],
)
def test_a_class_must_say_what_fits_the_sentence(context, name, can_be_swapped, tmp_path, monkeypatch):
    monkeypatch.setattr(kb, "_MANY", 2)
    monkeypatch.setattr(kb, "_ENCYCLOPAEDIA", 1)
    classes = {
        "Tarn": "Town",
        "Orm": "Town",
        "Valefolk": "Clan",
        "Ormfolk": "Clan",
        "Acme": "Company",
        "Zed": "Company",
    }
    anchors = [*((entity, entity, 3) for entity in classes), ("Vale", "Valefolk", 3)]
    write_knowledge_base(
        tmp_path / "a.kb", anchors, [(entity, "instance_of", root) for entity, root in classes.items()]
    )
    swaps = TypeSwaps([row("Who won?", context, name)], kb=tmp_path / "a.kb")
    if can_be_swapped:
        assert swaps.draw(1)[0]["answers"]["text"] == ["Orm"]
    else:
        with pytest.raises(InputError, match="gave only 0"):
            swaps.draw(1)


@pytest.mark.parametrize("is_added", [False, True])
def test_a_users_own_places_and_organisations_swap_within_their_class(is_added, tmp_path, monkeypatch):
    classes = {
        "dbo:City": ["Oslo", "Tarn", "Orm"],
        "dbo:Country": ["Peru", "Vale"],
        "dbo:Company": ["Acme", "Zed Bank"],
    }
    entities, path = [(name, root) for root, names in classes.items() for name in names], tmp_path / "a.kb"
    monkeypatch.setattr(kb, "_MANY", 2)
    if is_added:
        monkeypatch.setattr(kb, "_ENCYCLOPAEDIA", 1)
        (tmp_path / "a.csv").write_text("entity,aliases,types\n" + "".join(f"{n},,{root}\n" for n, root in entities))
        add_entities(path, tmp_path / "a.csv")
    else:
        write_knowledge_base(path, [(n, n, 3) for n, _ in entities], [(n, "instance_of", root) for n, root in entities])

    def swapped(context, name):
        return TypeSwaps([row("Which?", context, name)], kb=path).draw(1)[0]["answers"]["text"][0]

    assert swapped("They moved from Oslo to Tarn.", "Oslo") == "Orm"
    assert swapped("They sell to Acme in Peru.", "Peru") == "Vale"
    assert swapped("They sell to Acme in Peru.", "Acme") == "Zed Bank"
    assert swapped("They work at Zed Bank in Oslo.", "Zed Bank") == "Acme"
    with pytest.raises(InputError, match="gave only 0"):
        swapped("It is in Tarn, Peru.", "Tarn")


def test_a_knowledge_base_supplies_its_most_linked_names(tmp_path, monkeypatch):
    monkeypatch.setattr(kb, "MAX_INSTANCES", 2)
    links = {"Argo": 1, "Beagle": 2, "Vela": 9, "Zephyr": 5}
    anchors = [(ship, ship, count) for ship, count in links.items()]
    write_knowledge_base(tmp_path / "a.kb", anchors, [(ship, "instance_of", "Ship") for ship in links])
    assert [name.text for name in kb.KnowledgeBaseFinder(tmp_path / "a.kb").more_names(["Ship"])] == ["Vela", "Zephyr"]


def test_a_model_that_labels_no_tokens_is_refused(gnr_parts):
    with pytest.raises(InputError, match="is not a NER model"):
        TypeSwaps(name_givers(), ner_model=gnr_parts[1]).draw(1)


@pytest.mark.hub
def test_the_default_model_swaps_real_names():
    seasons = dict(zip(PEOPLE, ["spring", "winter"], strict=False))
    rows = [row("Who wrote it?", f"It was by {name} in {when}.", name, row_id=name) for name, when in seasons.items()]
    swapped = TypeSwaps(rows).draw(2)
    assert {(new["source_id"], *new["answers"]["text"]) for new in swapped} == {(*PEOPLE[:2],), (*PEOPLE[1::-1],)}
