//! Writes a long report for benchmarks: `large_pdf PAGES PATH`.
//!
//! Each page has a heading, paragraphs of kerned text, a ruled table and a footer, in a compressed stream.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;

const WORDS: &str = "the of and to in a is that for with harbour cargo tide vessel schedule northern quarterly \
                     inspection pilot channel weather crew freight repair estimate annual delay berth customs report";
const PAGES_PER_NODE: usize = 50;
/// The catalog, the root of the page tree and two fonts come first. Then each page has two objects.
const FIRST_PAGE: usize = 5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [pages, path] = &arguments[..] else { return Err("usage: large_pdf PAGES PATH".into()) };
    let pages: usize = pages.parse()?;
    let first_node = FIRST_PAGE + 2 * pages;
    let mut pdf = Writer { file: BufWriter::new(File::create(path)?), length: 0, offsets: Vec::new() };
    pdf.write(b"%PDF-1.7\n")?;
    pdf.object(b"<</Type/Catalog/Pages 2 0 R/Lang(en)>>")?;
    let nodes = references(first_node..first_node + pages.div_ceil(PAGES_PER_NODE));
    pdf.object(format!("<</Type/Pages/Count {pages}/Kids[{nodes}]>>").as_bytes())?;
    for font in ["Times-Roman", "Helvetica-Bold"] {
        pdf.object(format!("<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding>>").as_bytes())?;
    }
    for page in 0..pages {
        let (parent, contents) = (first_node + page / PAGES_PER_NODE, FIRST_PAGE + 2 * page + 1);
        let resources = "/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R/F2 4 0 R>>>>";
        pdf.object(format!("<</Type/Page/Parent {parent} 0 R/Contents {contents} 0 R{resources}>>").as_bytes())?;
        let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
        write_content(page + 1, &mut encoder)?;
        let data = encoder.finish()?;
        let head = format!("<</Filter/FlateDecode/Length {}>>\nstream\n", data.len());
        pdf.object(&[head.as_bytes(), &data, b"\nendstream"].concat())?;
    }
    for first in (0..pages).step_by(PAGES_PER_NODE) {
        let count = PAGES_PER_NODE.min(pages - first);
        let kids = references((first..first + count).map(|page| FIRST_PAGE + 2 * page));
        pdf.object(format!("<</Type/Pages/Parent 2 0 R/Count {count}/Kids[{kids}]>>").as_bytes())?;
    }
    Ok(pdf.finish()?)
}

fn references(ids: impl Iterator<Item = usize>) -> String {
    ids.map(|id| format!("{id} 0 R ")).collect()
}

fn write_content(page: usize, output: impl Write) -> io::Result<()> {
    let (mut output, words) = (BufWriter::new(output), WORDS.split(' ').collect::<Vec<_>>());
    let mut seed = page as u64;
    let mut random = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (seed >> 33) as usize % bound
    };
    writeln!(output, "BT /F2 16 Tf 72 730 Td (Section {page}) Tj /F1 10 Tf 12 TL 0 -14 Td")?;
    for line in 0..40 {
        write!(output, "0 {} Td [", if line % 8 == 0 { -20 } else { -12 })?;
        for _ in 0..13 {
            let (head, tail) = words[random(words.len())].split_at(1);
            match random(4) {
                0 => write!(output, "({head}){}({tail})", 10 + random(30))?,
                _ => write!(output, "({head}{tail})")?,
            }
            write!(output, "-{}", 250 + line)?;
        }
        writeln!(output, "] TJ")?;
    }
    writeln!(output, "ET")?;
    for (x, y) in (0..20).map(|cell| (72 + 110 * (cell % 4), 160 - 16 * (cell / 4))) {
        writeln!(output, "{x} {y} 110 16 re S BT {} {} Td ({}.{:02}) Tj ET", x + 4, y + 4, random(9000), random(100))?;
    }
    writeln!(output, "BT 290 40 Td (Page {page}) Tj ET")?;
    output.flush()
}

struct Writer {
    file: BufWriter<File>,
    length: usize,
    offsets: Vec<usize>,
}

impl Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.length += bytes.len();
        self.file.write_all(bytes)
    }

    fn object(&mut self, body: &[u8]) -> io::Result<()> {
        self.offsets.push(self.length);
        self.write(&[format!("{} 0 obj\n", self.offsets.len()).as_bytes(), body, b"\nendobj\n"].concat())
    }

    fn finish(mut self) -> io::Result<()> {
        let size = self.offsets.len() + 1;
        write!(self.file, "xref\n0 {size}\n0000000000 65535 f \n")?;
        self.offsets.iter().try_for_each(|offset| writeln!(self.file, "{offset:010} 00000 n "))?;
        write!(self.file, "trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", self.length)?;
        self.file.flush()
    }
}
