"""Runs the real command on an index in a folder or, if OPENSEARCH holds an address, on that cluster."""

import io
import json
import os
import subprocess
import time
import uuid
import zipfile
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[3] / "samples"
SIEVA = os.environ["SIEVA"]
OPENSEARCH = os.environ.get("OPENSEARCH")


def sieva(*arguments, code=0, **environment):
    environment = {**os.environ, "LC_ALL": "C", **environment}
    run = subprocess.run([SIEVA, *map(str, arguments)], capture_output=True, text=True, env=environment, timeout=200)
    assert run.returncode == code, run.stderr
    return run


def archive(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as bundle:
        for name, content in members.items():
            bundle.writestr(name, content)
    return data.getvalue()


def docx(*paragraphs):
    """Each paragraph is a list of runs, and each run a language and its text."""
    run = '<w:r><w:rPr><w:lang w:val="{}"/></w:rPr><w:t xml:space="preserve">{}</w:t></w:r>'
    body = "".join(f"<w:p>{''.join(run.format(*each) for each in runs)}</w:p>" for runs in paragraphs)
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(SAMPLES / "report.docx") as sample:
        members = {name: sample.read(name) for name in ["[Content_Types].xml", "_rels/.rels"]}
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return archive({**members, "word/document.xml": document})


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


class Library:
    """A folder of documents and its index."""

    def __init__(self, place):
        self.root, self.folder, self.name = place / "documents", place / "index", uuid.uuid4().hex
        self.root.mkdir()
        self.store = ["--opensearch", f"{OPENSEARCH}/{self.name}"] if OPENSEARCH else ["--index", self.folder]

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)

    def index(self, *options, **keywords):
        return sieva("index", self.root, *self.store, *options, **keywords).stderr

    def start(self, *options):
        return subprocess.Popen([SIEVA, "index", self.root, *self.store, *options], stderr=subprocess.PIPE, text=True)

    def hits(self, query, *options):
        output = sieva("search", *self.store, "--json", *(options or ["--limit", 0]), "--", query).stdout
        return [json.loads(line) for line in output.splitlines()]

    def ranked(self, query, *options):
        return [">".join([Path(hit["path"]).name, *hit["inner"]]) for hit in self.hits(query, *options)]

    def found(self, query):
        return " ".join(sorted(self.ranked(query)))


@pytest.fixture
def library(tmp_path):
    return Library(tmp_path)
