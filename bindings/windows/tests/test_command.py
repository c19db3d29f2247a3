"""What is particular to sieva.exe. The command's other tests run under Wine as they are."""

import json
import shutil
from pathlib import Path

SAMPLES = Path(__file__).parents[3] / "samples"


def test_long_and_unicode_paths_and_wildcards(machine):
    folder = machine.folder.joinpath(*["яблоки и 梨" * 4] * 8)
    folder.mkdir(parents=True)
    (folder / "😀.txt").write_text("deep")
    relative = str(folder.relative_to(machine.folder) / "😀.txt").replace("/", "\\")
    assert len(relative) > 260 and machine.sieva("text", relative, ".") == "deep\ndeep\n"
    machine.write("a.txt", "one"), machine.write("b.txt", "two")
    assert machine.sieva("text", "*.txt") == "one\ntwo\n"


def test_properties_are_edited_in_place_and_in_a_copy(machine):
    shutil.copy(SAMPLES / "report.docx", machine.folder)
    machine.sieva("props", "report.docx", "--set", "System.Title=Урожай")
    machine.sieva("props", "report.docx", "--set-custom", "Row:int=4", "--output", "copy.docx")
    copy = json.loads(machine.sieva("props", "--json", "copy.docx"))
    assert (copy["properties"]["System.Title"], copy["custom"]["Row"]) == ("Урожай", 4)
    assert sorted(path.name for path in machine.folder.iterdir()) == ["copy.docx", "report.docx"]


def test_without_ntfs_a_plain_file_is_refused_and_untouched(machine):
    refusal = machine.sieva("props", machine.write("a.txt", "one"), "--set", "System.Title=T", code=1)
    assert "NTFS streams" in refusal and [path.read_text() for path in machine.folder.iterdir()] == ["one"]


def test_an_index_is_built_and_searched(machine):
    shutil.copytree(SAMPLES, machine.folder / "documents")
    machine.sieva("index", "documents", "--index", "index")
    assert "slides.pptx" in machine.sieva("search", "plums", "--index", "index")


def test_the_c_interface_keeps_its_contract(machine):
    assert "1 passed" in machine.run("c-contract.exe")
