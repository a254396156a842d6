"""Feeds our parsers changed copies of valid samples, and reports crashes, hangs and lost text."""

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from pathlib import Path

import django

from tests.support.migrated import migrated_folder
from tests.support.stack import clean_environment

CPU_SECONDS, MEMORY_BYTES = 3, 3 << 30

parser = argparse.ArgumentParser(prog="python -m bench.fuzz", description=__doc__)
parser.add_argument("targets", nargs="*", metavar="TARGET", help="the start of a name, such as import")
parser.add_argument("--cases", type=int, default=2000, help="for each target; stored-* get a hundredth")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--only", type=int, metavar="NUMBER", help="run this one case")
parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save each fault's input there")
options = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    shutil.copytree(migrated_folder(), folder, dirs_exist_ok=True)
    for name in os.environ.keys() - clean_environment().keys():
        del os.environ[name]
    os.environ.update(DJANGO_SETTINGS_MODULE="xsession.settings", XSESSION_DATA_DIR=folder)
    django.setup()
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))

    from bench.fuzz import running

    chosen = [name for name in running.TARGETS if name.startswith(tuple(options.targets) or "")]
    if not chosen:
        parser.error(f"The targets are {', '.join(running.TARGETS)}.")
    cases = found = 0
    for name in chosen:
        count, began = max(options.cases // (100 if name in running.SLOW else 1), 1), time.process_time()
        numbers = range(count) if options.only is None else [options.only]
        outcomes, faults = running.run(name, options.seed, numbers, cpu_seconds=CPU_SECONDS)
        counts = f"{outcomes['read']:,} read, {outcomes['refused']:,} refused, {len(faults):,} faults"
        print(f"{name}: {counts} ({time.process_time() - began:.1f} s)", flush=True)
        for kind, fault in {fault.kind: fault for fault in reversed(faults)}.items():
            print(f"{kind}. To repeat: {name} --seed {options.seed} --only {fault.number}")
            print(fault.details[-1500:].encode(errors="backslashreplace").decode())
        for fault in faults if options.keep else ():
            options.keep.mkdir(parents=True, exist_ok=True)
            (options.keep / f"{name}-{options.seed}-{fault.number}").write_bytes(fault.data)
        cases, found = cases + len(numbers), found + len(faults)
print(f"{cases:,} cases, {found:,} faults")
sys.exit(bool(found))
