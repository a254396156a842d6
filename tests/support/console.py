"""Runs Python for a test inside a stack's environment, without the cost of a new process each time."""

import io
import json
import sys
import traceback

import django
from django.core.management import call_command


def command(*arguments):
    output = io.StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue().strip()


def main():
    django.setup()
    from django.apps import apps
    from django.db import close_old_connections

    from profiles.tenants.scoping import all_tenants

    names = {model.__name__: model for model in apps.get_models()} | {"command": command}
    for line in sys.stdin:
        space = dict(names)
        close_old_connections()
        try:
            with all_tenants():
                exec(json.loads(line), space)
            answer = {"result": space.get("result")}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps(answer, default=str), flush=True)


if __name__ == "__main__":
    main()
