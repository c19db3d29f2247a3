"""What is particular to an index in a folder."""

import zipfile
from pathlib import Path

from conftest import sieva


def test_it_is_private_and_never_indexes_itself(library):
    library.write({"a.txt": "word"})
    folder = library.root / "index"
    folder.mkdir(mode=0o755)
    library.store = ["--index", folder]
    library.index()
    assert "0 added" in library.index() and library.found("*") == "a.txt"
    assert [path for path in [folder, *folder.rglob("*")] if path.stat().st_mode & 0o077] == []


def test_a_foreign_folder_and_a_later_format_are_refused_untouched(library):
    assert "no index here" in sieva("search", "a", *library.store, code=1).stderr
    library.folder.mkdir()
    (library.folder / "thesis.txt").write_text("mine")
    assert "no sieva index" in library.index(code=1)
    assert [path.name for path in library.folder.iterdir()] == ["thesis.txt"]
    (library.folder / "sieva-format").write_text("99\n")
    assert "format 99" in library.index(code=1)
    assert "format 99" in sieva("search", "a", *library.store, code=1).stderr


def test_a_second_writer_is_refused(library):
    with library.start("--watch") as watcher:
        try:
            watcher.stderr.readline()
            assert "already writing" in library.index(code=1)
        finally:
            watcher.kill()
    library.index()


def test_an_index_of_format_1_opens_whole(library):
    """format-1.zip is an index of the samples and of de.txt in a ZIP, under /srv/orchard. It is never made again."""
    with zipfile.ZipFile(Path(__file__).with_name("format-1.zip")) as stored:
        stored.extractall(library.folder)
    [hit] = library.hits("11100 title:budget project:orchard type:xlsx size:>1000 modified:>2020")
    assert (hit["path"], hit["location"]) == ("/srv/orchard/budget.xlsx", {"inner": [], "sheet": "Costs", "cell": "B3"})
    assert library.found("Vertrag 東京") == "letters.zip>de.txt"
    assert library.found('"late frost"') == "report.docx report.pdf"
    library.write({"new.txt": "frost"})
    library.index()
    assert "5 removed" in sieva("index", "/srv/orchard", "--forget", *library.store).stderr
    assert library.found("*") == "new.txt"
