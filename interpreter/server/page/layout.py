"""The page's layout and controls.

Each control calls the page's script, which calls our routes. So none of Gradio's API is open, and
its queue, cache and session state never hold anything of a chat.
"""

from pathlib import Path
from typing import Any, NamedTuple

import gradio as gr

from interpreter.server.page import views

THEME = gr.themes.Default(
    primary_hue="teal",
    neutral_hue="slate",
    radius_size="lg",
    # Gradio's semibold files lack most letters.
    font=[gr.themes.LocalFont("IBM Plex Sans", (400, 700)), "system-ui", "sans-serif"],
    font_mono=[gr.themes.LocalFont("IBM Plex Mono", (400, 700)), "monospace"],
).set(
    button_primary_background_fill="*primary_700",
    button_primary_background_fill_dark="*primary_700",
    button_primary_background_fill_hover="*primary_800",
    button_primary_border_color="*primary_700",
    checkbox_border_radius="4px",
)
HEAD = views.render("head.html")

_PROFILES = [("Standard sandbox", "standard"), ("Strict sandbox", "strict")]
_RUNNING = [("Run code", "run"), ("Ask before running", "ask"), ("Only show code", "show")]
_BARE: dict[str, Any] = {"show_label": False, "container": False}
_UNSTYLED: dict[str, Any] = {"apply_default_css": False, "js_on_load": None}
_SNUG: dict[str, Any] = {"scale": 0, "min_width": 0}


SAMPLE = Path(__file__).with_name("cafe-sales.csv")
"""Made-up figures."""


class Example(NamedTuple):
    question: str
    uses_sample: bool = True


EXAMPLES = [
    Example("Which shop has the highest total revenue?"),
    Example("Draw a bar chart of the total revenue for each drink."),
    Example("Show the total cups for each drink as a table."),
    Example("How many primes are there below 5,000?", uses_sample=False),
]


def build() -> gr.Blocks:
    page = gr.Blocks(title="Local Code Interpreter", fill_width=True, analytics_enabled=False)
    with page:
        with gr.Sidebar(width=280, elem_id="sidebar"):
            _sidebar()
        with gr.Column(elem_id="main"):
            _panel("masthead")
            _panel("conversation", examples=EXAMPLES, sample=SAMPLE.name)
            with gr.Column(elem_id="composer", scale=0):
                _question_row()
                _options_row()
        _panel("dialogs")
    return page


def _sidebar() -> None:
    gr.Button("New chat", variant="primary", size="md").click(None, js=_calling("newChat"))
    search = gr.Textbox(label="Search chats", placeholder="Search chats", max_lines=1, **_BARE)
    search.change(None, search, js=_calling("search"))
    gr.HTML('<nav id="chat-list" aria-label="Chats"></nav>', elem_id="chats", **_UNSTYLED)
    with gr.Accordion("Get another model", open=False, elem_id="get-model"):
        name = gr.Textbox(label="Model to download", placeholder="NAME:TAG", max_lines=1, **_BARE)
        pull = gr.Button("Download", size="sm")
        gr.on([name.submit, pull.click], None, name, name, js=_calling("pull"))
    settings = gr.Button("Settings", size="md", elem_id="open-settings")
    settings.click(None, js=_calling("showSettings"))
    account = gr.Button("Account", size="md", elem_id="open-account")
    account.click(None, js=_calling("showAccount"))


def _question_row() -> None:
    with gr.Row(elem_id="question-row"):
        attach = gr.Button("Attach files", elem_id="attach", size="md", **_SNUG)
        prompt = gr.Textbox(
            label="Question",
            placeholder="Ask a question",
            elem_id="prompt",
            autofocus=True,
            max_lines=8,
            min_width=0,
            **_BARE,
        )
        send = gr.Button("Send", variant="primary", elem_id="send", size="md", **_SNUG)
        stop = gr.Button("Stop", variant="stop", elem_id="stop", size="md", **_SNUG)
    attach.click(None, js=_calling("pickFiles"))
    gr.on([prompt.submit, send.click], None, js=_calling("ask"))
    stop.click(None, js=_calling("stop"))


def _options_row() -> None:
    picker = {"filterable": False, "interactive": True, **_BARE, **_SNUG}
    with gr.Row(elem_id="options-row"):
        controls: dict[str, Any] = {
            "model": gr.Dropdown([], label="Model", elem_id="model", **picker),
            "profile": gr.Dropdown(_PROFILES, label="Profile", elem_id="profile", **picker),
            "running": gr.Dropdown(_RUNNING, label="Running code", elem_id="running", **picker),
        }
        gr.HTML('<div id="meter"></div>', elem_id="meter-box", min_width=0, **_UNSTYLED)
    for option, control in controls.items():
        control.input(None, control, js=f"value => window.chatPage.choose('{option}', value)")
    # A script can change Gradio's controls only as the result of an event, so it clicks this.
    sync = gr.Button("Update the controls", elem_id="sync")
    sync.click(None, None, list(controls.values()), js=_calling("controls"))


def _panel(name: str, **values: Any) -> None:
    gr.HTML(views.render(f"{name}.html", **values), elem_id=f"{name}-box", **_UNSTYLED)


def _calling(action: str) -> str:
    return f"(...values) => window.chatPage.{action}(...values)"
