"""Runs the Windows build under Wine. scripts/test.d/windows builds the programs and sets the environment."""

import json
import os
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["WINDOWS_BUILD"])
CLASSES = r"HKEY_LOCAL_MACHINE\SOFTWARE\Classes"
ADD_IN = r"PersistentAddinsRegistered\{89BCB740-6119-101A-BCB7-00DD010655AF}"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


class Machine:
    """A Windows machine, with a current folder."""

    def __init__(self, folder):
        self.folder = folder

    def run(self, program, *arguments, code=0):
        program = BUILD / program if program.endswith(".exe") else program
        done = subprocess.run(["wine", program, *arguments], cwd=self.folder, capture_output=True, timeout=900)
        output, errors = done.stdout.decode(), done.stderr.decode(errors="replace")
        assert done.returncode == code, output + errors
        return output if code == 0 else output + errors

    def sieva(self, *arguments, code=0):
        return self.run("sieva.exe", *arguments, code=code)

    def records(self, *arguments, code=0):
        lines = self.sieva("extract", *arguments, code=code).splitlines()
        return [json.loads(line) for line in lines if line.startswith("{")]

    def write(self, name, content):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def set_keys(self, keys):
        """Sets keys of the machine's classes: each to its default value, to a dict of values, or to None to go."""
        lines = ["REGEDIT4"]
        for key, values in keys.items():
            lines.append(f"[{'-' if values is None else ''}{CLASSES}\\{key}]")
            for name, value in ({"": values} if isinstance(values, str) else values or {}).items():
                lines.append(f"{json.dumps(name) if name else '@'}={json.dumps(value)}")
        self.run("reg", "import", self.write("keys.reg", "\r\n".join([*lines, ""])))

    def registry(self):
        self.run("reg", "export", r"HKLM\SOFTWARE", "software.reg", "/y")
        return (self.folder / "software.reg").read_text("utf-16")


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)
