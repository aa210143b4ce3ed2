import pytest
from tiny_documents import lines, pdf

import hf_kgd
from hf_kgd.assistant.indexing import sources

NOTE = "\ufeff# Barn\r\n\r\nThe *hen* is old.\r\n\r\n## Den\r\n\r\n- The fox is red.\r\n\r\n## Empty\r\n"


def test_a_document_is_given_by_the_path_that_replies_show(pipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_bytes(NOTE.encode())
    (tmp_path / "b.pdf").write_bytes(pdf(lines("A hen."), lines("An owl.")))
    assistant = hf_kgd.Assistant(".", model=pipe, reader=None, cache=False)
    expected = {name: hf_kgd.read_document(name) for name in ("a.md", "b.pdf")}
    monkeypatch.chdir(tmp_path.parent)
    with monkeypatch.context() as unreadable:  # A scan would take minutes to read again.
        unreadable.delattr(sources.Files, "read")
        assert {own["path"]: assistant.document(own["path"]) for own in assistant.search("hen")} == expected
    (tmp_path / "a.md").write_text("# New\n\nAn eel.")
    assert [heading.plain for heading in assistant.document("a.md").headings] == ["New"]


def test_a_text_in_memory_is_a_document_too(pipe):
    assert hf_kgd.Assistant.from_texts({"note": NOTE}, model=pipe, reader=None).document("note").text == NOTE


def test_any_other_path_is_refused_without_a_look_at_the_disk(about, tmp_path, monkeypatch):
    (tmp_path / "latin.txt").write_bytes(b"caf\xe9")
    (tmp_path / ".hidden.md").write_text("A secret.")
    assistant = about(NOTE)
    monkeypatch.delattr(sources.Files, "scan")
    monkeypatch.delattr(sources.Files, "read")
    for name in ("latin.txt", ".hidden.md", "", f"../{tmp_path.name}/a.md", "a.md\0", __file__):
        with pytest.raises(hf_kgd.InputError, match="not among the documents"):
            assistant.document(str(tmp_path / name))


def test_a_file_that_changes_at_that_moment_still_has_the_text_of_the_index(about, tmp_path, monkeypatch):
    assistant, before = about(NOTE), hf_kgd.read_document(tmp_path / "a.md")
    monkeypatch.setattr(assistant, "refresh", lambda: (tmp_path / "a.md").write_text("An eel."))
    document = assistant.document(before.path)
    assert document == before
