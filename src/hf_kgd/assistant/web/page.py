"""The page's parts, and what each action does."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from ...errors import InputError
from ..limits import MAX_LINE_LENGTH
from . import views
from .assets import asset
from .drop_zone import drop_zone
from .visitors import Host, Visitor

_HEADER = "<h1>hf-kgd</h1><p>Answers from your documents, with their sources.</p>"
_FOOTER = (
    "<p>Nothing leaves this computer. Your files and conversation are deleted when you close or reload the page.</p>"
)


def build_page(host: Host) -> gr.Blocks:
    def visitor_of(request: gr.Request) -> Visitor:
        try:
            return host.visitor(str(request.session_hash))
        except InputError as error:
            raise _refusal(str(error)) from None

    def arrive(request: gr.Request) -> tuple[str, str, str]:
        host.arrive(str(request.session_hash))
        return str(request.session_hash), *show(request)

    def show(request: gr.Request) -> tuple[str, str]:
        visitor = visitor_of(request)
        return _sendable(views.documents(visitor)), _sendable(views.transcript(visitor))

    def say(text: str | None, request: gr.Request) -> Iterator[tuple[Any, Any]]:
        visitor, text = visitor_of(request), _sendable(text or "").strip()
        if len(text) > MAX_LINE_LENGTH:  # The line stays in its box, to be shortened.
            raise _refusal(f"That line has {len(text):,} characters, and the limit is {MAX_LINE_LENGTH:,}. Shorten it.")
        if text:
            yield _sendable(views.transcript(visitor, waiting_for=text)), ""
            try:
                visitor.say(text)
            except Exception:
                yield _sendable(views.transcript(visitor)), text
                raise
        yield _sendable(views.transcript(visitor)), gr.skip()

    def say_choice(event: gr.EventData, request: gr.Request) -> Iterator[tuple[Any, Any]]:
        yield from say(event.choice, request)

    def prepare(request: gr.Request) -> None:
        visitor_of(request).prepare()

    def remove(event: gr.EventData, request: gr.Request) -> tuple[str, str]:
        visitor_of(request).remove(event.choice)
        return show(request)

    def restart(request: gr.Request) -> tuple[str, str]:
        visitor_of(request).restart()
        return show(request)

    def leave(request: gr.Request) -> None:
        host.leave(str(request.session_hash))
        page.state_holder.session_data.pop(str(request.session_hash), None)  # Gradio's copy of the transcript.

    with gr.Blocks(title="hf-kgd", analytics_enabled=False, fill_width=True) as page:
        with gr.Row(elem_id="page"):
            with gr.Column(elem_id="side", scale=0, min_width=272):
                _html("header", value=_HEADER)
                drop = drop_zone()
                documents = _html("documents", script=asset("choices.js"))
                new = gr.Button("New conversation", size="md", elem_id="new")
                _html("footer", value=_FOOTER)
            with gr.Column(elem_id="chat", min_width=0):
                transcript = _html("transcript", script=asset("choices.js") + asset("scrolling.js"))
                line = gr.Textbox(
                    label="Your question",
                    placeholder="Ask a question",
                    show_label=False,
                    max_lines=5,
                    autofocus=True,
                    submit_btn=True,
                    elem_id="line",
                )

        # The host's lock orders the work, so Gradio's queue need not hold one visitor's line back behind another's.
        options: dict[str, Any] = {"show_progress": "hidden", "concurrency_limit": None}
        lists = [documents, transcript]
        page.load(arrive, None, [drop, *lists], **options)
        line.submit(say, line, [transcript, line], **options)
        transcript.click(say_choice, None, [transcript, line], **options)
        drop.upload(show, None, lists, trigger_mode="always_last", **options).success(prepare, **options)
        documents.click(remove, None, lists, trigger_mode="multiple", **options)
        new.click(restart, None, lists, **options)
        page.unload(leave)
    return page


def _html(name: str, value: str = "", script: str | None = None) -> gr.HTML:
    return gr.HTML(value, js_on_load=script, apply_default_css=False, elem_id=name)


def _refusal(message: str) -> gr.Error:
    """Gradio shows the message as HTML, so it must hold none of a user's text."""
    return gr.Error(message, title="Not sent", print_exception=False)


def _sendable(text: str) -> str:
    """A browser can send half an emoji, and a file's name can hold stray bytes. UTF-8 has neither."""
    return text.encode(errors="replace").decode()
