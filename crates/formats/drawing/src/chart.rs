//! Charts: their titles and labels, and their cached data as a table with a row for each series.

use sieva_core::{DateTime, Result, Sink};
use sieva_opc::Part;
use sieva_opc::ns::{C, CX};
use sieva_xml::{Event, Reader};

use crate::Canvas;
use crate::script::Step;

/// Categories up to this size are remembered, so that series which share them give them once.
const MAX_REMEMBERED: usize = 1 << 20;
/// From 1899-12-30, the zero of date serials, to 1970-01-01.
const UNIX_EPOCH_SERIAL: f64 = 25_569.0;

#[derive(Default)]
struct Table {
    is_open: bool,
    series_name: String,
    categories: Vec<(u32, String)>,
    row: u32,
    /// Whether dates count from 1904.
    late_epoch: bool,
}

pub(crate) fn read(part: &Part<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let mut canvas = Canvas::new(part, sink);
    canvas.follows = false;
    read_plot(&mut part.xml()?, &mut canvas)?;
    drop(canvas);
    for name in part.targets("chartUserShapes") {
        let shapes = part.package().part(name)?;
        let (mut xml, mut canvas) = (shapes.xml()?, Canvas::new(&shapes, sink));
        canvas.follows = false;
        xml.root()?;
        canvas.shapes(&mut xml)?;
    }
    part.embed_all(sink)
}

fn read_plot(xml: &mut Reader<'_>, canvas: &mut Canvas<'_, '_>) -> Result<()> {
    let (mut table, mut in_series) = (Table::default(), false);
    loop {
        match xml.next()? {
            Event::Start(element) if matches!(element.ns, C | CX) => match element.name {
                b"date1904" => table.late_epoch = element.flag(b"val").unwrap_or(true),
                b"ser" => in_series = true,
                b"spPr" | b"txPr" => xml.skip_element()?,
                b"rich" => {
                    table.close(canvas.sink());
                    canvas.text_body(xml, canvas.style)?;
                }
                b"v" if in_series && table.series_name.len() < MAX_REMEMBERED => {
                    let separator = if table.series_name.is_empty() { "" } else { " " };
                    table.series_name.extend([separator, xml.element_text()?]);
                }
                b"v" => {
                    table.close(canvas.sink());
                    canvas.step(Step::Role(canvas.style.role))?;
                    canvas.sink().paragraph();
                    xml.for_each_text(|text| canvas.sink().text(text))?;
                    canvas.sink().paragraph();
                }
                b"cat" | b"xVal" | b"strDim" => table.give_categories(xml, canvas.sink())?,
                b"val" | b"yVal" | b"bubbleSize" | b"numDim" if !element.is_empty() => {
                    table.give_values(xml, canvas.sink())?;
                }
                _ => {}
            },
            Event::End(end) if end.name == b"ser" => {
                in_series = false;
                if !table.series_name.is_empty() {
                    table.start_row(canvas.sink());
                    canvas.sink().text(&std::mem::take(&mut table.series_name))?;
                }
            }
            Event::Eof => break,
            _ => {}
        }
    }
    table.close(canvas.sink());
    Ok(())
}

impl Table {
    fn start_row(&mut self, sink: &mut Sink<'_>) {
        if std::mem::replace(&mut self.is_open, true) {
            self.row = self.row.saturating_add(1);
            sink.next_row();
        } else {
            self.row = 0;
            sink.begin_table();
        }
    }

    fn close(&mut self, sink: &mut Sink<'_>) {
        if std::mem::take(&mut self.is_open) {
            sink.end_table();
        }
    }

    fn give_values(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        self.start_row(sink);
        sink.text(&std::mem::take(&mut self.series_name))?;
        let mut previous = None;
        for_each_point(xml, self.late_epoch, |index, text| self.give_point(index, text, &mut previous, sink))
    }

    fn give_categories(&mut self, xml: &mut Reader<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (mut held, mut size) = (Vec::new(), 0);
        for_each_point(xml, self.late_epoch, |index, text| {
            size += text.len() + size_of::<(u32, String)>();
            held.push((index, text.to_owned()));
            if size > MAX_REMEMBERED {
                self.give_row(&std::mem::take(&mut held), sink)?;
                size = 0;
            }
            Ok(())
        })?;
        if held != self.categories {
            self.give_row(&held, sink)?;
            self.categories = held;
        }
        Ok(())
    }

    fn give_row(&mut self, points: &[(u32, String)], sink: &mut Sink<'_>) -> Result<()> {
        self.start_row(sink);
        let mut previous = None;
        points.iter().try_for_each(|(index, text)| self.give_point(*index, text, &mut previous, sink))
    }

    /// Points that start again from the left, as each level of categories does, go to a new row.
    fn give_point(&mut self, index: u32, text: &str, previous: &mut Option<u32>, sink: &mut Sink<'_>) -> Result<()> {
        if previous.replace(index) >= Some(index) {
            self.start_row(sink);
        }
        sink.cell(self.row, index.saturating_add(1));
        sink.text(text)
    }
}

/// Gives the index and text of each cached point in the element that has just started.
fn for_each_point(xml: &mut Reader<'_>, late_epoch: bool, mut take: impl FnMut(u32, &str) -> Result<()>) -> Result<()> {
    let (depth, mut is_number, mut is_date) = (xml.depth(), xml.element().name == b"numDim", false);
    while let Some(element) = xml.descendant(depth)? {
        match element.name {
            b"numCache" | b"numLit" => is_number = true,
            b"formatCode" => {
                is_date = ["yy", "mmm", "d/m", "m/d"].iter().any({
                    let code = xml.element_text()?;
                    move |mark| code.contains(mark)
                })
            }
            b"pt" => {
                let index = element.number(b"idx").unwrap_or(0);
                let text = xml.element_text()?.trim();
                // Numbers are cached with 17 digits, which makes 4.4000000000000004 of 4.4.
                match (is_number && (is_date || text.len() > 15)).then(|| text.parse::<f64>()) {
                    Some(Ok(serial)) if is_date => take(index, date(serial, late_epoch).as_deref().unwrap_or(text))?,
                    Some(Ok(number)) if (1e-9..1e15).contains(&number.abs()) => take(index, &number.to_string())?,
                    _ => take(index, text)?,
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn date(serial: f64, late_epoch: bool) -> Option<String> {
    let days = serial + if late_epoch { 1462.0 } else { 0.0 } - UNIX_EPOCH_SERIAL;
    let instant = DateTime::from_unix((days * 86_400.0).round() as i64)?.to_string();
    Some(instant.trim_end_matches("T00:00:00Z").trim_end_matches('Z').replace('T', " "))
}
