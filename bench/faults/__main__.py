"""Injects faults under a workload, and then checks that nothing was lost or repeated. Needs Linux."""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from bench.faults.run import Run

parser = argparse.ArgumentParser(prog="python -m bench.faults", description=__doc__)
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--scaled-out", action="store_true", help="on PostgreSQL, Redis and a worker")
parser.add_argument("--log", type=Path, metavar="FILE", help="keep the servers' output there")
options = parser.parse_args()

with (
    tempfile.TemporaryDirectory() as folder,
    Run(Path(folder), scaled_out=options.scaled_out, seed=options.seed) as run,
):
    run.start()
    for client in run.clients:
        client.start()
    for number, name in enumerate(run.inject(options.faults), 1):
        print(number, name, flush=True)
        run.wait_for_work()
    run.settle()
    found = run.violations()
    print("Faults:", dict(run.injected))
    print("Work:", dict(sum((client.done for client in run.clients), Counter())))
    print("Model requests:", dict(Counter(charge.purpose for _, charge in run.provider.requests)))
    print(
        f"Received: {len(run.tools.calls)} tool calls, {len(run.receiver.events)} webhook events, "
        f"{len(run.mail.mails)} mails"
    )
    if options.log:
        options.log.write_text(run.stack.log())
for check, violations in found.items():
    print(f"{check}:", *violations, sep="\n  ")
print(f"{options.faults} faults, {sum(map(len, found.values()))} violations")
sys.exit(bool(found))
