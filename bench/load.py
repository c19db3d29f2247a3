"""Loads a server on loopback: its throughput beside `sieva extract`, and then a minute of 200 clients and mishaps."""

import argparse
import contextlib
import os
import random
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from large import made
from measure import ROOT, best_of, heading, server, table, time_command

SCRIPT = """
local requests, next = {}, 0
function init(files)
  for _, file in ipairs(files) do
    local opened = assert(io.open(file, "rb"))
    table.insert(requests, wrk.format("PUT", nil, nil, opened:read("*a")))
    opened:close()
  end
end
function request()
  next = next % #requests + 1
  return requests[next]
end
"""


def wrk(address: str, files: list[Path], clients: int, seconds: int, folder: Path) -> subprocess.Popen[str]:
    (folder / "put.lua").write_text(SCRIPT)
    options = ["-t1", f"-c{clients}", f"-d{seconds}s", "--timeout=30s", "-s", str(folder / "put.lua")]
    return subprocess.Popen(["wrk", *options, f"{address}api/extract", "--", *files], stdout=subprocess.PIPE, text=True)


def children(process: int) -> list[int]:
    return [
        int(child)
        for task in Path(f"/proc/{process}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]


def resident_megabytes(process: int) -> int:
    return round(int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{process}/status").read_text())[0]) * 1024 / 1e6)


def throughput(address: str, small: list[Path], folder: Path) -> None:
    heading("Documents", "sieva extract, per second", "Server, per second", "Share")
    alone = 2000 // len(small) * len(small) / time_command(small * (2000 // len(small)), pinned=False)
    served = float(re.findall(r"Requests/sec:\s*(\S+)", wrk(address, small, 8, 5, folder).communicate()[0])[0])
    table(["small", round(alone), round(served), f"{served / alone:.0%}"])
    large = [made(name, 10) for name in ["book.docx", "strings.xlsx", "report.pdf", "talk.pptx"]] * 4
    uploads = [word for path in large for word in ["-T", str(path), "-o", os.devnull, f"{address}api/extract"]]
    command = ["curl", "-s", "--fail", "--parallel", "--parallel-max", "4", "--no-progress-meter", *uploads]
    alone, served = time_command(large, pinned=False), best_of(3, lambda: subprocess.run(command, check=True))
    table(["large", f"{len(large) / alone:.1f}", f"{len(large) / served:.1f}", f"{alone / served:.0%}"])


def soak(process: int, address: str, files: list[Path], seconds: int, folder: Path) -> None:
    damaged = [folder / f"cut-{index}" for index in range(len(files))]
    for whole, cut in zip(files, damaged, strict=True):
        cut.write_bytes(whole.read_bytes()[: whole.stat().st_size // 2])
    load, killed, memory = wrk(address, files + damaged, 200, seconds, folder), 0, []
    while load.poll() is None:
        time.sleep(0.05)
        memory.append(resident_megabytes(process))
        # The server's own child only forks; the workers are that one's children. They come and go meanwhile.
        with contextlib.suppress(OSError, IndexError):
            os.kill(
                random.choice([worker for forker in children(process) for worker in children(forker)]), signal.SIGKILL
            )
            killed += 1
    summary = load.communicate()[0]
    unanswered = re.findall(r"(?:Socket errors|Non-2xx).*", summary)
    answered = re.findall(r"(\d+) requests in", summary)[0]
    print(f"\n{answered} requests, {killed} workers killed, errors: {unanswered or 'none'}")
    print("MB resident, at each sixth of the time:", *memory[len(memory) // 6 - 1 :: len(memory) // 6])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", type=Path, nargs="?", default=ROOT / "samples", help="its files under 64 KiB are used"
    )
    parser.add_argument("--seconds", type=int, default=60)
    arguments = parser.parse_args()
    small = [path for path in sorted(arguments.folder.rglob("*")) if path.is_file() and path.stat().st_size < 65536]
    with tempfile.TemporaryDirectory() as folder, server() as (process, address):
        throughput(address, small[:2000], Path(folder))
        soak(process, address, small[:200], arguments.seconds, Path(folder))


if __name__ == "__main__":
    main()
