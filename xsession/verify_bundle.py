"""`xsession verify-bundle`. It runs without Django, so that it needs no data folder, database or setting."""

import argparse
import re
from pathlib import Path

from archive.cases.verification import verify


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        "xsession verify-bundle",
        description="Checks the export of a case. It fails on any changed, added or missing file.",
    )
    parser.add_argument("file", type=lambda text: Path(text).expanduser(), help="the ZIP")
    parser.add_argument("--signer", metavar="FINGERPRINT", help="also fail if another key signed it")
    options = parser.parse_args(arguments)
    verdict = verify(options.file)
    if verdict.signer:
        print(f"Signer's fingerprint: {verdict.signer}")
        if options.signer is not None and re.sub(r"[\s:-]", "", options.signer).lower() != verdict.signer:
            verdict.problems.append("It was signed with another key than the one given.")
    if verdict.problems:
        print(*verdict.problems, "This export is NOT as it was made.", sep="\n")
        return 1
    manifest = verdict.manifest
    print(f"Case {manifest['case']['name']!r}, exported at {manifest['exported_at']!r}")
    print(f"Audit log's head: row {manifest['audit_head']['seq']!r}, hash {manifest['audit_head']['hash']!r}")
    print(f"All {len(manifest['files']):,} files are as they were signed, and there is no other.")
    if manifest["missing"]:
        print("The server could not search or export everything: see MISSING.txt.")
    if options.signer is None:
        print(
            "Compare the fingerprint with the one that the sender gave you: anyone can sign with a new key."
        )
    return 0
