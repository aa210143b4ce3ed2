import asyncio
import json
import os
import subprocess
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters
from tiny_documents import lines, pdf

import hf_kgd
from hf_kgd.cli import main
from hf_kgd.serving import mcp_tools
from hf_kgd.serving.mcp_server import create_server

NOTE = "\ufeff# Barn\r\n\r\nThe hen \U0001f414 is old.\r\n\r\n## Den\r\n\r\nThe fox is red.\r\nIt runs by night."


@pytest.fixture(scope="module")
def pipe(skt_checkpoint):
    return hf_kgd.load(skt_checkpoint)


@pytest.fixture
def open_assistant(pipe, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_bytes(NOTE.encode())
    return lambda: hf_kgd.Assistant("notes", model=pipe, reader=None, cache=False, min_confidence=0)


@pytest.fixture
def call(open_assistant):
    """A tool's structured result, which the client checks against its schema, or else the text of its error."""
    server = create_server(open_assistant)

    def call(tool, server=server, **arguments):
        async def connect():
            async with Client(server) as client:
                return await client.call_tool(tool, arguments)

        result = asyncio.run(connect())
        assert result.is_error or json.loads(result.content[0].text) == result.structured_content
        return result.content[0].text if result.is_error else result.structured_content

    return call


def test_ask_and_search_give_what_the_assistant_does_and_calls_are_independent(call, open_assistant, tmp_path):
    (tmp_path / "notes/b.pdf").write_bytes(pdf(lines("An owl is quiet.")))
    (tmp_path / "notes/c.csv").write_text("name,colour\neel,green\n")
    for question in ("Is the fox red?", "And the hen?", "Tell me more", "Thanks"):
        assert call("ask", question=question) == open_assistant().reply(question)
    assert call("search", query="eel") == {"passages": open_assistant().search("eel")}
    assert len(call("search", query="fox", k=1)["passages"]) == 1


def test_read_gives_the_text_at_a_citations_offsets(call):
    for passage in call("search", query="fox")["passages"]:
        place = {key: passage[key] for key in ("path", "start", "end")}
        assert call("read", **place) == place | {"text": passage["text"], "truncated": False}
    whole = {"path": "notes/a.md", "start": 0, "end": len(NOTE), "text": NOTE, "truncated": False}
    assert call("read", path="notes/a.md") == call("read", path="notes/a.md", start=0, end=10**30) == whole
    assert call("read", path="notes/a.md", start=len(NOTE))["text"] == ""


@pytest.mark.parametrize("limit", [20, len(NOTE)])
def test_a_long_read_says_where_to_go_on(call, monkeypatch, limit):
    assert f"{mcp_tools.MAX_READ:,}" in mcp_tools.Tools.read.__doc__
    monkeypatch.setattr(mcp_tools, "MAX_READ", limit)
    parts = [call("read", path="notes/a.md")]
    while parts[-1]["truncated"]:
        parts.append(call("read", path="notes/a.md", start=parts[-1]["end"]))
    assert [part["text"] for part in parts] == [NOTE[at : at + limit] for at in range(0, len(NOTE), limit)]


def test_read_gives_only_indexed_documents(call, tmp_path):
    for name in ("secret.md", "notes/.secret.md", "notes/secret.py"):
        (tmp_path / name).write_text("The password is hunter2.")
    for path in ("secret.md", "notes/../secret.md", "notes/.secret.md", "notes/secret.py", "notes", "", __file__):
        assert "not among the documents" in call("read", path=path, start=0, end=100)


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("ask", {"question": " "}, "question is empty"),
        ("ask", {"question": "a" * 10_001}, "at most 10000 characters"),
        ("search", {"query": "?"}, "query is empty"),
        ("search", {"query": "fox", "k": 0}, "greater than or equal to 1"),
        ("search", {"query": "fox", "k": 101}, "less than or equal to 100"),
        ("read", {"path": "notes/a.md", "start": -1}, "greater than or equal to 0"),
        ("read", {"path": "notes/a.md", "start": 5, "end": 4}, "before start"),
        ("read", {"path": "notes/a.md", "start": 10**30}, "ends before offset"),
    ],
)
def test_a_bad_argument_is_a_tool_error_with_its_cause(call, tool, arguments, cause):
    assert cause in call(tool, **arguments)


def test_changed_files_show_in_the_next_call(call, tmp_path):
    assert call("read", path="notes/a.md")["text"] == NOTE
    (tmp_path / "notes/a.md").rename(tmp_path / "notes/b.md")
    assert "not among" in call("read", path="notes/a.md")
    (tmp_path / "notes/b.md").write_text("An eel.")
    assert [(own["path"], own["text"]) for own in call("ask", question="eel?")["passages"]] == [
        ("notes/b.md", "An eel.")
    ]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_whose_name_is_not_unicode_can_be_found_and_read(call, tmp_path):
    (tmp_path / "notes/a.md").rename(tmp_path / "notes" / os.fsdecode(b"caf\xe9.md"))
    assert call("read", path=call("search", query="fox")["passages"][0]["path"])["text"] == NOTE


def test_an_incomplete_index_is_admitted(call, monkeypatch):
    monkeypatch.setattr(hf_kgd.Assistant, "notice", "The index is 3% done.")
    assert call("ask", question="fox?")["notice"] == call("search", query="fox")["notice"] == "The index is 3% done."


def test_the_tools_are_listed_while_the_models_load_and_a_failure_is_a_tool_error(open_assistant):
    go_on, attempts = threading.Event(), []

    def fail_once():
        attempts.append(go_on.wait(60))
        if len(attempts) == 1:
            raise MemoryError("no room for the weights")
        return open_assistant()

    async def talk():
        async with Client(create_server(fail_once, ["notes"])) as client:
            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert not attempts and "(notes)" in client.instructions
            go_on.set()
            return tools, [await client.call_tool("ask", {"question": "fox?"}) for _ in range(2)]

    tools, (failed, retried) = asyncio.run(talk())
    arguments = {name: [*tool.input_schema["properties"]] for name, tool in tools.items()}
    assert arguments == {"ask": ["question"], "search": ["query", "k"], "read": ["path", "start", "end"]}
    assert all(tool.description and tool.output_schema and tool.annotations.read_only_hint for tool in tools.values())
    assert failed.is_error and "no room for the weights" in failed.content[0].text
    assert retried.structured_content["status"] == "answered"


def test_the_command_serves_over_standard_input_and_output(open_assistant, skt_checkpoint):
    flags = ["--model", str(skt_checkpoint), "--reader", "none", "--no-cache", "--min-confidence", "0"]
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "hf_kgd.cli", "mcp", "notes", *flags], env=dict(os.environ)
    )

    async def talk():
        async with Client(command) as client:
            return (await client.call_tool("ask", {"question": "Is the fox red?"})).structured_content

    assert asyncio.run(talk())["sources"] == open_assistant().reply("Is the fox red?")["sources"]


NOISY_AND_ENDLESS = """
import ctypes, os, sys, threading
sys.modules["torch"] = sys.modules["transformers"] = None
from hf_kgd import cli

def load(args):
    print("from Python")
    os.write(1, b"from the descriptor\\n")
    ctypes.CDLL(None).puts(b"from C")
    ctypes.CDLL(None).fflush(None)
    threading.Event().wait()

cli.mcp.load_assistants = load
sys.exit(cli.main())
"""


@pytest.mark.skipif(os.name != "posix", reason="calls the C library")
def test_only_the_protocol_is_on_standard_output_and_the_server_ends_with_its_input():
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", NOISY_AND_ENDLESS, "mcp"], text=True, **pipes) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        try:
            assert [server.stderr.readline() for _ in range(3)][-1] == "from C\n"
            send(id=1, method="initialize", params=hello)
            assert json.loads(server.stdout.readline())["result"]["serverInfo"]["name"] == "hf-kgd"
            send(method="notifications/initialized")
            send(id=2, method="tools/call", params={"name": "ask", "arguments": {"question": "Who?"}})
            send(id=3, method="tools/list")
            assert len(json.loads(server.stdout.readline())["result"]["tools"]) == 3
            rest, _ = server.communicate(timeout=60)
        finally:
            server.kill()
    assert server.returncode == 0 and all(json.loads(line)["jsonrpc"] for line in rest.splitlines())


def test_a_missing_extra_or_a_bad_path_is_named_at_once(monkeypatch, capsys):
    assert main(["mcp", "mistyped"]) == 1
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert main(["mcp"]) == 1
    out, err = capsys.readouterr()
    assert not out and "mistyped: there is no such file" in err and "pip install '.[mcp]'" in err
