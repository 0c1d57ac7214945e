"""HTML pages from the templates. Each is one file that opens offline."""

from functools import cache
from typing import Any

import jinja2

from faultcast._version import __version__
from faultcast.report.text import decimal, percent


def render_page(template: str, **content: Any) -> str:
    return _templates().get_template(template).render(version=__version__, **content)


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("faultcast.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(decimal=decimal, percent=percent, thousands="{:,}".format)
    templates.globals.update(zip=zip)
    return templates
