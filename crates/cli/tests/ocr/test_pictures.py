"""Pictures that are files of their own."""

import random
import struct
import subprocess

import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from scans import FONT, LINES, WORDS, extract, kinds, picture, run, saved, write

WORD = picture(["Ferry 10"], (180, 90))


def test_every_kind_of_file_gives_the_same_words(tmp_path):
    bilevel, clear = WORD.point(lambda level: 255 * (level > 128)).convert("1"), Image.new("RGBA", WORD.size, "white")
    clear.putalpha(WORD.point(lambda level: 255 - level))
    (exif := Image.Exif())[0x0112] = 5
    files = {
        "grey.png": saved(WORD),
        "deep.png": saved(WORD.convert("I").point(lambda level: level * 257).convert("I;16")),
        "white-on-nothing.png": saved(clear),
        "colour.jpg": saved(WORD.convert("RGB"), "JPEG", progressive=True),
        "inks.jpg": saved(WORD.convert("CMYK"), "JPEG"),
        "mirrored.jpg": saved(WORD.transpose(Image.Transpose.TRANSPOSE), "JPEG", exif=exif),
        "misnamed.jpg": saved(WORD, "GIF"),
        "a.bmp": saved(bilevel, "BMP"),
        "a.webp": saved(WORD, "WEBP"),
        "palette.tif": saved(WORD.convert("RGB").quantize(16), "TIFF", compression="tiff_lzw"),
        "jpeg.tif": saved(WORD.convert("YCbCr"), "TIFF", compression="jpeg"),
        "plain.tif": saved(bilevel, "TIFF"),
        "huffman.tif": saved(bilevel, "TIFF", compression="tiff_ccitt"),
        "group3.tif": saved(bilevel, "TIFF", compression="group3"),
        "group4.tif": saved(bilevel, "TIFF", compression="group4"),
    }
    for name, data in files.items():
        write(tmp_path, name, data)
    for name, options in {"fax": "-c g3:2d:fill -f lsb2msb -r 16", "tiles": "-c g4 -t -w 64 -l 32 -B"}.items():
        subprocess.run(["tiffcp", *options.split(), tmp_path / "plain.tif", tmp_path / f"{name}.tif"], check=True)
    found = {record["path"]: (record["text"].split(), record["status"]) for record in extract(tmp_path)}
    assert found == {str(path): (["Ferry", "10"], "ok") for path in tmp_path.iterdir()}


@pytest.mark.parametrize("degrees", [4, 90, 180, 270])
def test_a_page_may_lie_any_way(tmp_path, degrees):
    turned = picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    [record] = extract(write(tmp_path, "a.png", saved(turned)))
    assert (record["text"].split(), record["status"]) == (WORDS, "ok")


def test_version_4_of_the_models_reads_too(tmp_path):
    [record] = extract(write(tmp_path, "a.png", saved(picture(["Harbour", "Monday"]))), models="v4")
    assert record["text"].split() == ["Harbour", "Monday"]


def test_each_page_of_a_fax_is_read_and_has_its_boxes_in_points(tmp_path):
    pages = [picture([word], (240, 90)).resize((240, 45)) for word in ("North", "East", "South")]
    fax = saved(pages[0], "TIFF", save_all=True, append_images=pages[1:], dpi=(144, 72))
    [record] = extract("--blocks", write(tmp_path, "fax.tif", fax))
    assert [(block["page"], block["text"]) for block in record["blocks"] if "text" in block and block["text"]] == [
        (1, "North"),
        (2, "East"),
        (3, "South"),
    ]
    block = record["blocks"][-1]
    assert block["recognised"] and block["confidence"] > 0.9
    assert block["box"] == pytest.approx([15, 17, 53, 30], abs=4)


def test_a_first_page_that_cannot_be_read_costs_only_itself(tmp_path):
    def fax(first):
        return saved(first, "TIFF", save_all=True, append_images=[WORD])

    bits, impossible = (struct.pack("<HHIH", 258, 3, 1, count) for count in (8, 0))
    files = [(fax(Image.new("L", (400, 400))), "limit"), (fax(WORD).replace(bits, impossible, 1), "needs_ocr")]
    for data, kind in files:
        [record] = extract("--ocr-pixel-limit", "100000", write(tmp_path, "a.tif", data))
        assert (record["text"].split(), kinds(record)) == (["Ferry", "10"], [(kind, 1)])


def test_a_scan_has_headings_lists_and_tables(tmp_path):
    page = Image.new("L", (520, 440), 255)
    draw, body = ImageDraw.Draw(page), ImageFont.truetype(FONT, 20)
    draw.text((30, 16), "Winter fares", font=ImageFont.truetype(FONT, 36), fill=0)
    draw.text((30, 80), "The harbour office has changed what the", font=body, fill=0)
    draw.text((30, 105), "ferry costs, and these now travel free:", font=body, fill=0)
    for y, item in ((150, "children under seven"), (178, "bicycles and prams")):
        draw.ellipse((42, y + 10, 49, y + 17), fill=0)
        draw.text((66, y), item, font=body, fill=0)
    for row, cells in enumerate([("Route", "Fare"), ("Island", "12.50"), ("Cape", "31.00")]):
        for column, cell in enumerate(cells):
            x, y = 30 + 200 * column, 250 + 44 * row
            draw.rectangle((x, y, x + 200, y + 44), outline=0, width=2)
            draw.text((x + 14, y + 10), cell, font=body, fill=0)
    assert run("text", "--markdown", write(tmp_path, "a.png", saved(page))).stdout.strip().split("\n\n") == [
        "# Winter fares",
        "The harbour office has changed what the ferry costs, and these now travel free:",
        "- children under seven\n- bicycles and prams",
        "| Route | Fare |\n| --- | --- |\n| Island | 12.50 |\n| Cape | 31.00 |",
    ]


def test_columns_are_read_one_after_the_other_and_broken_words_are_joined(tmp_path):
    left = ["The harbour office has now de-", "cided that the first ferry of the", "day will leave an hour later."]
    right = ["Those who live on the islands", "may still ask for a boat at any", "time, and pay the usual fare."]
    page, font = Image.new("L", (620, 110), 255), ImageFont.truetype(FONT, 17)
    for x, lines in ((20, left), (322, right)):
        for row, line in enumerate(lines):
            ImageDraw.Draw(page).text((x, 20 + 23 * row), line, font=font, fill=0)
    [record] = extract(write(tmp_path, "a.png", saved(page)))
    assert record["text"].split() == " ".join(left + right).replace("- ", "").split()


def test_a_photograph_without_words_is_ok_and_clean(tmp_path):
    noise = Image.frombytes("L", (16, 12), random.Random(1).randbytes(192))
    path = write(tmp_path, "a.jpg", saved(noise.resize((320, 240)).filter(ImageFilter.GaussianBlur(6)), "JPEG"))
    [record] = extract(path)
    assert (record["text"], record["status"]) == ("", "ok")
    assert run("scan", "--phrase", "secret", path).returncode == 0
    assert run("scan", "--phrase", "secret", "--ocr", "never", path).returncode == 3


@pytest.mark.parametrize("kind", ["GIF", "PNG", "WEBP"])
def test_words_in_a_later_frame_of_an_animation_are_never_clean(tmp_path, kind):
    film = saved(WORD, kind, save_all=True, append_images=[picture(["secret"], WORD.size)])
    assert run("scan", "--phrase", "secret", write(tmp_path, "film", film)).returncode == 3


@pytest.mark.parametrize("line", ["המעבורת יוצאת ביום שני בבוקר", "Паром отходит в понедельник"])
def test_a_script_that_the_model_lacks_is_a_warning(tmp_path, line):
    [record] = extract(write(tmp_path, "a.png", saved(picture([LINES[0], line]))))
    assert LINES[0] in record["text"]
    assert (record["status"], kinds(record)) == ("partial", [("low_confidence", None)])


def test_a_count_that_a_tiff_declares_takes_no_memory(tmp_path):
    file = saved(WORD, "TIFF", tiffinfo={254: 0})
    entry = struct.pack("<HHI", 254, 4, 1)
    assert entry in file
    path = write(tmp_path, "a.tif", file.replace(entry, struct.pack("<HHI", 254, 4, 1 << 26)))
    assert extract(path)[0]["text"].split() == ["Ferry", "10"]


def test_a_page_that_calls_itself_a_preview_hides_nothing(tmp_path):
    pages = {"save_all": True, "append_images": [picture(["secret"], WORD.size)]}
    path = write(tmp_path, "a.tif", saved(WORD, "TIFF", tiffinfo={254: 1}, **pages))
    assert run("scan", "--phrase", "secret", path).returncode == 1
    # A camera keeps the picture itself in a directory beneath the preview's.
    raw = write(tmp_path, "b.tif", saved(WORD, "TIFF", tiffinfo={254: 1, 330: 8}))
    assert run("scan", "--phrase", "secret", raw).returncode == 3


def test_limits_and_damage_are_named(tmp_path):
    path = write(tmp_path, "a.png", saved(WORD))
    for options, cause in [
        (["--ocr-pixel-limit", "1000"], "more than 1000 pixels; raise it with --ocr-pixel-limit"),
        (["--ocr-memory-limit", "50MB"], "raise it with --ocr-memory-limit"),
    ]:
        [record] = extract(*options, path)
        assert record["status"] == "partial" and cause in record["warnings"][0]["message"]

    huge = bytearray(saved(WORD, "BMP"))
    huge[18:26] = struct.pack("<ii", 60_000, 60_000)
    assert kinds(extract(write(tmp_path, "huge.bmp", huge))[0]) == [("limit", None)]
    whole = saved(picture(LINES[:1], (480, 400)), "JPEG")
    [record] = extract(write(tmp_path, "cut.jpg", whole[:-600]))
    assert LINES[0] in record["text"] and ("damaged", None) in kinds(record)
