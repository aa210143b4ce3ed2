import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd.documents.formats.pdf_direction import Glyph, in_reading_order
from hf_kgd.documents.languages import identify
from hf_kgd.documents.passages import split_passages
from hf_kgd.documents.reading import Document
from hf_kgd.documents.sentences import MAX_SENTENCE_LENGTH, split_sentences

ENGLISH = "The mill stands on the hill above the village, and it is open to visitors on every day of the week."
FRENCH = "Le moulin se trouve sur la colline au-dessus du village, et il est ouvert aux visiteurs tous les jours."


def languages(text):
    return [sentence.language for sentence in split_sentences(text, markdown=True)]


@pytest.mark.parametrize(
    "text",
    [
        "Crate 12.",
        "Café opens daily",
        "- José García\n- María de la Cruz\n- Juan Pérez",
        "# Staff\n\nThe office is closed on Fridays.\n\n- Иван Петров\n- Анна-Мария Орлова\n- Νίκος Παππάς",
        "Size: 5 µm\n\n𝑓(𝑥) = 𝑎𝑥 + 𝑏𝑦 + 𝑐𝑧",
        "𝐖𝐞𝐥𝐜𝐨𝐦𝐞 𝐭𝐨 𝐭𝐡𝐞 𝐭𝐞𝐚𝐦\n\nLunch at noon.",
        "The oven\x00 is\x07 cleaned\x1b[0m on\x85 Fridays\x7f \ufdd0\ufffe.",
        "| Name | City |\n|-|-|\n| Wojciech Szczęsny | Łódź |\n| Grzegorz Kowalczyk | Szczecin |",
        "| id | name |\n|-|-|\n| 1 | 王伟 |\n| 2 | Иван Петров |",
        '# Setup\n\n```json\n{"greeting": "Bonjour tout le monde, et bienvenue dans notre boutique en ligne"}\n```',
        "pip install numpy pandas scipy\n\nsudo apt-get install libfoo-dev\n\nhttps://example.fr/le/petit/moulin",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor incididunt ut labore.",
        "\n\n".join([ENGLISH] * 8 + [f"> {FRENCH}"]),
    ],
)
def test_names_code_tables_and_a_quotation_leave_a_document_english(text):
    assert {*languages(text)} == {"en"}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Le musée ouvre à dix heures.", "fr"),
        ("| Artikel | Preis | Farbe |\n|-|-|-|\n| Lampe | 55 | Rot |\n| Stuhl | 40 | Blau |", "de"),
        (f"| Name | Description |\n|-|-|\n| Mill | {FRENCH} |", "fr"),
        ("# 安装\n\n请先用 pip 安装这个软件包。\n\n```\npip install mill\n```", "zh"),
        ("Иван Петров живёт в Нижнем Новгороде.", "ru"),
        ("הטחנה נבנתה על ראש הגבעה.", "he"),
    ],
)
def test_a_short_document_shows_its_language(text, language):
    assert {*languages(text)} == {language}


def test_a_bilingual_document_has_passages_in_each_language():
    text = f"# Mill\n\n{ENGLISH}\n\n- Free\n\n# Moulin\n\n{FRENCH}\n\n- Gratuit\n\n# Both\n\n{ENGLISH}\n\n{FRENCH}"
    assert languages(text) == ["en", "en", "fr", "fr", "en", "fr"]
    assert [own.is_english for own in split_passages(Document.from_text("a.md", text))] == [True, False, True, False]


@given(st.text(st.characters(exclude_categories=())))
def test_any_text_can_be_identified(text):
    assert (identify(text) or "und").isalpha()


def test_no_character_makes_the_library_raise():
    for start in range(0, sys.maxunicode, 4096):
        assert identify(FRENCH * 100 + "".join(map(chr, range(start, start + 4096)))) != "en"


@pytest.mark.parametrize(
    "sentences",
    [
        "Am 3. Oktober ist z. B. geschlossen. |Die Mühle stammt aus dem 19. Jahrhundert. |Sie ist sehr alt.",
        "Мельницу построил А. С. Волков, т. е. мой дед. |Она стоит на холме.",
        "他说：“你好。”|门票3.5元！|真的吗？|我们用Python。",
        "「こんにちは。」と言いました。|水車は丘の上にあります。",
        "متى بنيت الطاحونة؟ |بناها د. أحمد، وهي قديمة.",
        "यह चक्की पुरानी है। |डॉ. राम ने इसे बनाया।",
        "พิพิธภัณฑ์เปิดเวลา 10 โมงเช้าทุกวัน |สร้างเมื่อ พ.ศ. 2450 โดยนายสมชาย ใจดี",
    ],
)
def test_sentences_end_where_their_language_ends_them(sentences):
    found = split_sentences(sentences.replace("|", ""))
    assert [own.plain for own in found] == [own.strip() for own in sentences.split("|")]


def test_wrapped_chinese_joins_without_a_space_under_its_heading():
    text = "借书须知\n\n每位读者一次最多可以借十本书。借期为三十天，可以续借一次。逾期每本每天罚\n款两角。"
    *_, last = split_sentences(text)
    assert (last.headings, last.plain) == (("借书须知",), "逾期每本每天罚款两角。")
    assert text[last.start : last.end] == "逾期每本每天罚\n款两角。"


def test_a_long_sentence_without_spaces_is_cut_after_a_clause():
    found = split_sentences("磨坊建在村子上面的小山顶上，" * 100)
    assert len(found) > 1 and all(own.plain[-1] == "，" and len(own.plain) <= MAX_SENTENCE_LENGTH for own in found)


@given(st.randoms(use_true_random=False))
def test_a_right_to_left_line_is_read_by_its_letters_places_in_any_order(random):
    from_left, words = " ".join([".2004", "Visa", "Card", "(שקלים)"[::-1], "35-" + "ב", "עולה"[::-1]]), [[]]
    for place, letter in enumerate(from_left):
        if letter == " ":
            words.append([])
        else:
            words[-1].insert(random.randint(0, len(words[-1])), Glyph(letter, 5 * place, 5 * place + 5))
    random.shuffle(words)
    ordered = [word for _, word in in_reading_order(words, size=10)]
    assert [word.text for word in ordered] == ["עולה", "ב-35", "(שקלים)", "Visa", "Card", "2004."]
    assert [word.left for word in ordered] == sorted(word.left for word in ordered)
