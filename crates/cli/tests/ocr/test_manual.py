"""The `console` blocks of the manual, which show what a command prints. Some need an engine."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from scans import MODELS, SIEVA

ROOT = Path(__file__).parents[4]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("**/*.md"))]
EXAMPLES = [found for page in PAGES for found in re.findall(r"```console\n\$ (.*?)\n(.*?)```", page.read_text(), re.S)]
assert EXAMPLES


@pytest.mark.parametrize(("command", "output"), EXAMPLES, ids=[command for command, _ in EXAMPLES])
def test_a_command_prints_what_the_manual_shows(command, output, tmp_path):
    search_path = f"{Path(SIEVA).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": search_path, "SIEVA_OCR_MODELS": str(MODELS / "v6")}
    environment["XDG_DATA_HOME"] = str(tmp_path)
    printed = subprocess.check_output(["bash", "-c", command], cwd=ROOT, env=environment, text=True)
    assert printed.replace(str(ROOT.resolve()), "/home/ada").strip() == output.strip()
