"""Times the same files through the command, Rust, Python and .NET, on one core. `load.py` times HTTP."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from large import made
from measure import ONE_CORE, ROOT, TARGET, heading, listing, table, time_command

# Each program reads the paths on its standard input three times, and prints the best time in seconds.
PYTHON = """
import sys, timeit, sieva
paths = sys.stdin.read().splitlines()
print(min(timeit.repeat(lambda: sum(len(sieva.extract(path).text) for path in paths), number=1, repeat=3)))
"""


def build(folder: str) -> dict[str, list[str]]:
    script = f"""source scripts/common.sh; use_dotnet
        cargo build --release --quiet -p sieva --example time_files
        "{sys.executable}" -m pip install -q --root-user-action ignore --target "$0/python" ./bindings/python
        scripts/pack-nuget
        export NUGET_PACKAGES=$0/packages
        dotnet build bench/dotnet -c Release --source "$TARGET/nuget" -o "$0/dotnet" -v quiet"""
    subprocess.run(["bash", "-c", script, folder], cwd=ROOT, check=True, stdout=sys.stderr)
    return {
        "Rust": [str(TARGET / "release/examples/time_files")],
        "Python": ["env", f"PYTHONPATH={folder}/python", sys.executable, "-c", PYTHON],
        ".NET": [f"{os.environ['TOOLS']}/dotnet/lib/dotnet/dotnet", f"{folder}/dotnet/TimeFiles.dll"],
    }


def main() -> None:
    small = [[path] * 1000 for path in sorted((ROOT / "samples").iterdir())]
    large = [[made(name, 10)] * 3 for name in ["book.docx", "orders.xlsx", "report.pdf", "talk.pptx", "page.html"]]
    with tempfile.TemporaryDirectory() as folder:
        programs = build(folder)
        heading("Microseconds for each file", "Command", *programs)
        for paths in small + large:
            times = [
                subprocess.check_output([*ONE_CORE, *program], input=listing(paths)) for program in programs.values()
            ]
            seconds = [time_command(paths, "--jobs", "1"), *map(float, times)]
            table([Path(paths[0]).name, *(round(each / len(paths) * 1e6) for each in seconds)])


if __name__ == "__main__":
    main()
