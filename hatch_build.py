"""Builds the portal's bundle into a wheel, so that installing the wheel needs no Node."""

import shutil
import subprocess
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PortalBundle(BuildHookInterface):
    def initialize(self, version, build_data):
        npm = shutil.which("npm")
        if npm is None:
            raise RuntimeError("Building xsession from source needs Node 20 or later, with npm on the PATH.")
        # A checkout keeps its type checker and linter; a build needs neither.
        omit = [] if version == "editable" else ["--omit=dev"]
        if not Path(self.root, "node_modules").is_dir():
            install = [npm, "ci", "--ignore-scripts", "--no-audit", "--no-fund", *omit]
            subprocess.run(install, cwd=self.root, check=True)
        subprocess.run([npm, "run", "build"], cwd=self.root, check=True)
