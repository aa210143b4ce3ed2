import logging
import shutil

import pytest
import torch
from transformers import BertModel

import hf_kgd
from hf_kgd.assistant.indexing.fragments import fragments
from hf_kgd.assistant.indexing.vectors import Vectors
from hf_kgd.assistant.loading import load_models
from hf_kgd.assistant.replying.reply import ASK_IN_ENGLISH
from hf_kgd.assistant.understanding.query import MAX_QUESTION_WORDS
from hf_kgd.data import hub_downloads
from hf_kgd.documents.languages import identify
from hf_kgd.presets import backbones
from hf_kgd.presets.manifests import read_manifest

ENGLISH = "The red fox sleeps under the old mill. The owl is tall."
FRENCH = "Le musée ouvre à dix heures. Le billet coûte huit euros."
CHINESE = "图书馆每天上午九点开门。借期为三十天。猫不可以进来。"
FRENCH_QUESTION = "Où est-ce que le renard dort pendant la nuit ?"


@pytest.fixture(scope="module")
def parts(skt_parts, tmp_path_factory):
    """Tiny stand-ins by Hub id. The multilingual encoder differs from the English one."""
    encoder = shutil.copytree(skt_parts["encoder"], tmp_path_factory.mktemp("multilingual") / "encoder")
    torch.manual_seed(1)
    BertModel(BertModel.config_class.from_pretrained(encoder)).save_pretrained(encoder)
    multilingual = {name: skt_parts[role] for role, name in backbones.MULTILINGUAL_PARTS.items()}
    multilingual[backbones.MULTILINGUAL_PARTS["encoder"]] = encoder
    return multilingual | {name: skt_parts[role] for role, name in read_manifest("dialogue")["parts"].items()}


@pytest.fixture
def downloads(parts, tmp_path, monkeypatch, caplog):
    """Lists the multilingual models that are downloaded."""
    downloaded = []

    def snapshot_download(name, revision, **_):
        assert len(revision) == 40
        downloaded.extend({name} & {*backbones.MULTILINGUAL_PARTS.values()})
        return parts[name]

    monkeypatch.setenv("HF_KGD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(hub_downloads, "snapshot_download", snapshot_download)
    monkeypatch.setattr(logging.getLogger("hf_kgd"), "propagate", True)
    return downloaded


@pytest.fixture
def start(downloads, tmp_path):
    models, folder = load_models(reader=None), tmp_path / "notes"
    folder.mkdir()

    def start(options=None, **texts):
        for name, text in texts.items():
            (folder / f"{name}.txt").write_text(text, encoding="utf-8")
        return hf_kgd.Assistant(folder, **models | {"min_confidence": 0} | (options or {}))

    return start


@pytest.mark.parametrize(
    ("asked", "written"),
    [
        ("musee", "Les Musées"),
        ("Urlaub", "Urlaubstage"),
        ("猫", "我的猫很小"),
        ("开门", "九点开门"),
        ("ﾁｹｯﾄ", "チケットを買う"),
        ("집", "집에서"),
        ("ตลาด", "ไปตลาดน้ำ"),
        ("مكتبة", "والمَكْتَبَة"),
        ("١٥٠", "150"),
        ("שלום", "וְשָׁלוֹם"),
        ("किताब", "किताबें"),
    ],
)
def test_a_word_matches_inflected_unspaced_and_pointed(asked, written):
    assert {*fragments(asked)} & {*fragments(written)}
    assert not {*fragments(asked)} & {*fragments("autre 别的 آخر किला")}


def test_a_file_in_another_language_starts_one_download_and_says_so(start, downloads, tmp_path, caplog):
    assistant = start(a=ENGLISH)
    before = assistant.fork().reply("Where does the red fox sleep?")
    assert not downloads

    (tmp_path / "notes/b.txt").write_text(FRENCH, encoding="utf-8")
    assert {own["text"] for own in assistant.search("billet")} == {ENGLISH, FRENCH}
    start(c=CHINESE)
    assert downloads == [*backbones.MULTILINGUAL_PARTS.values()] and caplog.text.count("Downloading") == 1

    for name in "bc":
        (tmp_path / f"notes/{name}.txt").unlink()
    assert assistant.reply("Where does the red fox sleep?") == before


def test_english_passages_meet_the_multilingual_encoder_only_for_a_question_in_another_language(start, monkeypatch):
    embedded, embed = [], Vectors._embed

    def counted(self, entries):
        embedded.extend(entry.passage.text for entry in entries)
        return embed(self, entries)

    monkeypatch.setattr(Vectors, "_embed", counted)
    start(a=ENGLISH, b=FRENCH).reply("How much is a ticket?")
    assert sorted(embedded) == [FRENCH, ENGLISH]
    for _ in range(2):  # The second start finds the vectors stored.
        assert len(start().reply(FRENCH_QUESTION)["passages"]) == 2
        assert embedded[2:] == [ENGLISH]


def test_a_question_alone_starts_no_download_unless_it_may(start, downloads):
    assistant = start({"min_confidence": 1}, a=ENGLISH)
    assert ASK_IN_ENGLISH in assistant.reply(FRENCH_QUESTION)["response"]
    assert ASK_IN_ENGLISH not in assistant.reply("What is Москва?")["response"] and not downloads
    start({"multilingual": True}).reply(FRENCH_QUESTION)
    assert downloads and ASK_IN_ENGLISH not in assistant.reply(FRENCH_QUESTION)["response"]


def test_a_short_questions_language_is_guessed_only_where_others_are_expected(start, downloads):
    question = "Qui a fondé la boulangerie ?"
    assert identify(question) is None
    assert ASK_IN_ENGLISH not in start({"min_confidence": 1}, a=ENGLISH).reply(question)["response"]
    assistant = start({"multilingual": True})
    for line in "opning hours", "Where does the red fox sleep?":
        assistant.reply(line)
    assert not downloads
    assistant.reply(question)
    assert downloads


def test_without_the_multilingual_models_the_terms_still_find_the_file(start, downloads, pipe):
    for options in {"multilingual": False}, {"model": pipe}:
        reply = start(options, **dict(zip("abc", CHINESE.replace("。", "。 ").split(), strict=True))).reply(
            "借期多少天？"
        )
        assert [own["text"] for own in reply["sources"]] == ["借期为三十天。"] and not downloads


def test_a_failed_download_is_a_warning_unless_the_models_were_asked_for(start, monkeypatch, caplog):
    def refuse(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(hub_downloads, "snapshot_download", refuse)
    assistant = start(a=FRENCH)
    assert all(assistant.reply("Combien coûte le billet ?")["sources"] for _ in range(2))
    assert caplog.text.count("could not be downloaded") == 1
    with pytest.raises(hf_kgd.InputError, match="could not be downloaded"):
        start({"multilingual": True})


def test_the_english_reader_gives_no_answer_in_another_language(start, gnr_parts, monkeypatch):
    from tiny_gnr import make_pipeline

    monkeypatch.setattr("hf_kgd.assistant.ranking.search.ANSWER_THRESHOLD", 0)
    reader = {"reader": make_pipeline("transformer", gnr_parts)}
    reply = start(reader, a=FRENCH).reply("How much is a ticket?")
    assert reply["sources"] and reply["answer"] is None


def test_thanks_in_the_documents_language_is_small_talk(start):
    assert start(a=ENGLISH).reply("Merci")["status"] != "chat"
    assert start(b=FRENCH).reply("Merci beaucoup !")["status"] == "chat"


def test_a_long_question_without_spaces_is_shortened_with_a_warning(start, caplog):
    start(a=CHINESE).reply("图书" * 2 * MAX_QUESTION_WORDS)
    assert "The question is long" in caplog.text
