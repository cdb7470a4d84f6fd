"""The Jinja that workload files are written in."""

import shlex
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath

from jinja2 import StrictUndefined
from jinja2.sandbox import SandboxedEnvironment

# Jinja's usual comment mark would swallow the shell's ${#name}.
_JINJA = SandboxedEnvironment(
    undefined=StrictUndefined, keep_trailing_newline=True, comment_start_string="{##"
)
_JINJA.filters["quote"] = lambda value: shlex.quote(str(value))
_JINJA.filters["basename"] = lambda value: PurePosixPath(value).name
_compiled = cache(_JINJA.from_string)


def render(template: str | int, variables: Mapping[str, object]) -> str:
    text = str(template)
    return _compiled(text).render(variables) if "{" in text else text


def holds(expression: str, variables: Mapping[str, object]) -> bool:
    return expression == "true" or render(f"{{% if {expression} %}}yes{{% endif %}}", variables) == "yes"
