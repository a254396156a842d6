"""Gives each operation of a migration only the models that it needs, which halves the time to migrate.

After each operation, Django builds the class of every model that relations lead to or from. Through the
tenant, that is nearly all of them. A new table, column or index depends only on the models that it points to.
"""

from typing import Any

from django.db import migrations
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

ModelKey = tuple[str, str]
LOCAL_OPERATIONS = {
    migrations.AddConstraint,
    migrations.AddField,
    migrations.AddIndex,
    migrations.RemoveConstraint,
    migrations.RemoveField,
    migrations.RemoveIndex,
}


def build_models_on_demand(migration: Any) -> None:
    """Call it just before the migration is applied, and for each later one of the same run."""
    migration.operations = [_OnDemand(operation) for operation in migration.operations]


class _OnDemand(Operation):
    def __init__(self, operation: Any) -> None:
        self.operation = operation
        self.atomic = operation.atomic  # type: ignore[misc]

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        # "Delayed" is Django's word for classes that are out of date. It drops them before it uses them.
        state.is_delayed = True
        state.clear_delayed_apps_cache()
        self.operation.state_forwards(app_label, state)
        # If it found no classes at all, the executor would build every one before the next migration.
        state.apps = ProjectState().apps

    def database_forwards(
        self, app_label: str, schema_editor: Any, from_state: ProjectState, to_state: ProjectState
    ) -> None:
        states = from_state, to_state
        name = self._only_model(app_label, states)
        needed = [_pointed_to(state, (app_label, name)) if name else state.models for state in states]
        before, after = (ProjectState(models, to_state.real_apps) for models in needed)
        if isinstance(self.operation, (migrations.AddField, migrations.AlterField)):
            # SQLite's new table has its columns in the order in which their fields were built.
            before.apps  # noqa: B018
        self.operation.database_forwards(app_label, schema_editor, before, after)

    def _only_model(self, app_label: str, states: tuple[ProjectState, ...]) -> str | None:
        """The model that it changes, unless it can affect the models that point to that one."""
        operation = self.operation
        if type(operation) is migrations.CreateModel:
            return operation.name_lower
        if type(operation) is migrations.AlterField:
            key = app_label, operation.model_name_lower
            # Only a unique column can be the target of a foreign key.
            local = not any(state.models[key].fields[operation.name].unique for state in states)
        else:
            local = type(operation) in LOCAL_OPERATIONS
        return operation.model_name_lower if local else None


def _pointed_to(state: ProjectState, start: ModelKey) -> dict[ModelKey, Any]:
    """That model, and all that its relations and its parents lead to."""
    found, waiting = set(), [start]
    while waiting:
        key = waiting.pop()
        if key in found or key not in state.models:
            continue
        found.add(key)
        model = state.models[key]
        targets: list[Any] = [base for base in model.bases if isinstance(base, str)]
        for field in model.fields.values():
            targets += [getattr(field.remote_field, name, None) for name in ("model", "through")]
        for target in filter(None, targets):
            app_label, _, name = target.rpartition(".")
            waiting.append((app_label or key[0], name.lower()))
    return {key: model for key, model in state.models.items() if key in found}
