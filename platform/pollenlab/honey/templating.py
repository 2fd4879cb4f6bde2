"""Render the HTML templates of reports and review sheets."""

import base64

import jinja2


def _format_percent(fraction: float | None) -> str:
    return "" if fraction is None else f"{fraction:.1%}"


def _encode_data_url(content: bytes, image_format: str = "jpeg") -> str:
    return f"data:image/{image_format};base64,{base64.b64encode(content).decode()}"


_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.PackageLoader("pollenlab.honey"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters.update(percent=_format_percent, data_url=_encode_data_url)


def render_template(template_name: str, **variables: object) -> str:
    """Render a file in `templates/`. All variables are HTML-escaped."""
    return _ENVIRONMENT.get_template(template_name).render(variables)
