"""Compares sieva with the fastest peer for each file of a folder, on one core.

A peer's time counts if it finds at least half of the words that sieva does. Tika counts only for formats of which no
other peer reads most files. Embedded documents are off, except in mail and archives.
"""

import argparse
import json
import math
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from measure import SIEVA, heading, run_peer, table, time_command
from peers import PEERS

CONTAINERS = ("message/", "application/mbox", "outlook", "tnef", "zip", "tar", "7z")


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text[:200_000].casefold()))


def read_folder(folder: Path) -> dict[str, dict[Path, set[str]]]:
    """For each filter, the files that it reads and their words."""
    files: dict[str, dict[Path, set[str]]] = defaultdict(dict)
    for line in subprocess.run([SIEVA, "extract", "--max-depth", "0", folder], capture_output=True).stdout.splitlines():
        record = json.loads(line)
        if record["status"] in ("ok", "partial") and (found := words(record["text"])):
            is_container = any(kind in record["content_type"] for kind in CONTAINERS) and record["filter"] != "epub"
            files[record["filter"] + "*" * is_container][Path(record["path"])] = found
    return files


def fastest_peers(name: str, files: dict[Path, set[str]]) -> dict[Path, float]:
    times: dict[Path, float] = {}
    for peer in sorted(PEERS, key=lambda peer: peer == "tika"):
        filters = PEERS[peer].filters
        if (filters is not None and name not in filters) or (peer == "tika" and len(times) > len(files) / 2):
            continue
        for (path, ours), result in zip(files.items(), run_peer(peer, list(files)), strict=True):
            if 2 * len(words(result.text) & ours) >= len(ours):
                times[path] = min(result.seconds, times.get(path, math.inf))
    return times


def chart(ratios: dict[str, float]) -> str:
    """Horizontal bars on a logarithmic scale that starts at half the peers' speed."""

    def x(ratio: float) -> float:
        return round(90 + 80 * math.log2(2 * min(max(ratio, 0.5), 64)), 1)

    height = 22 * len(ratios) + 60
    parts = ['<text x="90" y="16" font-weight="600">Speed, as a multiple of the fastest other extractor</text>']
    for step in (1, 2, 4, 8, 16, 32, 64):
        parts.append(f'<path d="M{x(step)} 28V{height - 24}" stroke="#8884"/>')
        parts.append(f'<text x="{x(step)}" y="{height - 8}" text-anchor="middle">{step}×</text>')
    for row, (name, ratio) in enumerate(ratios.items()):
        parts.append(f'<rect x="90" y="{34 + 22 * row}" width="{x(ratio) - 90:.1f}" height="15" fill="#14a394"/>')
        parts.append(f'<text x="82" y="{46 + 22 * row}" text-anchor="end">{name}</text>')
        parts.append(f'<text x="{x(ratio) + 6}" y="{46 + 22 * row}">{ratio:.1f}</text>')
    style = 'font-family="system-ui, sans-serif" font-size="13" fill="#7b8785"'
    return "\n".join(
        [f'<svg xmlns="http://www.w3.org/2000/svg" width="710" height="{height}" {style}>', *parts, "</svg>\n"]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--chart", type=Path, help="also write the ratios as an SVG")
    parser.add_argument("--least", type=int, default=1, help="leave out formats with fewer files")
    arguments, ratios = parser.parse_args(), {}
    heading("Filter", "Files", "MB", "Fastest peers, ms", "sieva, ms", "Ratio")
    for label, files in sorted(read_folder(arguments.folder).items()):
        name = label.rstrip("*")
        if len(files) < arguments.least or not (times := fastest_peers(name, files)):
            continue
        theirs = sum(times.values())
        # A short list is given several times over, so that start-up does not decide the figure.
        rounds = min(50, max(1, round(0.3 / theirs)))
        ours = (
            time_command(list(times) * rounds, "--jobs", "1", *([] if "*" in label else ["--max-depth", "0"])) / rounds
        )
        ratios[name], megabytes = theirs / ours, sum(path.stat().st_size for path in times) / 1e6
        table(
            [name, len(times), f"{megabytes:.1f}", f"{theirs * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{ratios[name]:.1f}×"]
        )
    if arguments.chart:
        arguments.chart.write_text(chart(dict(sorted(ratios.items(), key=lambda item: -item[1]))))


if __name__ == "__main__":
    main()
