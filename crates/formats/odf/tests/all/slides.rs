use sieva_core::{Role, Section, Visibility};
use sieva_odf::Odf;
use sieva_testkit::extract;

use crate::build::{body, package, xml};

fn frame(attributes: &str, words: &str) -> String {
    format!("<draw:frame {attributes}><draw:text-box><text:p>{words}</text:p></draw:text-box></draw:frame>")
}

#[test]
fn slides_have_titles_notes_and_master_text_but_no_prompts() {
    let title = r#"presentation:class="title""#;
    let master =
        |name: &str, shapes: &str| format!(r#"<style:master-page style:name="{name}">{shapes}</style:master-page>"#);
    let masters = master("Unused", &frame("", "Old brand"))
        + &master("M", &(frame(title, "Click to edit") + &frame("", "Acme Ltd")));
    let hiding = r#"<office:automatic-styles><style:style style:name="dp" style:family="drawing-page">
        <style:drawing-page-properties presentation:visibility="hidden"/></style:style></office:automatic-styles>"#;
    let pages = format!(
        r#"<presentation:footer-decl>The footer</presentation:footer-decl>
        <draw:page draw:master-page-name="M">{}<draw:g>{}</draw:g><presentation:notes>{}</presentation:notes></draw:page>
        <draw:page draw:style-name="dp">{}</draw:page>"#,
        frame(title, "Welcome"),
        frame("", "Grouped"),
        frame(r#"presentation:class="notes""#, "Speak slowly"),
        frame("", "Spare"),
    );
    let parts = [
        ("styles.xml", xml("document-styles", &format!("<office:master-styles>{masters}</office:master-styles>"))),
        ("content.xml", xml("document-content", &(hiding.to_owned() + &body("presentation", &pages)))),
    ];
    let outcome = extract(&Odf, package("presentation", &parts, &[]));
    assert_eq!(outcome.ok_text(), "Welcome\nGrouped\nSpeak slowly\n\nSpare\n\nAcme Ltd\nThe footer\nOld brand\n");
    assert_eq!(
        ["Welcome", "Speak", "footer"].map(|needle| outcome.chunk(needle).role),
        [Role::Heading(1), Role::Note, Role::Footer]
    );
    assert_eq!(["Spare", "Old brand"].map(|needle| outcome.chunk(needle).visibility), [Visibility::Hidden; 2]);
    assert_eq!(outcome.chunk("Spare").location.section, Section::Slide(2));
}
