//! Whole drawing parts. Text bodies, tables, charts and diagrams are tested through the filter for slides.

use sieva_core::{Filter, Format, Input, Result, Sink, Visibility};
use sieva_opc::{Package, Part};
use sieva_testkit::{Outcome, extract, zip};

struct OnePart(fn(&Part<'_>, &mut Sink<'_>) -> Result<()>);

impl Filter for OnePart {
    fn name(&self) -> &str {
        "one-part"
    }

    fn formats(&self) -> &[Format] {
        &[]
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.0(&Package::open(input)?.part("part")?, sink)
    }
}

fn read(reader: fn(&Part<'_>, &mut Sink<'_>) -> Result<()>, content: &str) -> Outcome {
    let namespaces = "xmlns:v='urn:schemas-microsoft-com:vml' xmlns:x='urn:schemas-microsoft-com:office:excel' \
        xmlns:a='http://schemas.openxmlformats.org/drawingml/2006/main'";
    extract(&OnePart(reader), zip([("part", format!("<root {namespaces}>{content}</root>"))]))
}

#[test]
fn vml_gives_its_boxes_and_word_art_but_not_cell_notes() {
    let shapes = "<v:shape><v:textbox><div><font>one\n  line<br>two</font></div></v:textbox></v:shape>\
        <v:shape><v:textbox><div>note</div></v:textbox><x:ClientData ObjectType='Note'/></v:shape>\
        <v:shape><v:textpath string='art'/></v:shape>";
    assert_eq!(read(sieva_drawing::read_vml_part, shapes).ok_text(), "one line\ntwo\nart\n");
}

#[test]
fn a_hidden_group_hides_only_its_own_shapes() {
    let shape =
        |text| format!("<sp><nvSpPr><cNvPr/></nvSpPr><txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></txBody></sp>");
    let group = format!("<grpSp><nvGrpSpPr><cNvPr hidden='1'/></nvGrpSpPr>{}</grpSp>", shape("inside"));
    let outcome = read(sieva_drawing::read_part, &(group + &shape("outside")));
    assert_eq!(
        ["inside", "outside"].map(|text| outcome.chunk(text).visibility),
        [Visibility::Hidden, Visibility::Shown]
    );
}
