//! Chunks as paragraphs, headings and tables that are valid both as HTML and as XHTML.

use std::fmt::Write;

use sieva::{Break, Cell, Chunk, InitFlags, Role};

const PARAGRAPH_END: char = '\u{2029}';
const LINE_END: char = '\u{2028}';
/// A longer run of empty cells is cut to this length.
const MOST_EMPTY_CELLS: u32 = 64;

/// The flags that chunks must have been read with.
pub(crate) const FLAGS: InitFlags = InitFlags::CANON_PARAGRAPHS.union(InitFlags::HARD_LINE_BREAKS);

/// Appends `text` as character data or an attribute's value. What XML cannot hold becomes U+FFFD.
pub(crate) fn escape(mut text: &str, out: &mut String) {
    let is_special = |byte: u8| matches!(byte, b'<' | b'>' | b'&' | b'"' | 0..=8 | 0xB..=0x1F | 0xEF);
    while let Some(at) = text.bytes().position(is_special) {
        out.push_str(&text[..at]);
        let (special, rest) = text[at..].split_at(text[at..].ceil_char_boundary(1));
        out.push_str(match special {
            "<" => "&lt;",
            ">" => "&gt;",
            "&" => "&amp;",
            "\"" => "&quot;",
            _ if special.len() == 1 || matches!(special, "\u{FFFE}" | "\u{FFFF}") => "\u{FFFD}",
            _ => special,
        });
        text = rest;
    }
    out.push_str(text);
}

/// The elements that are open.
#[derive(Default)]
pub(crate) struct Blocks {
    open: Option<Block>,
}

#[derive(Clone, Copy)]
enum Block {
    Paragraph,
    Heading(u8),
    Cell(Cell),
}

impl Blocks {
    /// Appends a text chunk. `words` writes each run of text, escaped.
    pub(crate) fn chunk(&mut self, chunk: &Chunk<'_>, out: &mut String, mut words: impl FnMut(&str, &mut String)) {
        let mut cell = chunk.location.cell.filter(|_| chunk.role == Role::Table);
        let mut new_paragraph = chunk.break_before >= Break::Paragraph;
        let ends: &[char] = if cell.is_some() { &['\t', PARAGRAPH_END] } else { &[PARAGRAPH_END] };
        for piece in chunk.text().unwrap_or_default().split_inclusive(ends) {
            let text = piece.trim_end_matches(ends);
            if !text.is_empty() {
                match cell {
                    Some(cell) => self.enter_cell(cell, new_paragraph, out),
                    None if new_paragraph || matches!(self.open, None | Some(Block::Cell(_))) => {
                        self.start_block(chunk.role, out)
                    }
                    None => {}
                }
                for (index, line) in text.split(LINE_END).enumerate() {
                    out.push_str(if index > 0 { "\n" } else { "" });
                    words(line, out);
                }
            }
            new_paragraph = true;
            cell = cell.map(|cell| if piece.ends_with('\t') { cell.next_in_row() } else { cell.first_in_next_row() });
        }
    }

    pub(crate) fn close(&mut self, out: &mut String) {
        match self.open.take() {
            None => {}
            Some(Block::Paragraph) => out.push_str("</p>\n"),
            Some(Block::Heading(level)) => _ = writeln!(out, "</h{level}>"),
            Some(Block::Cell(_)) => out.push_str("</td></tr>\n</tbody></table>\n"),
        }
    }

    fn start_block(&mut self, role: Role, out: &mut String) {
        self.close(out);
        self.open =
            Some(if let Role::Heading(level) = role { Block::Heading(level.clamp(1, 6)) } else { Block::Paragraph });
        _ = match role {
            Role::Heading(level) => write!(out, "<h{}>", level.clamp(1, 6)),
            Role::ListItem(level) => write!(out, "<p class=\"list_item level{}\">", level.min(6)),
            Role::Body | Role::Table => write!(out, "<p>"),
            aside => write!(out, "<p class=\"{}\">", aside.name()),
        };
    }

    fn enter_cell(&mut self, cell: Cell, new_paragraph: bool, out: &mut String) {
        // The white space between cells is for clients that only strip the tags.
        let empty_cells = match self.open {
            Some(Block::Cell(at)) if at == cell => return out.push_str(if new_paragraph { "\n" } else { "" }),
            Some(Block::Cell(at)) if at < cell && at.row == cell.row => {
                out.push_str("</td>\t");
                cell.column - at.column - 1
            }
            Some(Block::Cell(at)) if at < cell => {
                out.push_str("</td></tr>\n<tr>");
                cell.column
            }
            _ => {
                self.close(out);
                out.push_str("<table><tbody><tr>");
                cell.column
            }
        };
        out.extend(std::iter::repeat_n("<td></td>\t", empty_cells.min(MOST_EMPTY_CELLS) as usize).chain(["<td>"]));
        self.open = Some(Block::Cell(cell));
    }
}
