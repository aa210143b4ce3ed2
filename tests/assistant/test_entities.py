import pytest
from tiny_deeptype import declining, trained

from hf_kgd.assistant.understanding.thread import Thread
from hf_kgd.knowledge.writing import write_knowledge_base

CATS = "The hungry Jaguar hunts in the jungle. It is old.\n\nHe drives his Jaguar on the highway. It is new."


@pytest.fixture(scope="module")
def linker(tmp_path_factory):
    return trained("encoder", tmp_path_factory)


def test_entities_are_placed_in_the_line_and_the_document(about, linker):
    line = " Why  he drives his Jaguar on the highway?"
    reply = about(CATS, kb=linker.processor.knowledge_base.path, linker=linker).reply(line)
    texts = {None: line, reply["sources"][0]["path"]: CATS}
    found = [(texts[own["path"]][own["start"] : own["end"]], own["entity"]) for own in reply["entities"]]
    assert found == [("Jaguar", "Jaguar (Car)")] * 2


def test_sentences_about_a_namesake_are_ruled_out_only_beside_the_thing_meant(about, linker):
    def candidates(text):
        assistant = about(text, kb=linker.processor.knowledge_base.path, linker=linker)
        return " ".join(own["text"] for own in assistant.reply("a wild Jaguar hunts at night", True)["candidates"])

    assert "jungle" in candidates(CATS) and "highway" not in candidates(CATS) and "new" not in candidates(CATS)
    assert "highway" in candidates(CATS.partition("\n\n")[2])


def test_a_line_is_reworded_with_the_documents_alias(about, linker, tmp_path):
    own, kb = linker.processor.knowledge_base, tmp_path / ".own.kb"
    edges = [("Jaguar (Car)", "instance_of", "Car"), ("Car", "subclass_of", "Artefact")]
    write_knowledge_base(kb, anchors=[(name, "Jaguar (Car)", 5) for name in ("Jaguar", "Cobra", "Lynx")], edges=edges)
    entities, line = about(CATS, kb=kb, linker=linker)._entities, "she drives a new Cobra to work"
    assert entities.rewordings(line, entities.in_line(line, Thread())) == ["she drives a new Jaguar to work"]
    assert linker.processor.knowledge_base is own


def test_a_declined_name_is_neither_listed_nor_reworded(about, tmp_path, tmp_path_factory):
    linker, kb, line = declining(tmp_path_factory), tmp_path / ".cars.kb", "a wild Cobra hunts at night"
    edges = [("Jaguar (Car)", "instance_of", "Car"), ("Car", "subclass_of", "Artefact")]
    write_knowledge_base(kb, anchors=[(name, "Jaguar (Car)", 5) for name in ("Jaguar", "Cobra")], edges=edges)
    assistant = about(CATS, kb=kb, linker=linker)
    assert assistant._entities.in_line(line, Thread()) == []
    assert "jungle" in (reply := assistant.reply("the hungry Jaguar hunts in the jungle"))["response"]
    assert reply["entities"] == []
    always = type(linker)(model=linker.model, processor=linker.processor, device="cpu", decline=False)
    assert len(about(CATS, kb=kb, linker=always)._entities.in_line(line, Thread())) == 1
