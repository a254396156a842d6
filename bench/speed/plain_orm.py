"""The `xsession` command with every prepared query left to the ORM, to measure what preparing them saves."""

from profiles.tenants import prepared
from xsession.cli import main


def select(build):
    return lambda *arguments, **constants: list(build(*arguments, **constants))


def update(build):
    def run(*arguments, **constants):
        rows, changes = build(*arguments, **constants)
        return rows.update(**changes)

    return run


def insert(*rows, replacing=()):
    upsert = {"update_conflicts": True, "update_fields": replacing, "unique_fields": ["id"]}
    if rows:
        type(rows[0]).objects.bulk_create(rows, **upsert if replacing else {})


def update_each(model, columns, rows):
    for id, *texts in rows:
        model.objects.filter(pk=id).update(**dict(zip(columns, texts, strict=True)))


prepared.select, prepared.update, prepared.insert = select, update, insert
prepared.insert_numbered = lambda rows: [row.pk for row in type(rows[0]).objects.bulk_create(rows)]
prepared.update_each = update_each
prepared.save = lambda row, *names: row.save(update_fields=names or None)
prepared.delete = lambda row: type(row).objects.filter(pk=row.pk).delete()

if __name__ == "__main__":
    main()
