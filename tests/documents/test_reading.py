import pytest
from hypothesis import given
from hypothesis import strategies as st
from tiny_documents import PICTURE, lines, pdf

from hf_kgd import InputError
from hf_kgd.documents import folders, reading
from hf_kgd.documents.folders import find_files, read_documents
from hf_kgd.documents.reading import read_document
from hf_kgd.documents.sentences import MAX_SENTENCE_LENGTH, split_sentences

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
    "`",
    "&amp;",
    "[a](b)",
    "<br>",
    "\\",
    "\n|-|-|\n",
    "a|b",
    "\u2028",
    "x" * 700,
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text()


@given(TEXTS, st.booleans())
def test_sentences_are_ordered_trimmed_and_bounded(text, markdown):
    end = 0
    for sentence in split_sentences(text, markdown):
        assert end <= sentence.start < sentence.end <= len(text)
        assert 0 < len(sentence.plain) <= MAX_SENTENCE_LENGTH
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
    monkeypatch.setattr(folders.logger, "warning", warnings.append)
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
    monkeypatch.setattr(folders, "MAX_TOTAL_BYTES", 100)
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


def test_hidden_folders_link_loops_and_lock_files_are_skipped(tmp_path):
    top = tmp_path / "top"
    for name in ["top/b/c.TXT", "top/.old/d.txt", "top/~$e.docx", "elsewhere/f.pdf", "outside.txt"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    for name, target in {"a": "b", "b/up": "..", "far": "../elsewhere", "out": "..", "x.txt": "x.txt"}.items():
        (top / name).symlink_to(target)
    assert find_files([top]) == [top / "b/c.TXT", top / "far/f.pdf"]


def test_each_bad_file_is_named_with_its_cause_and_the_rest_load(tmp_path, monkeypatch):
    monkeypatch.setattr("hf_kgd.documents.formats.pdf_ocr._PIXELS", 64)  # A blank page needs no sharp picture.
    files = {"a.pdf": pdf(PICTURE), "b.txt": b"\x89PNG\0", "c.txt": b"Caf\xe9.", "d.pdf": pdf(lines("Fine."))}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    warnings = []
    monkeypatch.setattr(folders.logger, "warning", warnings.append)
    assert [document.text for document in read_documents([tmp_path])] == ["Fine."]
    causes = {"a.pdf": "scanned", "b.txt": "binary", "c.txt": "--encoding"}
    for warning, (name, cause) in zip(warnings, causes.items(), strict=True):
        assert name in warning and cause in warning
    assert [document.text for document in read_documents([tmp_path], "cp1252")] == ["Café.", "Fine."]
    with pytest.raises(InputError, match="latin-99 is not an encoding"):
        read_documents([tmp_path], "latin-99")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "a.html").open("wb") as file:
        file.truncate(60_000_000)
    with pytest.raises(InputError, match="holds 60 MB, and the limit is 50 MB"):
        read_document(tmp_path / "a.html")


def test_a_file_with_no_extension_is_a_document_if_it_is_text(tmp_path):
    files = {"README": b"Read me.", "tool": b"\x7fELF\0", "run": b"#!/bin/sh", "a.PPTX": b"", "a.py": b"pass"}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    assert [name for name in files if reading.is_document(tmp_path / name)] == ["README", "a.PPTX"]


@pytest.mark.parametrize(
    ("name", "content", "is_read"),
    [
        ("credentials", b"hunter", False),
        ("api_key", b"hunter", False),
        ("env", b"USER=ada\nPASS=hunter\n", False),
        ("remote", b"https://ada:hunter2@example.org", False),
        ("login", b"id = AKIAIOSFODNN7EXAMPLE\n", False),
        ("server", b"Bag Attributes\n-----BEGIN PRIVATE KEY-----\n", False),
        ("blob", b"\x1f\x8b\x08", False),
        ("INSTALL", b"Set PORT=8000, and run make.", True),
        ("LINKS", b"See https://example.org/2024/report", True),
        ("KEYNOTE", "日本語の文書です。2024年".encode(), True),
    ],
)
def test_secrets_and_binaries_with_no_extension_are_no_documents(tmp_path, name, content, is_read):
    (tmp_path / name).write_bytes(content)
    assert reading.is_document(tmp_path / name) == is_read
