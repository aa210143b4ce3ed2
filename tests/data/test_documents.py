import pytest
from hypothesis import given
from hypothesis import strategies as st

from hf_kgd import InputError
from hf_kgd.data import documents
from hf_kgd.data.documents import read_documents
from hf_kgd.data.sentences import MAX_SENTENCE_LENGTH, split_sentences

PIECES = [
    "Dr. Voss",
    "lamp",
    ". ",
    "! ",
    "\r\n",
    "\n\n",
    " ",
    "灯塔。",
    "🐧",
    "e\u0301",
    "# ",
    "- ",
    "*",
    "\u2028",
    "x" * 700,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()


@given(TEXTS, st.booleans())
def test_sentences_are_ordered_trimmed_and_bounded(text, markdown):
    end = 0
    for sentence in split_sentences(text, markdown):
        assert end <= sentence.start < sentence.end <= min(len(text), sentence.start + MAX_SENTENCE_LENGTH)
        assert text[sentence.start : sentence.end] == text[sentence.start : sentence.end].strip()
        end = sentence.end


@given(TEXTS)
def test_no_letter_of_a_plain_text_is_lost(text):
    sentences = split_sentences(f"1 {text}".replace("\n\n", "\n\n1 "))  # A digit keeps a line from being a heading.
    kept = "".join(sentence.plain for sentence in sentences)
    assert [c for c in kept if c.isalpha()] == [c for c in text if c.isalpha()]


def shown(text, markdown):
    return [(" > ".join(s.headings), text[s.start : s.end]) for s in split_sentences(text, markdown)]


def test_markdown_structure():
    text = (
        "---\ntitle: x\n---\nOpening\n=======\n- one item\n- see [the map](http://a.b/c.d). Then go.\n\n> Quoted.\n\n"
        "## Prices ##\n| who | cost |\n|---|---|\n| adult | 18 |\n\n```sh\nmake a. Make b\n```\n"
    )
    assert shown(text, True) == [
        ("Opening", "one item"),
        ("Opening", "see [the map](http://a.b/c.d)."),
        ("Opening", "Then go."),
        ("Opening", "Quoted."),
        ("Opening > Prices", "| who | cost |"),
        ("Opening > Prices", "| adult | 18 |"),
        ("Opening > Prices", "make a. Make b"),
    ]
    assert split_sentences(text, True)[1].plain == "see the map."


def test_wrapped_lines_join_and_short_lines_stand_alone():
    wrapped = "The tower on the northern reef was designed by the engineer\nAda Voss."
    assert shown(f"The Tower\n\n{wrapped}\n\nDoor code: 1234\nWifi: gull", False) == [
        ("The Tower", wrapped),
        ("The Tower", "Door code: 1234"),
        ("The Tower", "Wifi: gull"),
    ]


@pytest.mark.parametrize(("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-8")])
def test_offsets_slice_the_file_however_it_was_saved(tmp_path, line_end, encoding):
    file = tmp_path / "NOTES.MD"
    file.write_bytes("# Café\n\n🐧 swim. Seals dive.\n\nGulls fly.\n".replace("\n", line_end).encode(encoding))
    text = file.read_bytes().decode()
    found = [(" > ".join(s.headings), text[s.start : s.end]) for s in read_documents([file])[0].sentences]
    assert found == [("Café", "🐧 swim."), ("Café", "Seals dive."), ("Café", "Gulls fly.")]


def test_a_folder_gives_each_file_once_and_reports_what_it_skips(tmp_path, monkeypatch):
    for name, text in {"b.txt": "B.", "sub/a.md": "A.", ".git/c.txt": "C.", "d.png": "D.", "e.txt": "\n"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    warnings = []
    monkeypatch.setattr(documents.logger, "warning", warnings.append)
    assert [document.text for document in read_documents([tmp_path, tmp_path / "b.txt"])] == ["B.", "A."]
    assert ["d.png" in warnings[0], "e.txt" in warnings[1]] == [True, True]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", None, "no such file"),
        ("a.txt", b" \n", "is empty"),
        ("a.txt", "Fine.\ncafé".encode("latin-1"), "line 2: this is not UTF-8"),
        ("a.txt", "Hello.".encode("utf-16-le"), "UTF-16"),
        ("a.png", b"PNG", "is not a "),
        ("a.txt", b"a" * 101, "the limit is"),
    ],
)
def test_bad_files_are_named(tmp_path, monkeypatch, name, content, message):
    monkeypatch.setattr(documents, "MAX_TOTAL_BYTES", 100)
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message) as error:
        read_documents([tmp_path / name])
    assert name in str(error.value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Meet at 10. Bring the key.\n---\nDone.", ["Meet at 10.", "Bring the key.", "Done."]),
        ("---\nNote: it is wet.\n\nTake boots.\n\n---\nGo.", ["Note: it is wet.", "Take boots.", "Go."]),
        ("".join(f"{'  ' * depth}- x\n" for depth in range(12)) + "\nEnd.", ["x"] * 12 + ["End."]),
        ("- **Backups.** They run nightly.", ["Backups.", "They run nightly."]),
        ("Use List<String>.", ["Use List<String>."]),
        ("wifi: gull\ndoor code: 1234", ["wifi: gull", "door code: 1234"]),
    ],
)
def test_markdown_as_people_type_it_loses_nothing(text, expected):
    assert [sentence.plain for sentence in split_sentences(text, True)] == expected


def test_a_sentence_knows_all_its_headings():
    text = "# Tools\n## C#\n### Price\nFree.\n## Go\nAlso free."
    assert shown(text, True) == [("Tools > C# > Price", "Free."), ("Tools > Go", "Also free.")]
