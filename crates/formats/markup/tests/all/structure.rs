//! What a page means beyond its words.

use sieva_core::{Step, Visibility, WarningKind, keys};
use sieva_markup::HtmlFilter;
use sieva_testkit::{Harness, extract};

fn shown(page: &str) -> String {
    Harness::new(&HtmlFilter).with(|h| h.request.exclude_hidden = true).run(page).ok_text().trim_end().into()
}

#[test]
fn elements_become_blocks_and_marks() {
    let page = r#"<h1>Tides</h1><p><b>High</b> <i>water</i> <s>900</s>750 <code>x</code> 10<sup>6</sup>
        <a href="https://example.org/t">times</a><img src="a.png" alt="a chart"></p><blockquote><p>Wait</blockquote>
        <pre><code class="language-py">if x:
    y()</code></pre><ul><li>One<ol type=i><li>Inner</ol></ul>
        <table><caption>Stock</caption><tr><th colspan=2>Part<tr><td>Bolt<td>4</table>"#;
    let outcome = extract(&HtmlFilter, page);
    let expected = "h1[Tides] p[<strong>High</> <emphasis>water</> <strike>900</>750 <code>x</> 10<raised>6</> \
        <https://example.org/t>times</>{picture:a chart}] quotation[p[Wait]] code(py)[if x:\n    y()] \
        list[item[p[One] list[item(i.)[p[Inner]]]]] caption[Stock] table[|A1!:{A1:B1}Part|A2:Bolt|B2:4]";
    assert_eq!(outcome.outline(), expected);
    assert!(outcome.ok_text().starts_with("Tides\nHigh water 900 750 x 10⁶ times a chart\n"));
    Harness::new(&HtmlFilter).survives_damage(page);
}

#[test]
fn text_reads_as_a_browser_shows_it() {
    for (page, expected) in [
        ("<ol type=A start=3><li>x<li value=26>y<li type=1>z</ol>", "C. x\nZ. y\n27. z"),
        ("<ol reversed><li>x<ol reversed><li>p<li>q</ol><li>y<li>z</ol>", "3. x\n2. p\n1. q\n2. y\n1. z"),
        ("<ol style='list-style-type:lower-roman'><li>x<li hidden>no<li>y</ol>", "i. x\nii. y"),
        ("<table><thead><tr><td>h<tfoot><tr><td>sum<tbody><tr><td>a<tr><td>b</table>end", "h\na\nb\nsum\nend"),
        ("<table><tfoot><tr><td>only</table>", "only"),
        ("<span style=display:block>4</span><span style=display:block>12</span>", "4\n12"),
        ("<div style=display:flex><span>4</span><span>12</span></div>", "4 12"),
        ("50 <span style='font-family:\"Symbol\"'>m</span>g <font face=Wingdings>J</font>", "50 μg ☺"),
        ("<ruby>東<rp>(<rt>とう<rp>)</ruby>京に行く", "東京に行く とう"),
        ("a <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math><span aria-hidden=true>12</span> b", "a 1/2 b"),
        ("<noscript>&lt;p&gt;Plain &lt;b&gt;page&lt;/b&gt;</noscript>", "Plain page"),
        ("<input value='<b>Go</b>'><input type=checkbox checked>Yes", "Go ☑ Yes"),
        ("x<sup><p>2</sup>3", "x\n²3"),
    ] {
        assert_eq!(shown(page), expected, "{page}");
    }
}

#[test]
fn style_rules_hide_text_only_where_they_surely_do() {
    let sheet = "<style><!-- /* } */ .a, p#b { DISPLAY : none !important } .c { opacity: 0 } .c.in { opacity: 1 }
        @media print { .d { display: none } } .e { display: none } nav .e { display: block } .f:hover { display: none }
        body { display: none } .g { max-height: 0; overflow: hidden } --></style><body>";
    let hidden = "<p class='x a'>1<p id=b>2<p class=c>3<p class=g>4<p style='font-size:0px'>5</p>";
    let visible = "<p class='c in'>a<p class=d>b<p class=e>c<p class=f>d<p class=a style=display:block>e</p>\
        <div id=b>f</div><p style=font-size:0><span style=font-size:9pt>g</span>";
    assert_eq!(shown(&[sheet, hidden, visible].concat()), "a\nb\nc\nd\ne\nf\ng");
    assert_eq!(extract(&HtmlFilter, [sheet, hidden].concat()).shown(keys::HOLDS), "hidden_text");
}

#[test]
fn a_note_is_tied_to_its_mark() {
    let page = "<p>Sound<a role=doc-noteref href='#n'>1</a></p><aside epub:type=footnote id=n>Survey</aside>";
    let outcome = extract(&HtmlFilter, page);
    assert_eq!(outcome.outline(), "p[Sound{^#n}] note(#n)[p[Survey]]");
    assert_eq!(outcome.ok_text(), "Sound1\nSurvey\n");
}

#[test]
fn stored_text_follows_the_shown_text() {
    let page = "<p>top <script>alder()</script><!-- birch --><input type=hidden value=cedar>secret \
        <a download=a.txt href='data:text/plain;base64,aGk='>file</a>";
    let outcome = Harness::new(&HtmlFilter).with(|h| h.request.include_stored = true).run(page);
    assert!(outcome.ok_text().starts_with("top secret file\n"));
    assert_eq!(["alder()", "birch", "cedar"].map(|word| outcome.chunk(word).visibility), [Visibility::Stored; 3]);
    assert_eq!((outcome.embedded[0].name.as_str(), &outcome.embedded[0].bytes[..]), ("a.txt", &b"hi"[..]));
    assert_eq!(extract(&HtmlFilter, page).shown(keys::HOLDS), "scripts; embedded_documents");
    assert_eq!(extract(&HtmlFilter, "<b\nonclick=x()>a</b>").shown(keys::HOLDS), "scripts");
}

#[test]
fn what_a_link_leads_to_is_noted_without_blocks() {
    for (attributes, holds) in [
        ("href='#top'", ""),
        ("href=https://example.org", "external_links"),
        ("class=plain href=\"/a?b='c'\"", "external_links"),
        ("style='display:block' href=' JavaScript:x()'", "scripts"),
        ("href=\"javascript&colon;x()\"", "scripts"),
    ] {
        assert_eq!(extract(&HtmlFilter, format!("<p><a {attributes}>here</a>")).shown(keys::HOLDS), holds);
    }
}

#[test]
fn a_picture_within_the_page_has_its_bytes_however_long() {
    let page = format!("<img width=900 height=900 src='data:image/png;base64,{}'>", "QUJD".repeat(400_000));
    assert!(extract(&HtmlFilter, &page).warned(WarningKind::NeedsOcr));
    let link = page.replace("img", "a").replace("src", "href");
    let outcome = Harness::new(&HtmlFilter).with(|h| h.request.include_stored = true).run(link);
    assert!(outcome.embedded[0].bytes == b"ABC".repeat(400_000));
    assert!(!outcome.steps.iter().any(|step| matches!(step, Step::Link(_))));
}

#[test]
fn main_content_keeps_only_the_article() {
    let prose = "The ferry leaves the north quay at nine and calls at both of the islands.";
    let links = "<ul><li><a href=/1>Home</a><li><a href=/2>News</a><li><a href=/3>Shop</a></ul>";
    let story = format!("<p>{prose}<div class=share-bar>Share</div>{links}<p>{prose}");
    for body in [format!("<article>{story}</article>"), format!("<main>{story}</main>"), format!("<div>{story}</div>")]
    {
        let page =
            format!("<title>Site</title><nav>Menu</nav><h1>Ferry</h1>{body}<div>Imprint</div><aside>{prose}</aside>");
        let outcome = Harness::new(&HtmlFilter).with(|h| h.request.main_content = true).run(page);
        assert_eq!(outcome.ok_text(), format!("Ferry\n{prose}\n{prose}\n"));
        assert_eq!(outcome.shown(keys::TITLE), "Site");
    }
}
