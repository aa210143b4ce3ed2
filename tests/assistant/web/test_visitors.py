from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from hf_kgd import InputError
from hf_kgd.assistant.web import visitors
from hf_kgd.assistant.web.visitors import Host


def more(visitor):
    """The one line for which even an untrained model must cite a sentence."""
    visitor.say("Tell me more.")
    [source] = visitor.transcript[-1].reply["sources"]
    return source["path"], source["text"]


def test_uploads_stand_in_for_the_hosts_documents_until_they_are_removed(host, uploads):
    visitor = host.arrive("a")
    first = more(visitor)
    assert first[0] == "notes/coast/tower.md"
    visitor.add("Mill (old).TXT", b"Greta built the mill.")
    assert more(visitor) == ("Mill (old).TXT", "Greta built the mill.")
    assert more(host.arrive("b")) == first
    visitor.remove("Mill (old).TXT")
    assert more(visitor) == first
    assert uploads() == []


def test_named_files_of_one_name_are_told_apart(open_assistant, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = ["2023/report.txt", "2024/report.txt"]
    for path in paths:
        (tmp_path / path).parent.mkdir()
        (tmp_path / path).write_text(f"It is {path[:4]}.")
    path, text = more(Host(open_assistant, paths).arrive("a"))
    assert (tmp_path / path).read_text() == text


def test_two_visitors_can_hold_the_same_file_and_leave_apart(host, uploads):
    for session in "ab":
        host.arrive(session).add("mill.txt", b"Greta built the mill.")
    left = host.visitor("a")
    host.leave("a")
    assert len(uploads()) == 1
    assert more(host.visitor("b"))[0] == "mill.txt"
    with pytest.raises(InputError, match="Reload"):
        left.add("late.txt", b"This was on its way.")
    host.close()
    assert uploads() == []


def test_visitors_who_talk_at_once_hear_what_they_would_alone(host):
    def talk(session):
        visitor = host.arrive(session)
        visitor.add("zoo.txt", f"The ant {session[0]} runs. The bee sleeps. The cat is old.".encode())
        return [more(visitor) for _ in range(3)]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(talk, "1234")) == [talk(f"{number} alone") for number in "1234"]


def test_a_file_replaces_its_namesake_only_if_it_can_be_read(host, uploads):
    visitor = host.arrive("a")
    visitor.add("mill.txt", b"It is old.")
    visitor.add("mill.txt", b"It is new.")
    with pytest.raises(InputError, match=r"^mill\.txt.*UTF-8"):
        visitor.add("mill.txt", b"It is a caf\xe9.")
    assert more(visitor) == ("mill.txt", "It is new.")
    assert len(uploads()) == 1


def test_uploads_are_read_in_the_hosts_encoding(open_assistant, uploads):
    visitor = Host(partial(open_assistant, encoding="cp1252"), [], "cp1252").arrive("a")
    visitor.add("menu.txt", b"It is a caf\xe9.")
    assert more(visitor)[1] == "It is a café."


@pytest.mark.parametrize("name", ["", ".", "..", "../out.txt", "in/side.txt", "nul\0.txt", "x" * 300 + ".txt", "a.exe"])
def test_a_name_that_is_no_documents_is_refused_without_the_servers_path(host, uploads, tmp_path, name):
    with pytest.raises(InputError) as refusal:
        host.arrive("a").add(name, b"It is text.")
    assert str(tmp_path) not in str(refusal.value)
    assert uploads() == []


@pytest.mark.parametrize(
    ("limit", "value", "words"), [("FILES", 1, "1 files"), ("BYTES", 19, "MB"), ("CHARACTERS", 19, "19 characters")]
)
def test_the_limits_count_all_of_a_visitors_files(host, uploads, monkeypatch, limit, value, words):
    monkeypatch.setattr(visitors, f"MAX_{limit}", value)
    visitor = host.arrive("a")
    visitor.add("one.txt", b"It is one.")
    visitor.add("one.txt", b"It is one.")
    with pytest.raises(InputError, match=rf"^two\.txt .*{words}"):
        visitor.add("two.txt", b"It is two.")
    assert [file.name for file in uploads()] == ["one.txt"]


def test_only_so_many_visitors_hold_files(host, monkeypatch):
    monkeypatch.setattr(visitors, "MAX_UPLOADERS", 1)
    host.arrive("a").add("one.txt", b"It is one.")
    with pytest.raises(InputError, match="Close one"):
        host.arrive("b").add("two.txt", b"It is two.")
    host.leave("a")
    host.visitor("b").add("two.txt", b"It is two.")
