"""Templates that escape whatever they are given."""

import jinja2

from interpreter.core.cards import main_tables, tables_of
from interpreter.core.html import cells, markup, math
from interpreter.core.languages import TITLES
from interpreter.core.media import MEDIA, PAGE, PICTURES, PLOTLY, SOUNDS, SVG
from interpreter.core.screen import as_shown

_STATUSES = {
    "ok": "ran",
    "error": "failed",
    "timeout": "timed out",
    "out_of_memory": "ran out of memory",
    "crashed": "crashed",
    "cancelled": "stopped",
    "declined": "declined",
    "pending": "did not finish",
}


class Templates:
    """Those in a package's `templates` folder. They can import this package's own."""

    def __init__(self, package: str = "interpreter.core.html") -> None:
        loaders = [jinja2.PackageLoader(name) for name in (package, "interpreter.core.html")]
        self._environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader(loaders),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
            undefined=jinja2.StrictUndefined,
        )
        self._environment.globals.update(
            main_tables=main_tables,
            tables_of=tables_of,
            MEDIA=MEDIA,
            PAGE=PAGE,
            PICTURES=PICTURES,
            PLOTLY=PLOTLY,
            SOUNDS=SOUNDS,
            SVG=SVG,
            LANGUAGES=TITLES,
            STATUSES=_STATUSES,
        )
        self._environment.filters.update(
            prose=markup.prose,
            highlighted=markup.code,
            notice=markup.notice,
            clipped=markup.clipped,
            as_shown=as_shown,
            typeset=math.typeset,
            cells=cells.cells,
            plain_type=cells.plain_type,
            duration=markup.duration,
        )

    def render(self, template: str, **values: object) -> str:
        return self._environment.get_template(template).render(values).strip()
