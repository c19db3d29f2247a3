"""Words, languages, the query language, and the place of a hit."""

import json
import os

import pytest
from conftest import SAMPLES, Library, archive, docx, sieva

GERMAN = "Die Verträge wurden gestern von beiden Seiten unterschrieben und liegen jetzt in der Verwaltung."
RUSSIAN = "Мы подписали новые договоры с поставщиками и отправили их в бухгалтерию на прошлой неделе."
MAIL = "From ada@example.org Mon Jan  1 00:00:00 2024\nFrom: Ada <ada@example.org>\nSubject: {}\n\n{}\n\n"
FILLER = "".join(f"filler line {number}\n" for number in range(9000))


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    library = Library(tmp_path_factory.mktemp("mixed"))
    library.write({sample.name: sample.read_bytes() for sample in SAMPLES.iterdir()})
    library.write(
        {
            "de.txt": GERMAN + " Verträge, Verträge.",
            "exact.txt": "Der Vertrag ist kurz, aber niemand in der Straße hat ihn bisher gelesen oder verstanden.",
            "es.txt": "Las canciones de mi abuela se cantan todavía en las fiestas del pueblo durante el verano.",
            "ru.docx": docx([("en-US", RUSSIAN)]),
            "zh.txt": "我们在北京大学图书馆讨论了合同。",
            "ja.txt": "東京都でガイドブックを買いました。ＦＵＬＬＷＩＤＴＨ",
            "kyoto.txt": "京都の寺を見ました。",
            "ko.txt": "우리는 학교에서 한국어를 공부합니다.",
            "th.txt": "ฉันชอบกินข้าวผัดที่ร้านอาหาร",
            "glued.docx": docx([("en-GB", "a water"), ("fr-FR", "melon rind")], [("en-GB", "peel")]),
            "wrapped.txt": "the notice\nperiod ends\n\nquietly, by e-mail",
            "annual_accounts.bin": bytes(range(256)),
            "long.txt": f"aardvark\n{FILLER}zebra crossing",
            "other-long.txt": f"aardvark\n{FILLER}",
            "unbroken.txt": " ".join(f"w{number}" for number in range(20_000)),
            "rows.csv": "".join(f"row{number},value{number}\n" for number in range(9000)),
            "box.mbox": MAIL.format("Lunch", "soup") + MAIL.format("Picnic", "sandwiches"),
            "nest.zip": archive({"in.zip": archive({"deep.txt": "pangolin \x1b[31m"})}),
        }
    )
    os.utime(library.root / "es.txt", (0, 1_583_020_799))  # The last second of February 2020.
    custom = ["--set-custom", "Cost centre=North Wing", "--set-custom", "Amount=1250.5"]
    sieva("props", library.root / "glued.docx", "--set", "Title=Fruit salads", "--set", "Author=Ada King", *custom)
    library.index()
    return library


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Vertrag", "de.txt exact.txt"),
        ('"Vertrag"', "exact.txt"),
        ("canción", "es.txt"),
        ("TODAVIA", "es.txt"),
        ("strasse", "exact.txt"),
        ("договор", "ru.docx"),
        ("language:ru", "ru.docx"),
        ("图书馆", "zh.txt"),
        ("北京合同", "zh.txt"),
        ('"北京合同"', ""),
        ("ｶﾞｲﾄﾞ fullwidth", "ja.txt"),
        ("학교", "ko.txt"),
        ("อาหาร", "th.txt"),
        ('"watermelon rind"', "glued.docx"),
        ("melon", ""),
        ('"rind peel"', ""),
        ('"salads ada" OR "king fruit"', ""),
        ('"notice period"', "wrapped.txt"),
        ('"ends quietly"', ""),
        ("“notice per”* e-mail", "wrapped.txt"),
        ("waterm*", "glued.docx"),
        ("accounts", "annual_accounts.bin"),
        ("status:unsupported", "annual_accounts.bin"),
        ("(soup OR pangolin) AND NOT lunch", "nest.zip>in.zip>deep.txt"),
        ("aardvark zebra", "long.txt"),
        ("aardvark -zebra", "other-long.txt"),
        ("zebra type:txt size:>100kb", "long.txt"),
        ("NOT (NOT aardvark OR zebra)", "other-long.txt"),
        ("author:king title:salad", "glued.docx"),
        ("title:king", ""),
        ("title:(salads OR budget)", "budget.xlsx glued.docx"),
        ("type:pdf", "report.pdf"),
        ("type:application/pdf pages:1", "report.pdf"),
        ("type:pdf pages:>1", ""),
        ("modified:2020-02", "es.txt"),
        ("modified:2019..2020-02-29", "es.txt"),
        ("modified:2020-03..2020", ""),
        ('"cost centre":"north wing" amount:>1250 amount:<=1250.5', "glued.docx"),
        ("amount:*", "glued.docx"),
        ("System.Title:salads", "glued.docx"),
        (
            " OR ".join(["pangolin", *(f"absent{letter}{other}" for letter in "abcdef" for other in "ghijklmnop")]),
            "nest.zip>in.zip>deep.txt",
        ),
    ],
)
def test_finds(mixed, query, expected):
    assert mixed.found(query) == expected


def test_exact_forms_and_whole_words_rank_first(mixed):
    assert mixed.ranked("Vertrag") == ["exact.txt", "de.txt"]
    assert mixed.ranked("Verträge") == ["de.txt", "exact.txt"]
    assert mixed.ranked("京都") == ["kyoto.txt", "ja.txt"]


def test_a_phrase_is_found_across_the_parts_of_a_document(mixed):
    chunks = sieva("chunks", "--json", "--flags", "none", mixed.root / "unbroken.txt").stdout.splitlines()
    first, second = (json.loads(line)["text"].split() for line in chunks[:2])
    assert mixed.found(f'"{" ".join(first[-3:] + second[:3])}"') == "unbroken.txt"


@pytest.mark.parametrize(
    ("query", "place", "marked"),
    [
        ("11100", {"sheet": "Costs", "cell": "B3"}, ["11100"]),
        ("value8000", {"cell": "B8001"}, ["value8000"]),
        ("plum slope", {"slide": 2}, ["plums", "slope"]),
        ('"late frost" type:pdf', {"page": 1}, ["late frost"]),
        ("sandwich from:ada", {}, ["sandwiches"]),
        ("pangolins", {"inner": ["in.zip", "deep.txt"]}, ["pangolin"]),
        ("图书馆", {}, ["图书馆"]),
        ("zebra size:>1", {}, ["zebra"]),
        ("author:king", {}, ["King"]),
    ],
)
def test_a_hit_has_its_place_and_its_words(mixed, query, place, marked):
    [hit] = mixed.hits(query)
    assert hit["location"].items() >= {"inner": hit["inner"], **place}.items()
    assert bool(hit["inner"]) == hit["path"].endswith((".mbox", ".zip"))
    assert [hit["snippet"][start:end] for start, end in hit["highlights"]] == marked


def test_pages_of_hits_neither_repeat_nor_miss(mixed):
    everything = mixed.ranked("*")
    assert len(everything) == len(set(everything)) > 20
    assert mixed.ranked("*", "--limit", 7) + mixed.ranked("*", "--limit", 99, "--offset", 7) == everything


def test_hits_are_safe_for_a_terminal(mixed):
    output = sieva("search", "pangolin", *mixed.store).stdout
    assert "nest.zip, in in.zip > deep.txt\n    [pangolin]" in output and "\x1b" not in output


@pytest.mark.parametrize(
    ("query", "pointer", "words"),
    [
        ('a "b c', "  ^", "never closed"),
        ("(a OR b", "^", "never closed"),
        ("a) b", " ^", "closes nothing"),
        ("a AND", "  ^^^", "after it"),
        ("OR a", "^^", "before it"),
        ("pages:>ten", "      ^^^^", "a number"),
        ("modified:2020-13", "         ^^^^^^^", "a date"),
        ("size:9..1", "     ^^^^", "ends before"),
        ("東京 title: x", "     ^^^^^^", "needs a value"),
        ("a*b", " ^", "only end"),
        ("System.Nope:1", "^^^^^^^^^^^", "no property"),
        ("(" * 40 + "a", " " * 17 + "^", "nested"),
        ("?!", "^^", "no word"),
    ],
)
def test_a_malformed_query_is_pointed_at(mixed, query, pointer, words):
    message, shown, under = sieva("search", query, *mixed.store, code=2).stderr.splitlines()
    assert words in message and (shown, under) == ("  " + query, "  " + pointer)


def test_text_too_short_to_tell_takes_the_system_language(library):
    library.write({"a.txt": "Häuser"})
    library.index(LC_ALL="de_DE.UTF-8", LANGUAGE="")
    assert library.found("Haus") == "a.txt"


def test_extract_and_chunks_mark_what_they_detect(library):
    library.write({"a.docx": docx([("en-US", RUSSIAN)], [("fr-FR", "chat")]), "de.txt": GERMAN})
    output = sieva("chunks", "--json", "--detect-language", library.root / "a.docx").stdout
    chunks = [chunk for chunk in map(json.loads, output.splitlines()) if chunk["kind"] == "text"]
    assert [(chunk["locale"], chunk["lcid"], chunk["detected"]) for chunk in chunks] == [
        ("ru", 0x19, True),
        ("fr-FR", 0x40C, False),
    ]
    for options, expected in [(["--detect-language"], "de"), ([], None)]:
        record = json.loads(sieva("extract", *options, library.root / "de.txt").stdout)
        assert (record["properties"].get("Sieva.DetectedLanguage"), record["text"].strip()) == (expected, GERMAN)
