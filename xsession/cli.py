"""The `xsession` command."""

import gc
import os
import sys
from importlib import metadata

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from xsession import datafolder

USAGE = """\
usage: xsession COMMAND [--help]
       xsession --version

  serve            migrate the database and serve
  migrate          migrate the database, and do not serve
  worker           run turns and other jobs, when scaled out
  adduser          add a person to a tenant, and print a set-password link
  change-email     change the address with which a person signs in
  operator         name the accounts that manage tenants in the admin
  reset-password   print a set-password link
  reset-second-factor
                   remove a second factor that was lost
  end-second-admin end a tenant's second-admin rule, when one admin is left
  tenant           list, suspend, resume, rename, export or delete tenants
  token            print a new bearer token
  rotate-keys      re-encrypt the stored provider keys and files
  verify           check the archives, the audit log and the search index
  verify-bundle    check the export of a case, with no server
  recover          rebuild a conversation from its journal or its archive
  import           bring in an export of another product, or of this one
  doctor           check the database, broker, workers, storage and keys
  move-database    copy the SQLite database into PostgreSQL
  reindex          make the search index again
  compact          rewrite the SQLite file without the traces of deleted text
  backup           copy the data into one file, while serving
  restore-backup   fill an empty installation from a backup

Django's own commands work too: `xsession help --commands` lists them."""


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "xsession.settings"
    # At the default of 700, collecting takes a tenth of the time to start, and of a request's.
    gc.set_threshold(20_000)
    arguments = sys.argv[1:]
    if arguments in ([], ["-h"], ["--help"], ["help"]):
        print(USAGE)
        return
    if arguments == ["--version"]:
        print(f"xsession {metadata.version('xsession')}")
        return
    arguments[0] = arguments[0].replace("-", "_")
    if arguments[0] == "verify_bundle":
        from xsession import verify_bundle

        sys.exit(verify_bundle.main(arguments[1:]))
    if sys.platform == "win32":
        sys.exit("xsession does not run on Windows. Use Linux, in WSL 2 or a container.")
    try:
        datafolder.create()
        # Django hides a settings error behind "unknown command", so meet it first.
        import xsession.settings  # noqa: F401

        execute_from_command_line(["xsession", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(f"xsession: {error}")
