"""The page's theme, style sheet and scripts. Its fonts come with Gradio, so none is fetched."""

from pathlib import Path

import gradio as gr

_FONTS = (gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif")
THEME = gr.themes.Base(primary_hue="indigo", neutral_hue="slate", radius_size="lg", font=_FONTS)


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
