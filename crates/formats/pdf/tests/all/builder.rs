//! Builds small PDF files. Object 1 is the catalog and 2 the page tree.

use std::io::Write;

use sieva_testkit::Outcome;

/// `/F` is Helvetica, and `/M` is Courier, whose letters are 0.6 em wide.
const FONTS: &str = "/F<</Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>\
                     /M<</Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>";

#[derive(Default)]
pub struct Pdf {
    objects: Vec<Vec<u8>>,
    pages: Vec<String>,
    /// More entries for the font resources, the other resources, the catalog and the trailer.
    pub fonts: String,
    pub resources: String,
    pub catalog: String,
    pub trailer: String,
}

impl Pdf {
    /// The number that the next object will have.
    pub fn next_id(&self) -> usize {
        self.objects.len() + 3
    }

    /// Adds an object and returns a reference to it.
    pub fn add(&mut self, object: impl AsRef<[u8]>) -> String {
        self.objects.push(object.as_ref().to_vec());
        format!("{} 0 R", self.next_id() - 1)
    }

    pub fn stream(&mut self, entries: &str, data: impl AsRef<[u8]>) -> String {
        self.add(stream(entries, data.as_ref()))
    }

    pub fn page(&mut self, content: &str) -> &mut Self {
        self.page_with(content, "")
    }

    pub fn page_with(&mut self, content: &str, entries: &str) -> &mut Self {
        let content = self.stream("", content);
        self.page_of(&format!("/Contents {content} {entries}"))
    }

    pub fn page_of(&mut self, entries: &str) -> &mut Self {
        let page = self.add(format!("<</Type/Page/Parent 2 0 R{entries}>>"));
        self.pages.push(page);
        self
    }

    fn all_objects(&self) -> Vec<Vec<u8>> {
        let Self { fonts, resources, catalog, pages, .. } = self;
        let tree = format!(
            "<</Type/Pages/Kids[{}]/Count {}/MediaBox[0 0 612 792]/Resources<</Font<<{FONTS}{fonts}>>{resources}>>>>",
            pages.join(" "),
            pages.len()
        );
        [&[format!("<</Type/Catalog/Pages 2 0 R{catalog}>>").into(), tree.into()], &self.objects[..]].concat()
    }

    /// The file, with a cross-reference table.
    pub fn bytes(&self) -> Vec<u8> {
        let (mut file, objects) = (b"%PDF-1.7\n".to_vec(), self.all_objects());
        let mut table = format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1);
        for (id, object) in (1..).zip(&objects) {
            table += &format!("{:010} 00000 n \n", append(&mut file, id, object));
        }
        let start = file.len();
        write!(file, "{table}trailer\n<</Root 1 0 R{}>>\nstartxref\n{start}\n%%EOF\n", self.trailer).unwrap();
        file
    }

    /// The file, with an object stream and a cross-reference stream.
    pub fn packed(&self) -> Vec<u8> {
        let (mut file, pack) = (b"%PDF-1.7\n".to_vec(), self.next_id());
        let (mut rows, mut index, mut body) = (vec![(0u8, 0, 0)], Vec::new(), Vec::new());
        for (id, object) in (1..).zip(self.all_objects()) {
            if object.ends_with(b"endstream") {
                rows.push((1, append(&mut file, id, &object), 0));
            } else {
                rows.push((2, pack, index.len()));
                index.push(format!("{id} {} ", body.len()));
                body.extend([&object[..], b" "].concat());
            }
        }
        let entries = format!("/Type/ObjStm/N {}/First {}/Filter/FlateDecode", index.len(), index.concat().len());
        let data = deflate(&[index.concat().as_bytes(), &body].concat());
        rows.push((1, append(&mut file, pack, &stream(&entries, &data)), 0));
        let (mut table, mut above) = (Vec::new(), [0u8; 4]);
        for (kind, first, second) in &rows {
            let row = [*kind, (first >> 8) as u8, *first as u8, *second as u8];
            table.push(2);
            table.extend(row.iter().zip(above).map(|(byte, above)| byte.wrapping_sub(above)));
            above = row;
        }
        let entries = format!(
            "/Type/XRef/W[1 2 1]/Size {}/Root 1 0 R/Filter/FlateDecode/DecodeParms<</Predictor 12/Columns 4>>",
            rows.len()
        );
        let start = append(&mut file, pack + 1, &stream(&entries, &deflate(&table)));
        write!(file, "startxref\n{start}\n%%EOF\n").unwrap();
        file
    }

    pub fn read(&self) -> Outcome {
        read(self.bytes())
    }
}

/// Appends an indirect object and says where it starts.
pub fn append(file: &mut Vec<u8>, id: usize, object: &[u8]) -> usize {
    let start = file.len();
    file.extend([format!("{id} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    start
}

pub fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<<{entries}/Length {}>>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}

pub fn deflate(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02X}")).collect()
}

pub fn read(bytes: impl AsRef<[u8]>) -> Outcome {
    sieva_testkit::extract(&sieva_pdf::Pdf, bytes)
}

/// Content that shows `text` in 10-point Courier.
pub fn at(x: i32, y: i32, text: &str) -> String {
    format!("BT/M 10 Tf {x} {y} Td({text})Tj ET\n")
}

/// The text of a file, which must be `ok`.
#[track_caller]
pub fn text(outcome: &Outcome) -> &str {
    outcome.ok_text().trim_end()
}

/// The text of a page with this content.
#[track_caller]
pub fn text_of(content: &str) -> String {
    text(&Pdf::default().page(content).read()).into()
}
