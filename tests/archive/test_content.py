"""A table or a column that is added to a conversation must be carried, or left out on purpose."""

from django.apps import apps
from django.db import models

from archive.format import content, records
from chat.models import Conversation

SECTIONS = {section.model: section for section in content.BY_NAME.values() if section.model}
INSIDE = {Conversation, *content.MOVED_MODELS}
HOW = "Add each to archive/format/content.py: to a section, or to LEFT_OUT with the reason."


def is_tied(model):
    names = {f"{inside._meta.model_name}_id" for inside in INSIDE}
    return any(
        field.related_model in INSIDE or field.attname in names for field in model._meta.concrete_fields
    )


def test_every_model_and_field_tied_to_a_conversation_is_accounted_for():
    uncarried = set()
    for model in apps.get_models(include_auto_created=True):
        if model in SECTIONS:
            known = {*SECTIONS[model].names, "tenant", "conversation", "conversation_id"}
            uncarried |= {
                f"{model._meta.label}.{f.name}" for f in model._meta.concrete_fields if f.name not in known
            }
        elif is_tied(model) and not model._meta.proxy:
            uncarried.add(model._meta.label)
    assert uncarried == set(content.LEFT_OUT), HOW


def test_every_carried_field_is_of_a_kind_that_the_format_can_hold():
    kinds = (
        models.CharField | models.TextField | models.BooleanField | models.IntegerField
        | models.UUIDField | models.DateTimeField | models.JSONField | models.ForeignKey
    )  # fmt: skip
    for section in SECTIONS.values():
        fields = records.fields_of(section)
        assert all(isinstance(field, kinds) for field in fields.values()), section.name
        assert {n for n, field in fields.items() if isinstance(field, models.JSONField)} == set(
            section.shapes
        )
        assert not any(name.startswith("sealed") for name in fields)


def test_the_test_conversation_has_a_row_in_every_section(chat):
    assert all(chat.original.values()), "Give `Chat` in sample.py a row of the new kind."
