"""Scanned pages, and pictures among other text."""

import base64
import io
import struct
import subprocess
from email.message import EmailMessage

from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont
from PIL import Image, ImageOps, TiffImagePlugin
from scans import (
    FONT,
    HEIGHT,
    WIDTH,
    docx,
    extract,
    image_object,
    kinds,
    pdf,
    picture,
    run,
    saved,
    shown,
    stream,
    write,
    zipped,
)

WORD = picture(["Ferry 10"])
PROSE = "This paragraph is real text, and it is long enough to count as the text of its page. "


def outlines(image):
    """The dark pixels as small squares."""
    pixels = image.load()
    dark = [(x, y) for y in range(image.height) for x in range(image.width) if pixels[x, y] < 128]
    return "".join(f"{x / 2} {HEIGHT - y / 2} m {x / 2 + 0.6} {HEIGHT - y / 2} l S " for x, y in dark)


class PathPen(BasePen):
    """Writes the contours of glyphs as the paths of a page."""

    content = ""

    def _moveTo(self, point):
        self.content += "{} {} m ".format(*point)

    def _lineTo(self, point):
        self.content += "{} {} l ".format(*point)

    def _curveToOne(self, first, second, end):
        self.content += "{} {} {} {} {} {} c ".format(*first, *second, *end)


def jbig2(bilevel):
    """A page of one generic region (T.88, 7.4.6), in the code of fax machines, which Pillow can write."""
    fax = saved(ImageOps.invert(bilevel), "TIFF", compression="group4")
    tags = Image.open(io.BytesIO(fax)).tag_v2
    [start], [length] = tags[TiffImagePlugin.STRIPOFFSETS], tags[TiffImagePlugin.STRIPBYTECOUNTS]
    page = struct.pack(">IIIIBH", *bilevel.size, 0, 0, 0, 0)
    region = struct.pack(">IIIIBB", *bilevel.size, 0, 0, 0, 1) + fax[start : start + length]
    segments = enumerate([(48, page), (38, region)])
    data = b"".join(struct.pack(">IBBBI", number, kind, 0, 1, len(body)) + body for number, (kind, body) in segments)
    size = f"/Subtype/Image/Width {bilevel.width}/Height {bilevel.height}"
    return stream(f"{size}/ColorSpace/DeviceGray/BitsPerComponent 1/Filter/JBIG2Decode", data)


def test_a_page_is_read_however_it_holds_its_picture(tmp_path):
    bilevel = WORD.point(lambda level: 255 * (level > 128)).convert("1")
    stencil = image_object(bilevel, "/ImageMask true")
    strips = [image_object(WORD.crop((0, top, WORD.width, top + 20))) for top in range(0, WORD.height, 20)]
    inline = f"q {WIDTH} 0 0 {HEIGHT} 0 0 cm BI /W 480 /H 140 /BPC 1 /CS /G /F /AHx ID {bilevel.tobytes().hex()}> EI Q"
    unmapped = "/Subtype/Type3/FontBBox[0 0 1 1]/FontMatrix[1 0 0 1 0 0]/FirstChar 1/LastChar 1/Widths[1]"
    glyph = stream("", f"1 0 0 0 240 70 d1 0.6 w {outlines(WORD)}".encode())
    files = {
        "fax": saved(bilevel, "PDF", resolution=144),
        "jbig2": pdf([shown(4)], [jbig2(bilevel)]),
        "jpeg": saved(WORD.convert("RGB"), "PDF", resolution=144),
        "jpeg2000": saved(WORD.convert("RGBA"), "PDF", resolution=144),
        "flate": pdf([shown(4)], [image_object(WORD)]),
        "flipped": pdf([shown(4, 0, HEIGHT, WIDTH, -HEIGHT)], [image_object(WORD.transpose(Image.FLIP_TOP_BOTTOM))]),
        "turned": pdf([shown(4)], [image_object(WORD)], page="/Rotate 90"),
        "stencil": pdf([shown(4)], [stencil]),
        "layers": pdf([shown(4) + shown(5)], [image_object(Image.new("L", (20, 10), 220)), stencil]),
        "strips": pdf(["".join(shown(4 + n, 0, HEIGHT - 10 * n - 10, WIDTH, 10) for n in range(7))], strips),
        "inline": pdf([inline]),
        "outlines": pdf(["0.6 w " + outlines(WORD)]),
        "glyphs": pdf(
            ["BT /F 1 Tf <01> Tj ET"], [glyph], font=unmapped + "/Encoding<</Differences[1/zz]>>/CharProcs<</zz 4 0 R>>"
        ),
    }
    for name, data in files.items():
        write(tmp_path, f"{name}.pdf", data)
    lock = ["qpdf", "--encrypt", "open", "own", "256", "--", tmp_path / "flate.pdf", tmp_path / "locked.pdf"]
    subprocess.run(lock, check=True)
    found = {
        record["path"]: (record["text"].split(), kinds(record)) for record in extract("--password", "open", tmp_path)
    }
    assert found == {str(path): (["Ferry", "10"], []) for path in tmp_path.iterdir()}


def test_scanned_pages_keep_their_places_and_a_broken_one_costs_only_itself(tmp_path):
    broken = stream("/Subtype/Image/Width 480/Height 140/ColorSpace/DeviceGray/Filter/DCTDecode", b"\xff\xd8 no")
    pages = [shown(4), "BT /F 12 Tf 20 30 Td (typed) Tj ET", shown(5), shown(6)] + [shown(4)] * 40
    path = write(tmp_path, "a.pdf", pdf(pages, [image_object(WORD), broken, image_object(picture(["Last"]))]))
    for isolation in ([], ["--no-isolation"]):
        [record] = extract("--blocks", *isolation, path)
        blocks = [inner for block in record["blocks"] for inner in block.get("blocks", [block])]
        texts = [(block.get("text"), block.get("recognised", False)) for block in blocks if block.get("text")]
        assert texts == [("Ferry 10", True), ("typed", False), ("Last", True)] + [("Ferry 10", True)] * 40
        assert kinds(record) == [("damaged", 3)]


def test_what_is_both_text_and_picture_comes_once(tmp_path):
    layer = "BT /F 13 Tf 3 Tr 15 43 Td (Ferry ten) Tj ET"
    stamp = "BT /F 9 Tf 150 8 Td (Received) Tj ET"
    both = picture(["Ferry 10", "Harbour"])
    over = "BT /F 14 Tf 15 43 Td (Ferry 10) Tj ET"
    pages = [shown(4) + layer, shown(4) + stamp, shown(5) + over]
    for content, expected in zip(pages, ["Ferry ten", "Ferry 10 Received", "Ferry 10 Harbour"], strict=True):
        [record] = extract(write(tmp_path, "a.pdf", pdf([content], [image_object(WORD), image_object(both)])))
        assert (record["text"].split(), record["status"]) == (expected.split(), "ok")


def test_a_small_picture_on_a_page_of_text_is_read_only_when_all_are(tmp_path):
    text = f"BT /F 8 Tf 20 700 Td ({PROSE}) Tj 0 -10 Td ({PROSE}) Tj ET"
    path = write(tmp_path, "a.pdf", pdf([text + shown(4, 20, 500)], [image_object(WORD)], size=(595, 842)))
    assert [("Ferry" in record["text"], record["status"]) for record in extract(path)] == [(False, "ok")]
    [record] = extract("--ocr", "all", "--blocks", path)
    [block] = [block for block in record["blocks"] if block.get("recognised")]
    assert block["text"] == "Ferry 10" and 30 < block["box"][0] < 40 and 284 < block["box"][1] < 294
    assert run("scan", "--phrase", "ferry 10", path).returncode == 1
    assert run("scan", "--phrase", "absent", path).returncode == 0


def test_outlined_words_beside_text_are_read_for_a_scan(tmp_path):
    font = TTFont(FONT)
    glyphs, pen = font.getGlyphSet(), PathPen(font.getGlyphSet())
    for name in (font.getBestCmap()[ord(letter)] for letter in "Harbour dues"):
        glyphs[name].draw(pen)
        pen.content += f"f 1 0 0 1 {glyphs[name].width} 0 cm "
    content = f"BT /F 8 Tf 15 10 Td (Typed words) Tj ET 0.008 0 0 0.008 15 40 cm {pen.content}"
    path = write(tmp_path, "a.pdf", pdf([content]))
    assert run("scan", "--phrase", "harbour dues", path, models=None).returncode == 3
    assert run("scan", "--phrase", "harbour dues", path).returncode == 1
    [record] = extract("--ocr", "all", path)
    assert (record["text"].split(), record["status"]) == (["Harbour", "dues", "Typed", "words"], "ok")


def test_pictures_in_a_flow_are_read_if_they_are_large_or_most_of_the_body(tmp_path):
    def words(points, after, *options):
        [record] = extract(*options, write(tmp_path, "a.docx", docx(WORD, points, "Before", after)))
        assert record["status"] == "ok"
        return record["text"].split()[:4]

    assert words((780, 228), PROSE * 50) == ["Before", "Ferry", "10", "This"]
    assert words((480, 140), "After") == ["Before", "After", "Ferry", "10"]
    assert words((480, 140), PROSE * 50) == ["Before", "This", "paragraph", "is"]
    assert words((480, 140), PROSE * 50, "--ocr", "all") == ["Before", "Ferry", "10", "This"]


def test_pictures_in_mail_web_pages_and_archives(tmp_path):
    mail = EmailMessage()
    mail["From"], mail["Subject"] = "a@example.org", "Scan"
    mail.set_content("See the attachment.")
    mail.add_attachment(pdf([shown(4)], [image_object(WORD)]), "application", "pdf", filename="scan.pdf")
    write(tmp_path, "a.eml", bytes(mail))
    write(tmp_path, "b.html", b'<body><img src="data:image/png;base64,%s"></body>' % base64.b64encode(saved(WORD)))
    write(tmp_path, "c.zip", zipped({"one.png": saved(WORD), "again.png": saved(WORD)}))
    records = extract(tmp_path)
    assert [record["status"] for record in records] == ["ok"] * 6
    assert sum(record["text"].split() == ["Ferry", "10"] for record in records) == 4
