#!/usr/bin/env python3
"""Times `sieva index` and `sieva search` on generated documents, beside Recoll on the same folder. Linux only.

Recoll needs Debian's recollcmd, python3-lxml, poppler-utils, antiword and unrtf. It lowers its own priority, so the
ratio means something only on an idle machine.
"""

import argparse
import itertools
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

# The common words of each language. Rare words are made up from syllables and the language's endings.
LANGUAGES = [
    ("the of and to in that is for with was this have from which their would there been contract report", "s ed ing"),
    ("der die und in den von zu das mit sich des auf für ist nicht eine auch werden Verträge Bericht", "en ung lich"),
    ("de la que el en y los del se las por un para con una sus como pero canciones informe", "os ado ción"),
]
SYLLABLES = [start + end for start in "bcdfghlmnprstv" for end in ["a", "e", "i", "o", "u", "an", "er"]]
QUERIES = ["Vertrag", "the", "contract report -informe", '"of the"', "con*", "report type:pdf modified:>2020"]
SEARCH_RUNS = 11
SCHEMAS = "http://schemas.openxmlformats.org"


class Prose:
    """Text in one language whose words follow Zipf's law, as real ones do."""

    def __init__(self, common: str, endings: str, dice: random.Random) -> None:
        stems = ["".join(dice.choices(SYLLABLES, k=dice.randint(2, 4))) for _ in range(50_000)]
        self.words = common.split() + [stem + dice.choice(["", *endings.split()]) for stem in stems]
        self.weights = list(itertools.accumulate(1 / rank for rank in range(1, len(self.words) + 1)))
        self.dice = dice

    def paragraphs(self) -> list[str]:
        length = min(20_000, 20 + int(self.dice.lognormvariate(5.3, 1)))
        words = self.dice.choices(self.words, cum_weights=self.weights, k=length)
        return [" ".join(words[start : start + 60]) + "." for start in range(0, length, 60)]


def write_txt(path: Path, paragraphs: list[str]) -> None:
    path.write_text("\n\n".join(paragraphs), encoding="utf-8")


def write_html(path: Path, paragraphs: list[str]) -> None:
    head = f'<!DOCTYPE html><html><head><meta charset="utf-8"><title>{paragraphs[0][:30]}</title></head><body>'
    path.write_text(head + "".join(f"<p>{text}</p>" for text in paragraphs) + "</body></html>", encoding="utf-8")


def write_docx(path: Path, paragraphs: list[str]) -> None:
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    body = "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in paragraphs)
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types">'
        f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>',
        "_rels/.rels": f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r1" '
        f'Type="{SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/>'
        "</Relationships>",
        "word/document.xml": f'<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main">'
        f"<w:body>{body}</w:body></w:document>",
        "docProps/core.xml": f'<coreProperties xmlns="{SCHEMAS}/package/2006/metadata/core-properties"/>',
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in parts.items():
            package.writestr(name, content)


def write_pdf(path: Path, paragraphs: list[str]) -> None:
    words = " ".join(paragraphs).split()
    lines = [" ".join(words[start : start + 8]) for start in range(0, len(words), 8)]
    pages = [lines[start : start + 50] for start in range(0, len(lines), 50)]
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        content = "BT /F 10 Tf 14 TL 40 800 Td " + " ".join(f"({line})'" for line in page) + " ET"
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(file)}\n%%EOF\n"
    path.write_bytes((file + table + trailer).encode("cp1252"))


WRITERS: dict[str, Callable[[Path, list[str]], None]] = {
    "txt": write_txt,
    "html": write_html,
    "docx": write_docx,
    "pdf": write_pdf,
}


def generate(folder: Path, count: int, formats: list[str]) -> None:
    dice = random.Random(1)
    languages = [Prose(common, endings, dice) for common, endings in LANGUAGES]
    for number in range(count):
        extension = formats[number % len(formats)]
        path = folder / f"{number // 1000:03}" / f"note-{number}.{extension}"
        path.parent.mkdir(parents=True, exist_ok=True)
        WRITERS[extension](path, dice.choice(languages).paragraphs())


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    # Of the main process. Mapped index files are left out, since the kernel takes those pages back at will.
    peak_heap_mb: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu_seconds:.2f} s of CPU, peak heap {self.peak_heap_mb:.0f} MB"


def measure(command: Sequence[str | Path], log: Path) -> Cost:
    started, before, heap = time.perf_counter(), os.times(), 0
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            heap = max([heap, *(int(line.split()[1]) for line in status if line.startswith("RssAnon"))])
            time.sleep(0.01)
    if process.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{log.read_text()[-2000:]}")
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    return Cost(time.perf_counter() - started, cpu, heap / 1000)


def output_of(command: Sequence[str | Path]) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def median_milliseconds(command: Sequence[str | Path]) -> float:
    times = []
    for _ in range(SEARCH_RUNS):
        started = time.perf_counter()
        output_of(command)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times)


def megabytes(folder: Path) -> str:
    return f"{sum(path.stat().st_size for path in folder.rglob('*') if path.is_file()) / 1e6:.0f} MB"


def run_sieva(sieva: Path, documents: Path, work: Path) -> Cost:
    index, log = work / "index", work / "sieva.log"
    shelves = sorted((documents / "generated").iterdir())
    quarter = shelves[: max(1, len(shelves) // 4)]
    cost = measure([sieva, "index", *quarter, "--index", work / "quarter"], log)
    print(f"sieva, {len(quarter)} of {len(shelves)} generated folders: {cost}")
    first = measure([sieva, "index", documents, "--index", index], log)
    print(f"sieva, everything: {first}; the index takes {megabytes(index)}")
    print(f"sieva, unchanged: {measure([sieva, 'index', documents, '--index', index], log)}")
    for query in QUERIES:
        print(f"sieva search {query}: {median_milliseconds([sieva, 'search', query, '--index', index]):.1f} ms")
    hits = output_of([sieva, "search", "canciones", "--index", index, "--json", "--limit", "0"]).count("\n")
    print(f"sieva finds canciones in {hits} documents")
    return first


def run_recoll(documents: Path, work: Path) -> Cost:
    settings, log = work / "recoll", work / "recoll.log"
    settings.mkdir()
    # Its defaults, except that it builds no spelling dictionary, for which sieva has no counterpart.
    (settings / "recoll.conf").write_text(f'topdirs = "{documents}"\nnoaspell = 1\nloglevel = 1\n')
    first = measure(["recollindex", "-c", settings], log)
    print(f"Recoll, everything: {first}; the index takes {megabytes(settings)}")
    print(f"Recoll, unchanged: {measure(['recollindex', '-c', settings], log)}")
    hits = output_of(["recollq", "-c", settings, "-b", "-n", "0", "canciones"]).count("\n")
    print(f"Recoll finds canciones in {hits} documents")
    if (missing := settings / "missing").exists() and missing.read_text():
        print(f"Recoll lacks helpers, and skipped their formats:\n{missing.read_text()}")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sieva", type=Path, default=Path(__file__).parents[1] / "target/release/sieva")
    parser.add_argument("--documents", type=int, default=100_000, help="how many to generate")
    parser.add_argument("--formats", nargs="+", choices=WRITERS, default=list(WRITERS), help="in equal shares")
    parser.add_argument("--corpus", type=Path, help="a folder of real documents to add")
    parser.add_argument("--no-recoll", action="store_true")
    options = parser.parse_args()
    if not options.no_recoll and not shutil.which("recollindex"):
        parser.error("recollindex is not installed")
    with tempfile.TemporaryDirectory(prefix="search-bench-") as name:
        work, documents = Path(name), Path(name) / "documents"
        generate(documents / "generated", options.documents, options.formats)
        if options.corpus:
            shutil.copytree(options.corpus, documents / "corpus")
        os.sync()
        print(f"{options.documents} generated documents; {megabytes(documents)} in all; {os.cpu_count()} cores")
        ours = run_sieva(options.sieva, documents, work)
        if not options.no_recoll:
            print(f"sieva indexes {run_recoll(documents, work).seconds / ours.seconds:.1f} times as fast as Recoll")


if __name__ == "__main__":
    main()
