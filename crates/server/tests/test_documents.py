"""What stands around a document's text: trouble, passwords, the documents inside it, and properties."""

import io
import re
import zipfile

import httpx
import pytest
from conftest import SAMPLES, download, serve, visit
from documents import (
    LEASE,
    LOCKED,
    MESSAGES,
    PASSWORD,
    archive,
    charted,
    docx,
    mailbox,
    paragraph,
    pdf,
    run,
    sheet,
    xlsx,
)
from playwright.sync_api import expect


def unlock(page, password):
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("broken.docx", "This file is damaged, and no text could be recovered. Ask for another copy"),
        ("odd.bin", "This kind of file cannot be shown here. Download the original"),
        ("scan.pdf", re.compile("This is a picture of text.*owner can install text recognition")),
        ("locked.pdf", "This document is protected by a password."),
    ],
)
def test_trouble_is_told_once_in_plain_words(page, name, words):
    page.goto(f"/browse/{name}")
    expect(page.locator(".notice")).to_have_count(1)
    expect(page.locator(".notice")).to_contain_text(words)
    expect(page.locator("main")).not_to_contain_text(re.compile("--|`|no text (of|in)"))


def test_no_page_names_an_option(tmp_path):
    (tmp_path / "deep.zip").write_bytes(archive({"a.txt": "x"}))
    (tmp_path / "large.txt").write_text("word " * 400_000)
    with serve(tmp_path, "--output-limit", "1", "--max-depth", "0", "--max-upload", "1") as server:
        answers = {
            "the output limit of 1 MB": server.get("/browse/large.txt"),
            "not to read the documents inside": server.get("/browse/deep.zip"),
            "larger than 1.0 MB": server.post("/upload/read", content=b"x" * 2_000_000),
            "protected by a password": server.post("/upload/scan?phrase=a", content=LOCKED),
            "can install text recognition": server.post("/upload/scan?phrase=a", content=pdf([None])),
            "32 patterns": server.post("/upload/rules", data={"regex": "a\n" * 40}),
            "its owner can": server.get("/", headers={"host": "other.example", "accept": "text/html"}),
        }
    for words, answer in answers.items():
        assert words in answer.text and not re.search("--[a-z]|`", answer.text)


def test_a_password_opens_a_document_for_one_browser_and_is_never_written(browser, tmp_path):
    (tmp_path / "locked.pdf").write_bytes(LOCKED)
    (tmp_path / "copy.pdf").write_bytes(LOCKED)
    log = tmp_path / "access.log"
    with serve(tmp_path, "--access-log", log) as server, visit(browser, server) as page:
        addresses = []
        page.on("request", lambda request: addresses.append(request.url))
        page.goto("/browse/locked.pdf")
        unlock(page, "guess")
        expect(page.get_by_role("alert")).to_contain_text("does not open it")
        unlock(page, PASSWORD)
        expect(page.locator("#text")).to_contain_text("under the barrel")
        assert b"under the barrel" in download(page, "Plain text")[1]

        more = f"only=later&part=0&edition={page.locator('#text').get_attribute('data-edition')}"
        assert "barrel" in page.request.get(f"/browse/locked.pdf?{more}").text()
        for query in ["", more, "find=barrel", "download=text", "download=markdown", "view=chunks", "view=stored"]:
            assert "under the" not in server.get(f"/browse/locked.pdf?{query}").text
        assert "barrel" not in page.request.get("/browse/copy.pdf").text()

        (cookie,) = page.context.cookies()
        page.get_by_role("button", name="Forget the password").click()
        expect(page.get_by_label("Password")).to_be_focused()
        again = httpx.get(page.url, cookies={cookie["name"]: cookie["value"]}, trust_env=False)
        assert "barrel" not in again.text and cookie["httpOnly"]
        assert "barrel" in server.put("/api/text", params={"password": PASSWORD}, content=LOCKED).text
    assert "sesame" not in " ".join([*addresses, cookie["value"], log.read_text()])


def test_a_password_is_asked_for_inside_an_archive(browser, tmp_path):
    (tmp_path / "a.zip").write_bytes(archive({"locked.pdf": LOCKED}))
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.zip")
        expect(page.get_by_label("Password")).to_be_visible()
        page.get_by_role("link", name="Needs a password").click()
        expect(page.locator("h1")).to_have_text("locked.pdf")
        unlock(page, PASSWORD)
        expect(page.locator("#text")).to_contain_text("under the barrel")


def test_inner_documents_keep_their_addresses_when_the_archive_changes(browser, tmp_path):
    inner = archive({"a & b.txt": "The wanted words."})
    (tmp_path / "a.zip").write_bytes(archive({"papers/inner.zip": inner}))
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.zip")
        assert page.locator("#text").inner_text().count("inner.zip") == 1
        page.get_by_role("link", name="papers/inner.zip").click()
        page.get_by_role("link", name="a & b.txt").click()
        trail = page.get_by_label("Breadcrumb").get_by_role("link")
        expect(trail).to_have_text([tmp_path.name, "a.zip", "papers/inner.zip"])
        (tmp_path / "a.zip").write_bytes(archive({"new.txt": "Other words.", "papers/inner.zip": inner}))
        page.reload()
        expect(page.locator("#text")).to_have_text("The wanted words.")
        assert download(page, "The original") == ("a & b.txt", b"The wanted words.")
        (tmp_path / "a.zip").write_bytes(archive({"new.txt": "Other words."}))
        assert page.reload().status == 404


def test_every_member_of_a_large_archive_has_a_link(browser, tmp_path):
    (tmp_path / "a.zip").write_bytes(archive({f"{number}.txt": f"Member {number}" for number in range(2100)}))
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.zip?find=2099.txt")
        page.locator("#match").click()
        expect(page.locator("#text")).to_have_text("Member 2099")


def test_a_mailbox_is_a_list_whose_messages_keep_their_addresses(browser, tmp_path):
    (tmp_path / "a.mbox").write_bytes(mailbox(MESSAGES))
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.mbox")
        expect(page.locator("#text a")).to_have_text(
            ["Frost tonight Foreman 1 Mar 2024, 09:30 UTC", "The signed copy Landlord 2 Mar 2024, 09:30 UTC"]
        )
        page.get_by_role("link", name="The signed copy").click()
        page.get_by_role("link", name="gate.txt").click()
        expect(page.get_by_label("Breadcrumb")).to_contain_text("The signed copy")
        (tmp_path / "a.mbox").write_bytes(mailbox(MESSAGES[1:]))
        page.reload()
        expect(page.locator("#text")).to_contain_text("Oil the north gate")


def test_the_workbook_behind_a_chart_has_its_sheets(browser, tmp_path):
    (tmp_path / "a.docx").write_bytes(charted(xlsx({"Data": sheet({"C4": "Not in the chart"})})))
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.docx")
        expect(page.get_by_role("cell", name="42")).to_be_visible()
        page.get_by_role("link", name="data.xlsx").click()
        expect(page.locator("#C4")).to_have_text("Not in the chart")


def test_a_badge_leads_to_a_script_which_is_shown_and_not_run(browser, tmp_path):
    (tmp_path / "a.html").write_text("<p>Words</p><script>document.title = 'run'</script>")
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.html")
        expect(page.locator("#text")).to_have_text("Words")
        page.get_by_role("link", name="Scripts").click()
        expect(page.locator(".stored #match")).to_have_text("document.title = 'run'")
        assert page.title() == "a.html · sieva"


def test_properties_are_readable(page):
    page.goto("/browse/lease.docx")
    expect(page.locator(".about")).to_contain_text("Word document")
    expect(page.locator("#properties")).to_contain_text("Last saved5 Mar 2024, 10:00 UTCEditing time2 minutes")
    page.goto("/browse/report.docx")
    expect(page.locator("h2:text('Custom properties') + dl")).to_have_text("ProjectOrchard")


def test_editing_is_off_by_default(page, server, folder):
    page.goto("/browse/report.docx")
    expect(page.get_by_role("link", name="Edit")).to_have_count(0)
    edition = page.locator("#text").get_attribute("data-edition")
    assert (
        server.post("/browse/report.docx?view=edit", data={"edition": edition, "System.Title": "x"}).status_code == 403
    )
    assert (folder / "report.docx").read_bytes() == (SAMPLES / "report.docx").read_bytes()


def test_properties_are_edited_where_that_is_allowed(browser, tmp_path):
    (root := tmp_path / "root").mkdir()
    (root / "a.docx").write_bytes((SAMPLES / "report.docx").read_bytes())
    (tmp_path / "outside.docx").write_bytes(LEASE)
    (root / "out.docx").symlink_to("../outside.docx")
    with serve(root, "--allow-edit") as server, visit(browser, server) as page:
        page.goto("/browse/a.docx")
        page.get_by_role("link", name="Edit the properties").click()
        stale = page.locator("[name=edition]").input_value()
        for label, value in [("Title", "Späte <Ernte>"), ("Project", ""), ("New value", "North")]:
            page.get_by_label(label).fill(value)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Nothing was saved. A name must have")
        page.get_by_label("New name").fill("Terrace")
        page.keyboard.press("Enter")
        expect(page.locator("#properties")).to_contain_text("TitleSpäte <Ernte>AuthorThe sieva authors")
        expect(page.locator("h2:text('Custom properties') + dl")).to_have_text("TerraceNorth")

        saved, form = (root / "a.docx").read_bytes(), {"edition": stale, "System.Title": "x"}
        assert server.post("/browse/a.docx?view=edit", data=form).status_code == 409
        assert server.post("/browse/a.docx?view=edit", data=form, headers={"origin": "null"}).status_code == 403
        assert server.post("/browse/out.docx?view=edit", data=form).status_code == 404
        assert (root / "a.docx").read_bytes() == saved and (tmp_path / "outside.docx").read_bytes() == LEASE


def test_a_scrubbed_copy_is_downloaded_or_the_page_says_why_not(page, folder):
    page.goto("/browse/lease.docx")
    page.get_by_text("Download", exact=True).click()
    page.get_by_role("link", name="without people's names").click()
    expect(page.get_by_label("Taken out")).to_contain_text("Landlord, Reviewer, Reviser")
    name, copy = download(page, "Download the copy")
    with zipfile.ZipFile(io.BytesIO(copy)) as package:
        content = b"".join(package.read(part) for part in package.namelist())
    assert name == "lease (scrubbed).docx" and b"Arrears" in content and not re.search(b"Landlord|Revi[se]", content)
    assert (folder / "lease.docx").read_bytes() == LEASE
    page.goto("/browse/mail.mbox?view=scrub")
    expect(page.get_by_role("alert")).to_contain_text("No such copy can be made")


def test_a_copy_with_a_name_left_in_it_comes_only_after_saying_so(browser, tmp_path):
    (tmp_path / "a.docx").write_bytes(
        docx([paragraph("Words", run(" for the Landlord", "<w:vanish/>"))], author="Landlord")
    )
    with serve(tmp_path) as server, visit(browser, server) as page:
        page.goto("/browse/a.docx?download=scrubbed")
        expect(page.get_by_role("alert")).to_contain_text('"Landlord" is still in')
        assert download(page, "Download the copy")[0] == "a (scrubbed).docx"


def test_the_volumes_of_an_archive_are_read_together_and_downloaded_apart(tmp_path):
    whole = archive({"heron.txt": "The heron waits by the weir."})
    folder = tmp_path / "shown"
    folder.mkdir()
    (folder / "a.zip.001").write_bytes(whole[:50])
    (tmp_path / "outside").write_bytes(whole[50:])
    second = folder / "a.zip.002"
    second.symlink_to(tmp_path / "outside")
    with serve(folder) as server:
        assert "by the weir" not in server.get("/browse/a.zip.001?in=heron.txt").text

        # What was read without the second volume is not kept once it is there.
        second.unlink()
        second.write_bytes(whole[50:])
        assert "by the weir" in server.get("/browse/a.zip.001?in=heron.txt").text
        assert "a.zip.001" in server.get("/browse/a.zip.002").text
        for volume in (folder / "a.zip.001", second):
            assert server.get(f"/browse/{volume.name}?download=original").content == volume.read_bytes()
