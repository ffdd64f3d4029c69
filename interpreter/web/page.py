"""The page's components, and the handlers that they call."""

import gradio as gr

from interpreter.web.chats import Chats
from interpreter.web.handlers import Handlers

_TITLE = "Local Code Interpreter"
_WELCOME = (
    "Ask something that takes a calculation. The model writes Python or "
    "JavaScript, and the code runs in a sandbox with no network and none of your files."
)


def build_page(chats: Chats) -> gr.Blocks:
    handlers = Handlers(chats)
    page = gr.Blocks(title=_TITLE, fill_height=True, analytics_enabled=False)
    with page:
        with gr.Row(elem_id="masthead"):
            gr.Markdown(f"# {_TITLE}")
            new_chat = gr.Button("New chat", size="sm", scale=0, min_width=100)
        messages = gr.Chatbot(
            elem_id="messages",
            label="Chat",
            show_label=False,
            placeholder=_WELCOME,
            scale=1,
            buttons=[],
            render_markdown=False,  # `markup` has rendered it, by stricter rules
            latex_delimiters=[],
        )
        download = gr.Button(visible=False, variant="primary")
        prompt = gr.Textbox(
            elem_id="prompt",
            label="Question",
            show_label=False,
            placeholder="Ask a question",
            autofocus=True,
            max_lines=8,
            submit_btn="Send",
        )
        prompt.submit(handlers.ask, prompt, [messages, prompt, download], show_progress="hidden")
        prompt.stop(handlers.stop)
        download.click(handlers.download, None, [messages, download], show_progress_on=messages)
        new_chat.click(handlers.start_over, None, [messages, download], show_progress="hidden")
        page.unload(handlers.leave)
    # By default Gradio would let only one tab ask at a time.
    page.queue(default_concurrency_limit=None)
    return page
