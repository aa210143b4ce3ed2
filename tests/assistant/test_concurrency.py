import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import hf_kgd
from hf_kgd.assistant.background import in_background, is_loading
from hf_kgd.assistant.indexing import embedding, sources
from hf_kgd.assistant.networks import LOCK, Encoder
from hf_kgd.assistant.priority_lock import PriorityLock

CRATES = "\n\n".join(f"## Crate {number}\n\nThe red fox sleeps in crate {number}." for number in range(100))
PATIENCE = 60  # seconds, which only a failing test uses up


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.fixture
def upload(pipe):
    return lambda text, **options: hf_kgd.Assistant.from_texts({"a": text}, model=pipe, reader=None, **options)


def test_urgent_threads_go_first_and_the_others_in_their_order():
    lock, order = PriorityLock(), []

    def take(name):
        with lock.held(urgent=name.startswith("reply")), lock.held(urgent=False):
            order.append(name)

    with ThreadPoolExecutor(4) as pool, lock.held(urgent=False):
        for count, name in enumerate(["batch 1", "reply 1", "batch 2", "reply 2"], 1):
            pool.submit(take, name)
            wait_until(lambda count=count: lock.waiting == count)
    assert order == ["reply 1", "reply 2", "batch 1", "batch 2"]


@pytest.mark.parametrize("in_the_background", [False, True])
def test_a_reply_waits_for_one_batch_of_all_the_uploads(upload, monkeypatch, in_the_background):
    visitor, calls, inside, go_on = upload("The owl is quiet."), [], threading.Event(), threading.Event()
    encode, take_turn = Encoder._encode_batch, visitor._take_turn

    def recorded(self, texts):
        with LOCK.held(urgent=False):
            name = threading.current_thread().name
            if name.startswith("embedding" if in_the_background else "upload"):
                calls.append("batch")
                inside.set()
                assert go_on.wait(PATIENCE)
            return encode(self, texts)

    monkeypatch.setattr(Encoder, "_encode_batch", recorded)
    monkeypatch.setattr(visitor, "_take_turn", lambda *line: calls.append("reply") or take_turn(*line))
    monkeypatch.setattr(embedding, "MAX_FOREGROUND_SECONDS", 0)
    monkeypatch.setattr(embedding, "_ESTIMATE_AFTER_SECONDS", 0)
    with ThreadPoolExecutor(2, "upload") as uploads, ThreadPoolExecutor(1) as replies:
        others = [uploads.submit(upload, CRATES, wait=not in_the_background) for _ in range(2)]
        assert inside.wait(PATIENCE)
        wait_until(lambda: LOCK.waiting == 1)
        reply = replies.submit(visitor.reply, "Who is quiet?")
        wait_until(lambda: LOCK.waiting == 2)
        go_on.set()
        assert reply.result()["passages"][0]["text"] == "The owl is quiet."
    wait_until(lambda: not any(other.result().notice for other in others))
    assert calls.index("reply") <= 1 + in_the_background and len(calls) > 8


def test_a_reply_does_not_wait_for_files_that_another_conversation_is_reading(about, upload, tmp_path, monkeypatch):
    other, visitor, inside, go_on = about("A hen."), upload("An owl."), threading.Event(), threading.Event()
    monkeypatch.setattr(
        sources, "read_document", lambda *file: (inside.set(), go_on.wait(PATIENCE), hf_kgd.read_document(*file))[-1]
    )
    (tmp_path / "b.md").write_text("An eel.")
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(other.search, "eel")
        assert inside.wait(PATIENCE)
        assert visitor.reply("owl")["passages"] and not slow.done()
        go_on.set()
    assert len(slow.result()) == 2


def test_conversations_in_threads_reply_as_they_do_alone(upload):
    shared, lines = upload(CRATES), [f"Who sleeps in crate {number}?" for number in range(6)]

    def talk(number):
        return (shared.fork() if number % 2 else upload(CRATES[:900])).reply(lines[number])

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(talk, range(6))) == list(map(talk, range(6)))


def test_loading_outlives_a_cancelled_waiter_and_gives_its_error_to_the_others():
    go_on = threading.Event()
    loading = in_background(lambda: go_on.wait(PATIENCE) and 1 / 0)

    async def give_up():
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.wrap_future(loading), 0)

    asyncio.run(give_up())
    assert is_loading()
    go_on.set()
    with pytest.raises(ZeroDivisionError):
        loading.result()
    assert not is_loading()
