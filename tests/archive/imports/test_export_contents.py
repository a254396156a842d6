"""Whatever a person can make is in their export, or is left out on purpose."""

from archive.exports import contents
from archive.format import content
from chat.conversations import inventory
from chat.models import Prompt, Quota

HOW = (
    "Export each, by adding it to COLUMNS in archive/exports/contents.py and reading it back in "
    "archive/imports/, or add it to LEFT_OUT there with the reason."
)
IN_JOURNALS = {section.model: section for section in content.BY_NAME.values() if section.model}


def unaccounted():
    """Lists the models, and the columns of exported ones, that an export does not write by name."""
    found = set()
    for model, held in inventory.CONTENT.items():
        label = model._meta.label
        if model in IN_JOURNALS:
            missing = set(held.fields) - set(IN_JOURNALS[model].names)
            found |= {f"{label}.{name}" for name in missing} - set(content.LEFT_OUT)
        elif model in contents.COLUMNS:
            written = {*contents.COLUMNS[model].split(), "id", "tenant"}
            found |= {f"{label}.{f.name}" for f in model._meta.concrete_fields if f.name not in written}
        else:
            found.add(label)
    return found


def test_all_content_is_exported_or_left_out_on_purpose():
    assert unaccounted() - {*contents.IMPLIED, *contents.LEFT_OUT} == set(), HOW


def test_a_new_kind_of_content_is_noticed(monkeypatch):
    monkeypatch.setitem(inventory.CONTENT, Quota, inventory.Content("principal", ()))
    monkeypatch.setitem(contents.COLUMNS, Prompt, "created_at owner name shared")
    assert {"chat.Quota", "chat.Prompt.text"} <= unaccounted()


def test_nothing_is_listed_that_is_exported_or_gone():
    assert {*contents.IMPLIED, *contents.LEFT_OUT} <= unaccounted()
