"""Another maker's filter, hosted by sieva.exe. foreign.cpp says what its documents mean."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import pytest
from conftest import ADD_IN, BUILD, Machine, windows_path

DOCUMENT_CLASS = "{BBBBBBBB-0000-0000-0000-00000000000D}"


def installation(number, library, model="Both", classes="CLSID"):
    handler, server = (f"{{BBBBBBBB-0000-0000-000{kind}-0000000000{number}}}" for kind in (1, 2))
    keys = {
        rf"{classes}\{handler}\{ADD_IN}": server,
        rf"{classes}\{server}\InprocServer32": {"": library, "ThreadingModel": model},
    }
    return keys | {rf".t{number}\PersistentHandler": handler}


@pytest.fixture(scope="module", autouse=True)
def installed(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("installed"))
    library = windows_path(BUILD / "foreign.dll")
    # The machine field of the header is all that the loader looks at before it refuses.
    image = bytearray((BUILD / "foreign.dll").read_bytes())
    header = int.from_bytes(image[0x3C:0x40], "little")
    image[header + 4 : header + 6] = (0x14C).to_bytes(2, "little")
    shutil.copy(BUILD / "foreign.dll", Path(os.environ["WINEPREFIX"]) / "drive_c/windows")
    machine.set_keys(
        installation("01", library)
        | installation("02", r"%SystemRoot%\foreign.dll", "Apartment")
        | installation("03", f'"{library}"')
        | installation("04", library)
        | installation("11", windows_path(machine.folder / machine.write("old.dll", image)))
        | installation("21", library, classes=r"Wow6432Node\CLSID")
        | installation("31", r"C:\gone.dll")
        | {
            ".byclass": "Orchard.Memo",
            r"Orchard.Memo\CLSID": DOCUMENT_CLASS,
            rf"CLSID\{DOCUMENT_CLASS}\PersistentHandler": "{BBBBBBBB-0000-0000-0001-000000000001}",
            ".bytype": {"Content Type": "application/x-memo"},
            r"MIME\Database\Content Type\application/x-memo": {"Extension": ".t01"},
            r".log\PersistentHandler": "{BBBBBBBB-0000-0000-0001-000000000001}",
        }
    )


def test_every_route_and_way_of_loading_leads_to_the_filter(machine):
    names = [machine.write(f"ä.{kind}", "text pears\napartment") for kind in ["t01", "T02", "t03", "byclass", "bytype"]]
    records = machine.records(*names)
    assert [record["text"] for record in records] == [
        f"pears\n{threads}" for threads in ["many threads", "one thread", *["many threads"] * 3]
    ]
    assert {(record["filter"], record["status"]) for record in records} == {("installed", "ok")}
    assert records[4]["content_type"] == "application/x-memo"
    assert not list(Path(os.environ["WINEPREFIX"]).glob("drive_c/users/*/**/sieva-*"))


def test_a_compound_file_finds_its_filter_by_class_and_is_loaded_as_a_storage(machine):
    machine.set_keys({r"CLSID\{BBBBBBBB-0000-0000-0000-00000000000E}\PersistentHandler": handler("04")})
    machine.run("storage.exe", "object", "{BBBBBBBB-0000-0000-0000-00000000000E}", "text stored")
    assert machine.sieva("text", "object") == "stored\n"


def handler(number):
    return f"{{BBBBBBBB-0000-0000-0001-0000000000{number}}}"


def test_sloppy_chunks_become_valid_ones(machine):
    orders = "title Long \nglue title\nauthor A\nauthor B\npages 7\nkeywords x,y\n"
    orders += "text ab😀 pe\nglue ars\u2029a\1b\ngerman Birnen"
    [record] = machine.records(machine.write("a.t01", orders))
    assert (record["text"], record["status"]) == ("ab😀 pears\na b\nBirnen", "ok")
    wanted = {"Title": "Long title", "Author": ["A", "B"], "Keywords": ["x", "y"], "Document.PageCount": 7}
    assert {name: record["properties"][f"System.{name}"] for name in wanted} == wanted
    chunks = [json.loads(line) for line in machine.sieva("chunks", "--json", "--flags", "0", "a.t01").splitlines()]
    assert [(chunk["kind"], chunk["lcid"]) for chunk in chunks] == [("text", 0), ("text", 0x407)]


def test_each_failure_costs_one_document_and_keeps_its_text(machine):
    orders = ["crash", "hang", "skip\ntext after", "jam", "text after"]
    names = [machine.write(f"{number}.t01", f"text before\n{order}") for number, order in enumerate(orders)]
    records = machine.records("--timeout", "5", *names, machine.write("b.t01", "locked"), code=1)
    assert [(record["status"], record["text"].split()) for record in records] == [
        ("crashed", ["before"]),
        ("timeout", ["before"]),
        ("partial", ["before", "after"]),
        ("partial", ["before"]),
        ("ok", ["before", "after"]),
        ("encrypted", []),
    ]


def test_attachments_reach_it_too(machine):
    with zipfile.ZipFile(machine.folder / "a.zip", "w") as archive:
        for name, content in [("a.t01", "crash"), ("b.t03", "text inside")]:
            archive.writestr(name, content)
    records = machine.records("a.zip", code=1)
    assert [(record["status"], record["text"].strip()) for record in records[1:]] == [("crashed", ""), ("ok", "inside")]


def test_our_filters_come_first_unless_the_configuration_says_otherwise(machine):
    names = [machine.write(name, "text pears") for name in ["a.log", "a.t01"]]
    assert [record["filter"] for record in machine.records(*names)] == ["text", "installed"]
    for config, filters in [('[override]\n".log" = "installed"', "installed"), ('disable = ["installed"]', "text")]:
        records = machine.records("--config", machine.write("sieva.toml", config), *names)
        assert [record["filter"] for record in records] == [filters] * 2


@pytest.mark.parametrize(("number", "cause"), [("11", "32-bit DLL"), ("21", "32-bit DLL"), ("31", "gone.dll")])
def test_a_dll_that_cannot_be_loaded_is_explained(machine, number, cause):
    name = machine.write(f"a.t{number}", b"\1\0\2\0")
    assert cause in machine.sieva("text", name, code=1)
    assert cause in machine.sieva("filters", name)


def test_filters_shows_each_step(machine):
    steps = machine.sieva("filters", machine.write("a.byclass", "text a"))
    for found in ["Orchard.Memo", DOCUMENT_CLASS, handler("01"), "add-in", "foreign.dll", "Both", "the DLL loads"]:
        assert found in steps
    assert any("foreign.dll" in line and ".t01" in line for line in machine.sieva("filters").splitlines())


def test_check_sees_what_the_filter_itself_does(machine):
    report = machine.sieva("check", machine.write("a.t01", "text one\nrepeat two"), code=1)
    assert "V2: chunk id 1 follows 1" in report and "I1: expected NoValues" in report
    assert "ended unexpectedly" in machine.sieva("check", machine.write("b.t01", "crash"), code=1)


def test_check_passes_a_filter_that_keeps_the_rules(machine):
    machine.sieva("register", ".docx")
    shutil.copy(Path(__file__).parents[3] / "samples/report.docx", machine.folder)
    options = ["--config", machine.write("sieva.toml", '[override]\n".docx" = "installed"'), "report.docx"]
    [hosted], [direct] = machine.records(*options), machine.records("report.docx")
    assert "1 passed" in machine.sieva("check", *options)
    machine.sieva("unregister")
    assert hosted["filter"] == "installed" and hosted["text"].split() == direct["text"].split()
    assert hosted["properties"] == direct["properties"]


def test_the_c_library_reaches_it(machine):
    assert "pears" in machine.run("c-extract.exe", machine.write("a.t01", "text pears"))
