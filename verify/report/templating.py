"""The templates of the reports and of the errata page."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from derivata.verify.judge.context import RUN_FALSE_ALARM_RATE
from derivata.verify.report import escape, summary
from derivata.verify.report.displays import display
from derivata.verify.report.text import lone_formula
from derivata.verify.report.versions import versions
from derivata.verify.report.witnesses import witness_in_full


def render(template: str, suffix: str = "tex", /, **values: Any) -> str:
    """The text of a file of `templates/`, filled in."""
    return _environment().get_template(f"{template}.{suffix}.j2").render(values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "text": escape.text,
        "prose": escape.prose,
        "math": escape.math,
        "display": display,
        "lone_formula": lone_formula,
        "witness_in_full": witness_in_full,
    }
    environment.globals |= {
        "summary": summary,
        "versions": versions(),
        "false_alarm_rate": RUN_FALSE_ALARM_RATE,
    }
    return environment
