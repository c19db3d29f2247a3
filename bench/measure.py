"""What the benchmarks share: running sieva, its server and the peers, and timing them."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent
TARGET = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
SIEVA = str(TARGET / "release/sieva")
ONE_CORE = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]


@dataclass
class PeerResult:
    seconds: float = 0
    text: str = ""
    megabytes: float = 0


def best_of(rounds: int, work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(rounds))


def listing(paths: Sequence[Path]) -> bytes:
    return "".join(f"{path}\n" for path in paths).encode()


def time_command(paths: Sequence[Path], *options: str, pinned: bool = True) -> float:
    """The best wall time of the whole `sieva extract`: start-up, isolation, properties and JSON included."""
    command = [*(ONE_CORE if pinned else []), SIEVA, "extract", "--files-from", "-", *options]
    quiet = subprocess.DEVNULL
    return best_of(3, lambda: subprocess.run(command, input=listing(paths), stdout=quiet, stderr=quiet))


def run_peer(name: str, paths: Sequence[Path]) -> list[PeerResult]:
    """The peer's best CPU time for each file, on one core with its library loaded. A crash or hang costs one file."""
    with tempfile.NamedTemporaryFile("r+") as output:
        results: list[PeerResult] = []
        while len(results) < len(paths):
            command = [*ONE_CORE, sys.executable, str(ROOT / "bench/peers.py"), name, output.name]
            with contextlib.suppress(subprocess.TimeoutExpired):
                left = paths[len(results) :]
                subprocess.run(command, input=listing(left), capture_output=True, timeout=120 + len(left))
            results += [PeerResult(**json.loads(line)) for line in output if line.endswith("\n")] + [PeerResult()]
        return results[: len(paths)]


@contextlib.contextmanager
def server(*launcher: str) -> Iterator[tuple[int, str]]:
    """The process id and the address of a `sieva serve` on loopback."""
    with subprocess.Popen([*launcher, SIEVA, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            yield process.pid, re.findall(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def table(*rows: Sequence[object]) -> None:
    """Prints rows of a Markdown table."""
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def heading(*columns: str) -> None:
    table(columns, ["---"] + ["--:"] * (len(columns) - 1))
