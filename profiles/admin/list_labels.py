"""A template filter that names each cell of a list, for when it is too narrow for columns."""

from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.utils.text import capfirst

register = template.Library()


@register.filter
def labelled(cells: list[SafeString], headers: list[dict[str, Any]]) -> SafeString:
    """Joins a row's cells, each of which Django has rendered as `<td …` or `<th …`."""
    return mark_safe(
        "".join(
            cell
            if "action-checkbox" in header["class_attrib"]
            else cell[:3] + format_html(' data-label="{}"', capfirst(header["text"])) + cell[3:]
            for cell, header in zip(cells, headers, strict=True)
        )
    )
