"""One rich document for each of LibreOffice's programs, as flat OpenDocument.

Each place that can hold text has a word of its own that starts with "zq", so a word that is missing names its place.
"""

import base64
import re
import struct
import zlib

WORDS = re.compile(r"zq[a-z]+|ελληνικά|русский|עברית|العربية|日本語|한국어|हिन्दी|ภาษาไทย|𠮷野家|Straße")
SCRIPTS = "ελληνικά русский עברית العربية 日本語 한국어 हिन्दी ภาษาไทย 𠮷野家 Straße"

OASIS = "office style text table drawing meta chart presentation form datastyle svg-compatible xsl-fo-compatible"
PREFIXES = {"drawing": "draw", "datastyle": "number", "svg-compatible": "svg", "xsl-fo-compatible": "fo"}
NAMESPACES = " ".join(
    [f'xmlns:{PREFIXES.get(name, name)}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in OASIS.split()]
    + ['xmlns:dc="http://purl.org/dc/elements/1.1/"', 'xmlns:xlink="http://www.w3.org/1999/xlink"']
    + ['xmlns:officeooo="http://openoffice.org/2009/office"', 'xmlns:ooo="http://openoffice.org/2004/office"']
)
META = """<office:meta><dc:title>zqmetatitle</dc:title><dc:subject>zqmetasubject</dc:subject>
<dc:description>zqmetacomment</dc:description><meta:keyword>zqmetakeyword</meta:keyword>
<meta:initial-creator>zqmetaauthor</meta:initial-creator>
<meta:user-defined meta:name="Client">zqmetacustom</meta:user-defined></office:meta>"""


def document(kind, body, head=""):
    return f"""<office:document {NAMESPACES} office:version="1.3"
    office:mimetype="application/vnd.oasis.opendocument.{kind.replace("drawing", "graphics")}">
    {head}<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document>"""


def p(text):
    return f"<text:p>{text}</text:p>"


def cell(content, attributes=""):
    return f'<table:table-cell office:value-type="string" {attributes}>{content}</table:table-cell>'


def number(value):
    return f'<table:table-cell office:value-type="float" office:value="{value}">{p(value)}</table:table-cell>'


def row(*cells, attributes=""):
    return f"<table:table-row {attributes}>{''.join(cells)}</table:table-row>"


def table(*rows, attributes="", columns=2):
    column = f'<table:table-column table:style-name="wide" table:number-columns-repeated="{columns}"/>'
    return f"<table:table {attributes}>{column}{''.join(rows)}</table:table>"


def bullets(*items):
    return f"<text:list>{''.join(f'<text:list-item>{item}</text:list-item>' for item in items)}</text:list>"


def place(x, y, width=5, height=1.5):
    return f'svg:x="{x}cm" svg:y="{y}cm" svg:width="{width}cm" svg:height="{height}cm"'


def box(content, attributes):
    return f"<draw:frame {attributes}><draw:text-box>{content}</draw:text-box></draw:frame>"


def annotation(word, element="office:annotation", attributes=""):
    signature = "<dc:creator>Ada</dc:creator><dc:date>2020-01-31T09:00:00</dc:date>"
    return f"<{element} {attributes}>{signature}{p(word)}</{element}>"


def picture(attributes):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    chunks = [b"IHDR" + struct.pack(">IIB4x", 1, 1, 8), b"IDAT" + zlib.compress(b"\0\x80"), b"IEND"]
    png = base64.b64encode(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))).decode()
    return f"""<draw:frame {attributes}><draw:image><office:binary-data>{png}</office:binary-data></draw:image>
    <svg:title>zqpicturetitle</svg:title><svg:desc>zqpicturedescription</svg:desc></draw:frame>"""


def embedded(content, attributes):
    return f"<draw:frame {attributes}><draw:object>{content}</draw:object></draw:frame>"


def chart(attributes):
    data = f"""<table:table table:name="local-table"><table:table-header-columns><table:table-column/>
    </table:table-header-columns><table:table-columns><table:table-column/></table:table-columns>
    <table:table-header-rows>{row(cell(p("")), cell(p("zqchartseries")))}</table:table-header-rows>
    <table:table-rows>{row(cell(p("zqchartcategory")), number(3))}</table:table-rows></table:table>"""
    body = f"""<chart:chart svg:width="9cm" svg:height="6cm" chart:class="chart:bar">
    <chart:title>{p("zqcharttitle")}</chart:title><chart:subtitle>{p("zqchartsubtitle")}</chart:subtitle>
    <chart:legend chart:legend-position="end"/><chart:plot-area chart:data-source-has-labels="both">
    <chart:axis chart:dimension="x" chart:name="primary-x"><chart:title>{p("zqchartaxis")}</chart:title>
    <chart:categories table:cell-range-address="local-table.$A$2:.$A$2"/></chart:axis>
    <chart:axis chart:dimension="y" chart:name="primary-y"/>
    <chart:series chart:values-cell-range-address="local-table.$B$2:.$B$2" chart:label-cell-address="local-table.$B$1"/>
    </chart:plot-area>{data}</chart:chart>"""
    return embedded(document("chart", body), attributes)


def shapes(y, anchor=""):
    """Shapes of every kind that has text, in the 6 cm below `y`."""
    geometry = '<draw:enhanced-geometry svg:viewBox="0 0 21600 21600" draw:type="{}" {}/>'
    word_art = geometry.format(
        "fontwork-plain-text", 'draw:text-path="true" draw:enhanced-path="M 0 0 L 21600 0 N M 0 21600 L 21600 21600 N"'
    )
    ends = 'svg:x1="{0}cm" svg:y1="{1}cm" svg:x2="{2}cm" svg:y2="{1}cm"'.format
    return f"""<draw:rect {anchor} {place(0, y)}><svg:title>zqshapetitle</svg:title>
    <svg:desc>zqshapedescription</svg:desc>{p("zqrectangle")}</draw:rect>
    <draw:custom-shape {anchor} {place(6, y)}>{p("zqcustomshape")}{geometry.format("ellipse", "")}</draw:custom-shape>
    <draw:custom-shape {anchor} {place(12, y)}>{p("zqwordart")}{word_art}</draw:custom-shape>
    <draw:g {anchor}><draw:rect {place(0, y + 2)}>{p("zqgrouped")}</draw:rect>
    <draw:g><draw:ellipse {place(6, y + 2)}>{p("zqgroupedtwice")}</draw:ellipse>
    {box(p("zqgroupedbox"), place(12, y + 2))}</draw:g></draw:g>
    <draw:line {anchor} {ends(0, y + 5, 5)}>{p("zqline")}</draw:line>
    <draw:connector {anchor} {ends(6, y + 5, 11)}>{p("zqconnector")}</draw:connector>
    <draw:caption {anchor} {place(12, y + 4)}>{p("zqcallout")}</draw:caption>"""


def controls(y, anchor=""):
    """A form, and the shapes that show its controls."""
    kinds = [
        ("text", 'form:current-value="zqtextfield"', "TextField"),
        ("button", 'form:label="zqbutton"', "CommandButton"),
        ("checkbox", 'form:label="zqcheckbox"', "CheckBox"),
    ]
    service = 'form:control-implementation="ooo:com.sun.star.form.component.{}"'.format
    form = "".join(
        f'<form:{kind} form:name="{kind}" form:id="{kind}" {service(name)} {shown}/>' for kind, shown, name in kinds
    )
    drawn = "".join(
        f'<draw:control {anchor} {place(6 * at, y, 5, 0.8)} draw:control="{kind[0]}"/>' for at, kind in enumerate(kinds)
    )
    return f'<office:forms><form:form form:name="Form">{form}</form:form></office:forms>', drawn


def link(word):
    return f'<text:a xlink:type="simple" xlink:href="https://example.org/">{word}</text:a>'


def styles(automatic, masters):
    wide = """<style:style style:name="wide" style:family="table-column">
    <style:table-column-properties style:column-width="5cm"/></style:style>
    <style:style style:name="bold" style:family="text"><style:text-properties fo:font-weight="bold"/></style:style>"""
    margin = '<style:header-footer-properties fo:min-height="1cm"/>'
    layout = f"""<style:page-layout style:name="page">
    <style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="1cm"/>
    <style:header-style>{margin}</style:header-style><style:footer-style>{margin}</style:footer-style>
    </style:page-layout>"""
    return f"""{META}<office:styles/><office:automatic-styles>{layout}{wide}{automatic}
    </office:automatic-styles><office:master-styles>{masters}</office:master-styles>"""


def margins(*names):
    return "".join(f"<style:{name}>{p('zq' + name.replace('-', ''))}</style:{name}>" for name in names)


RUNS = 'zqfor<text:span text:style-name="bold">mat</text:span>ted'
LISTS = bullets(p("zqitem") + bullets(p("zqinneritem")))


def writer():
    inline, floating = 'text:anchor-type="as-char"', 'text:anchor-type="paragraph"'
    form, drawn = controls(0, inline)

    def note(kind, content):
        return f"""<text:note text:note-class="{kind}"><text:note-citation>1</text:note-citation>
        <text:note-body>{content}</text:note-body></text:note>"""

    def change(kind, content=""):
        signature = "<dc:creator>Ada</dc:creator><dc:date>2020-01-31T09:00:00</dc:date>"
        return f"""<text:changed-region text:id="{kind}"><text:{kind}>
        <office:change-info>{signature}</office:change-info>{content}</text:{kind}></text:changed-region>"""

    def frame(content):
        return box(content, f"{inline} {place(0, 0, 8, 2)}")

    head = styles(
        """<style:style style:name="hidden" style:family="text"><style:text-properties text:display="none"/>
        </style:style>
        <style:style style:name="break" style:family="paragraph"><style:paragraph-properties fo:break-before="page"/>
        </style:style><style:style style:name="other" style:family="paragraph" style:master-page-name="Other"/>""",
        f"""<style:master-page style:name="Standard" style:page-layout-name="page">
        {margins("header", "header-left", "header-first", "footer", "footer-left", "footer-first")}</style:master-page>
        <style:master-page style:name="Other" style:page-layout-name="page">
        <style:header>{table(row(cell(p("zqheadercell"))), columns=1)}{p(frame(p("zqheaderframe")))}</style:header>
        <style:footer>{p(f"<draw:rect {inline} {place(0, 0)}>{p('zqfootershape')}</draw:rect>")}</style:footer>
        </style:master-page>""",
    )
    nested = table(row(cell(p("zqnestedcell")), cell(p("zqcellnote" + note("footnote", p("zqnoteincell"))))))
    sheet = document("spreadsheet", table(row(cell(p("zqembeddedsheet")))))
    body = f"""{form}<text:tracked-changes>{change("deletion", p("zqdeleted"))}{
        change("insertion")
    }</text:tracked-changes>
    <text:variable-decls><text:variable-decl office:value-type="string" text:name="v"/></text:variable-decls>
    <text:user-field-decls><text:user-field-decl office:value-type="string" office:string-value="zquserfield"
    text:name="u"/></text:user-field-decls>
    <text:h text:outline-level="1">zqheading</text:h>{p(f"zqbody {RUNS} {link('zqlink')}")}{p(SCRIPTS)}{LISTS}
    {p("zqbeforetab<text:tab/>zqaftertab<text:line-break/>zqafterbreak")}
    {p("Notes " + note("footnote", p("zqfootnote") + p("zqfootnotemore")) + " " + note("endnote", p("zqendnote")))}
    {p("zqcommented " + annotation("zqcomment"))}
    {p('<text:span text:style-name="hidden">zqhidden</text:span>')}
    {p('Kept <text:change text:change-id="deletion"/>.')}
    {p('<text:change-start text:change-id="insertion"/>zqinserted<text:change-end text:change-id="insertion"/>')}
    {p("<text:ruby><text:ruby-base>zqrubybase</text:ruby-base><text:ruby-text>zqrubytext</text:ruby-text></text:ruby>")}
    <text:p><text:variable-set text:name="v" office:value-type="string">zqvariable</text:variable-set>
    <text:user-field-get text:name="u">zquserfield</text:user-field-get>
    <text:text-input text:description="Name">zqinput</text:text-input>
    <text:placeholder text:placeholder-type="text">&lt;zqplaceholder&gt;</text:placeholder>
    <text:drop-down text:name="d"><text:label
    text:value="zqchoice" text:current-selected="true"/>zqchoice</text:drop-down>
    <text:hidden-text text:condition="ooow:1" text:string-value="zqhiddenfield" text:is-hidden="true"/>
    <text:author-name text:fixed="true">zqauthorfield</text:author-name>
    <text:bookmark-start text:name="b"/>zqbookmarked<text:bookmark-end text:name="b"/></text:p>
    <text:section text:name="Shown">{p("zqsection")}</text:section>
    <text:section text:name="Hidden" text:display="none">{p("zqhiddensection")}</text:section>
    <text:table-of-content text:name="Contents"><text:table-of-content-source/><text:index-body>
    {p("zqcontents")}</text:index-body></text:table-of-content>
    {
        table(
            row(cell(p("zqmergedcell"), 'table:number-columns-spanned="2"'), "<table:covered-table-cell/>"),
            row(cell(p("zqcell") + bullets(p("zqcellitem"))), cell(nested + p("zqafternested"))),
        )
    }
    {p(frame(p("zqframe") + table(row(cell(p("zqframecell"))), columns=1)))}
    {p(frame(p(picture(f"{inline} {place(0, 0, 1, 1)}") + " zqcaption")))}{p(drawn)}
    <text:p text:style-name="break">{shapes(1, floating)}</text:p>
    <text:p text:style-name="break">{chart(f"{inline} {place(0, 0, 9, 6)}")}</text:p>
    {p(embedded(sheet, f"{inline} {place(0, 0)}"))}<text:p text:style-name="other">zqlastpage</text:p>"""
    return document("text", body, head)


def calc():
    form, drawn = controls(22)
    regions = "".join(
        f"<style:region-{at}>{p('zqheader' + at)}</style:region-{at}>" for at in ("left", "center", "right")
    )
    head = styles(
        """<style:style style:name="shown" style:family="table" style:master-page-name="Default"/>
        <style:style style:name="hidden" style:family="table"><style:table-properties table:display="false"/>
        </style:style>
        <number:number-style style:name="unit"><number:number number:min-integer-digits="1"/>
        <number:text> zqunit</number:text></number:number-style>
        <style:style style:name="measure" style:family="table-cell" style:data-style-name="unit"/>""",
        f"""<style:master-page style:name="Default" style:page-layout-name="page"><style:header>{regions}</style:header>
        {margins("header-left", "header-first", "footer", "footer-left", "footer-first")}</style:master-page>""",
    )
    formula = """table:formula='of:=LOWER("ZQFORMULA")' office:string-value="zqformula" """
    cells = [
        row(cell(p("zqcell")), cell(p(RUNS)), cell(p(link("zqlink")))),
        row(cell(p("zqfirstline") + p("zqsecondline")), cell(annotation("zqcomment") + p("zqcommented"))),
        row(cell(p("zqformula"), formula), cell(p("zqchecked"), 'table:content-validation-name="check"')),
        row(f"""<table:table-cell table:style-name="measure" office:value-type="float" office:value="5">
        {p("5 zqunit")}</table:table-cell>{cell(annotation("zqlonecomment"))}"""),
        row(
            cell(p("zqmerged"), 'table:number-columns-spanned="2"'),
            f'<table:covered-table-cell office:value-type="string">{p("zqcovered")}</table:covered-table-cell>',
        ),
        row(cell(p("zqhiddenrow")), attributes='table:visibility="collapse"'),
        row(cell(p(SCRIPTS))),
    ]
    drawings = shapes(6) + chart(place(0, 13, 9, 6)) + picture(place(10, 13)) + box(p("zqbox"), place(10, 16)) + drawn
    first = table(*cells, attributes='table:name="zqsheet" table:style-name="shown"', columns=3)
    body = f"""<table:content-validations><table:content-validation table:name="check"
    table:condition="of:cell-content-text-length()&lt;99">
    <table:help-message table:title="zqhelptitle" table:display="true">{p("zqhelp")}</table:help-message>
    <table:error-message table:title="zqerrortitle" table:display="true">{p("zqerror")}</table:error-message>
    </table:content-validation></table:content-validations>
    {first.replace(">", f">{form}<table:shapes>{drawings}</table:shapes>", 1)}
    {table(row(cell(p("zqhiddencell"))), attributes='table:name="zqhiddensheet" table:style-name="hidden"')}"""
    return document("spreadsheet", body, head)


def page(content, attributes=""):
    return f'<draw:page draw:master-page-name="Master" {attributes}>{content}</draw:page>'


def canvas():
    """What slides and drawings both hold, as the content of two pages."""
    cells = table(row(cell(p("zqcell")), cell(p("zqcellline") + p("zqcellmore"))))
    text = p(f"zqbox {RUNS} {link('zqlink')}<text:line-break/>zqafterbreak") + p(SCRIPTS) + LISTS
    comment = annotation("zqcomment", "officeooo:annotation", 'svg:x="1cm" svg:y="1cm"')
    letter = embedded(document("text", p("zqembeddedtext")), place(10, 9))
    objects = chart(place(0, 5, 9, 6)) + picture(place(10, 5)) + letter
    return (
        shapes(7) + box(text, place(0, 13, 19, 4)) + comment,
        f"<draw:frame {place(0, 1, 10, 2)}>{cells}</draw:frame>{objects}",
    )


def master(content=""):
    shown = box(p("zqmaster"), f'draw:layer="backgroundobjects" {place(14, 0)}')
    return f'<style:master-page style:name="Master" style:page-layout-name="page">{shown}{content}</style:master-page>'


def impress():
    def holder(kind, content, y):
        return box(content, f'presentation:class="{kind}" presentation:style-name="Master-{kind}" {place(0, y, 12)}')

    def notes(word):
        return f"<presentation:notes>{holder('notes', p(word), 12)}</presentation:notes>"

    head = styles(
        """<style:style style:name="hidden" style:family="drawing-page">
        <style:drawing-page-properties presentation:visibility="hidden"/></style:style>
        <style:style style:name="footed" style:family="drawing-page"><style:drawing-page-properties
        presentation:background-objects-visible="true" presentation:display-footer="true"
        presentation:display-date-time="true"/></style:style>""",
        master(
            holder("footer", p("<presentation:footer/>"), 18) + holder("date-time", p("<presentation:date-time/>"), 19)
        ),
    )
    (first, second), (form, drawn) = canvas(), controls(20)
    outline = holder("title", p("zqtitle"), 0) + holder("outline", bullets(p("zqoutline")), 3)
    footed = 'draw:style-name="footed" presentation:use-footer-name="f" presentation:use-date-time-name="d"'
    body = f"""<presentation:footer-decl presentation:name="f">zqfooter</presentation:footer-decl>
    <presentation:date-time-decl presentation:name="d" presentation:source="fixed">zqdate</presentation:date-time-decl>
    {page(outline + first + notes("zqnotes"), footed)}
    {page(form + second + drawn, 'draw:name="zqslidename"')}
    {page(holder("subtitle", p("zqhiddenslide"), 3) + notes("zqhiddennotes"), 'draw:style-name="hidden"')}"""
    return document("presentation", body, head)


def draw():
    first, second = canvas()
    layers = '<draw:layer-set><draw:layer draw:name="Off" draw:display="none"/></draw:layer-set>'
    hidden = box(p("zqhiddenlayer"), f'draw:layer="Off" {place(0, 2)}')
    return document(
        "drawing", page(first + hidden) + page(second, 'draw:name="zqpagename"'), styles("", layers + master())
    )


DOCUMENTS = {"writer": writer(), "calc": calc(), "impress": impress(), "draw": draw()}


def words_of(program):
    """The words in the document for `program`, with the one that is set in two styles made whole."""
    return set(WORDS.findall(DOCUMENTS[program].replace(RUNS, "zqformatted")))
