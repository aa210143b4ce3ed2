"""How the page looks. Its fonts come with Gradio, so none is fetched."""

import gradio as gr

_FONTS = (gr.themes.LocalFont("IBM Plex Sans", weights=(400, 700)), "system-ui", "sans-serif")
THEME = gr.themes.Base(primary_hue="indigo", neutral_hue="slate", radius_size="lg", font=_FONTS)

CSS = """
body {
  --side: #f6f7fb; --card: #fff; --edge: #e0e4ee; --muted: #5b667a; --accent: #4f46e5; --tint: #eef0ff;
  --sentence: #fef6d0; --answer: #fcd34d; --alarm: #a11c1c; --alarm-tint: #fdf0f0;
}
body.dark {
  --side: #0f172a; --card: #111a2e; --edge: #27334b; --muted: #9aa7bd; --accent: #a5b4fc; --tint: #222a52;
  --sentence: #3d3718; --answer: #fbbf24; --alarm: #fcb4b4; --alarm-tint: #3a1a22;
}
.gradio-container .app { padding: 0 !important; }
footer { display: none !important; }
#page { gap: 0; flex-wrap: nowrap; align-items: stretch; height: 100dvh; overflow-wrap: anywhere; }
#page .html-container { padding: 0; opacity: 1; }
#page small { color: var(--muted); font-size: 12px; }
#page ul, #page ol { list-style: none; }
#page :is(button, summary):focus-visible, #drop label:focus-within { outline: 2px solid var(--accent); }

#side {
  flex: 0 0 288px !important; flex-wrap: nowrap; gap: 18px; padding: 22px 20px; overflow-y: auto;
  background: var(--side); border-right: 1px solid var(--edge);
}
#side > * { flex: none; }
#header h1 { font-size: 22px; font-weight: 700; letter-spacing: -0.02em; }
#header p, #footer p { color: var(--muted); }
#footer { margin-top: auto; font-size: 12px; }
#new { background: var(--card); border: 1px solid var(--edge); font-size: 14px; padding: 8px; }

#drop label {
  position: relative; display: grid; gap: 4px; padding: 22px 10px; text-align: center; cursor: pointer;
  background: var(--card); border: 1.5px dashed var(--muted); border-radius: 12px;
}
#drop label:hover, #drop .dragging label { background: var(--tint); border-color: var(--accent); }
#drop input { position: absolute; width: 1px; height: 1px; opacity: 0; }
#drop strong { color: var(--accent); font-weight: 700; }
#drop p:not(:empty) { margin-top: 8px; color: var(--muted); }
#drop li {
  margin-top: 8px; padding: 8px 10px; border-radius: 8px; font-size: 13px;
  color: var(--alarm); background: var(--alarm-tint);
}
#documents h2, .entities h3, .candidates summary { color: var(--muted); font-size: 12px; font-weight: 700; }
#documents li { display: flex; align-items: baseline; gap: 8px; padding: 6px 0; border-bottom: 1px solid var(--edge); }
#documents .name { flex: 1; }
#documents button { width: 24px; color: var(--muted); font-size: 18px; line-height: 24px; }
#documents button:hover { color: var(--alarm); }

#chat { flex-wrap: nowrap; gap: 0; }
#transcript { flex: 1; min-height: 0; overflow-y: auto !important; }
#transcript .html-container, #chat > .form { width: 100%; max-width: 1120px; margin: 0 auto; padding: 0 28px; }
#chat > .form { flex: none !important; padding-bottom: 20px; border: 0; background: none; box-shadow: none; }
#line {
  padding: 6px 8px; background: var(--card); border: 1px solid var(--edge) !important; border-radius: 16px !important;
}
#line:focus-within { border-color: var(--accent) !important; }
#line textarea { background: none; border: 0; box-shadow: none; font-size: 15px; }
#line button { color: #fff; background: #4f46e5; }

#page .welcome { padding: 24vh 0 24px; text-align: center; }
#page .welcome h2 { margin-bottom: 8px; font-size: 26px; font-weight: 700; letter-spacing: -0.02em; }
#page .welcome p { color: var(--muted); font-size: 15px; }
#page .welcome div { display: flex; flex-wrap: wrap; justify-content: center; gap: 8px; margin-top: 20px; }
#page .welcome button { padding: 8px 14px; border: 1px solid var(--edge); border-radius: 99px; }
#page .welcome button:hover { background: var(--tint); }
#page .note { padding: 14px 0; border-top: 1px solid var(--edge); color: var(--muted); text-align: center; }

#page .turn { display: grid; grid-template-columns: 1fr 2fr; align-items: start; gap: 12px 24px; padding: 20px 0; }
#page * + .turn { border-top: 1px solid var(--edge); }
#page .talk { display: grid; gap: 12px; justify-items: start; font-size: 15px; }
#page .line {
  max-height: 16em; padding: 8px 14px; overflow-y: auto; white-space: pre-wrap;
  background: var(--tint); border-radius: 14px 14px 14px 4px;
}
#page .response, #page .waiting { padding: 0 14px; }
#page .waiting i {
  display: inline-block; width: 7px; height: 7px; margin-right: 5px; border-radius: 50%;
  background: var(--accent); animation: waiting 0.6s infinite alternate;
}
#page .waiting i:nth-child(2) { animation-delay: 0.2s; }
#page .waiting i:nth-child(3) { animation-delay: 0.4s; }
@keyframes waiting { to { opacity: 0.15; } }

#page .evidence { background: var(--card); border: 1px solid var(--edge); border-radius: 12px; }
#page .evidence > * { padding: 9px 14px; }
#page .evidence > * + * { border-top: 1px solid var(--edge); }
#page .source figcaption { display: flex; justify-content: space-between; align-items: start; gap: 12px; }
#page .source blockquote { margin: 6px 0 2px; color: var(--muted); line-height: 1.65; }
#page .where { color: var(--muted); font-size: 12px; }
#page .where b { color: inherit; font-weight: 400; }
#page .source .where b { color: var(--accent); font-weight: 700; }
#page .sentence { padding: 2px 0; color: var(--body-text-color); background: var(--sentence); }
#page .answer { padding: 2px 3px; border-radius: 4px; color: #1c1917; background: var(--answer); font-weight: 700; }
#page .odds {
  flex: 0 0 40px; padding-bottom: 3px; font-size: 12px; font-variant-numeric: tabular-nums;
  background: linear-gradient(90deg, var(--accent) var(--odds), var(--edge) 0) bottom / 100% 3px no-repeat;
}
#page .candidates summary { cursor: pointer; }
#page .candidates li { display: flex; align-items: baseline; gap: 12px; margin-top: 8px; font-size: 13px; }
#page .candidates li div { display: grid; }
#page .entities, #page .entities ul { display: flex; flex-wrap: wrap; align-items: baseline; gap: 6px; }
#page .entities li { padding: 2px 10px; border-radius: 99px; background: var(--tint); font-size: 13px; }
#page .entities small:not(:empty) { margin-left: 6px; }

@media (max-width: 1000px) {
  #page .turn { grid-template-columns: 1fr; }
}
@media (max-width: 720px) {
  #page { flex-direction: column; }
  #side {
    flex: none !important; max-height: 45dvh; gap: 10px; padding: 12px 16px;
    border-right: 0; border-bottom: 1px solid var(--edge);
  }
  #header p, #documents h2, #footer { display: none; }
  #new { position: absolute; top: 12px; right: 16px; width: auto; padding: 5px 12px; }
  #drop label { gap: 0; padding: 8px; }
  #chat { min-height: 0; }
  #transcript .html-container, #chat > .form { padding-inline: 16px; }
  #page .welcome { padding-top: 10vh; }
}
"""
