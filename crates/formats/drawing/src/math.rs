//! Equations (ECMA-376 part 1, 22.1), written on one line in the manner of UnicodeMath: `(a+b)/2`, `x^2`, `√(x)`.

use sieva_core::{Error, Result};
use sieva_opc::ns::{M, W};
use sieva_xml::{Event, Reader};

const MAX_LENGTH: usize = 1 << 20;
/// Structures nested more deeply give their text without operators.
const MAX_NESTING: usize = 100;

/// One equation.
#[derive(Default)]
pub struct Equation {
    /// Its text.
    pub text: String,
    /// The text of its tracked deletions.
    pub deleted: String,
}

/// An open element.
#[derive(Default)]
struct Open {
    /// Where its text starts.
    start: usize,
    /// For a structure: what goes before its first operand, between operands and after the last.
    marks: [String; 3],
    operands: usize,
}

impl Equation {
    /// Reads the `m:oMath` that has just started, and consumes its end.
    pub fn read(xml: &mut Reader<'_>) -> Result<Self> {
        let (mut this, depth) = (Self::default(), xml.depth());
        let mut open: Vec<Open> = Vec::new();
        while xml.depth() >= depth {
            let tracked = xml.depth() - depth == open.len();
            match xml.next()? {
                Event::Start(element) => match (element.ns, element.name) {
                    (M | W, b"t") => this.text.push_str(xml.element_text()?),
                    (W, b"del" | b"moveFrom") => this.deleted.push_str(xml.element_text()?.trim()),
                    (M, name) if tracked && name.ends_with(b"Pr") => read_marks(xml, open.last_mut())?,
                    (_, name) if tracked && open.len() < MAX_NESTING => this.enter(name, &mut open),
                    _ => {}
                },
                Event::End(end) if tracked => {
                    if let Some(element) = open.pop() {
                        this.leave(end.name, &element);
                    }
                }
                Event::Eof => break,
                Event::End(_) | Event::Text(_) => {}
            }
            if this.text.len() + this.deleted.len() > MAX_LENGTH {
                return Err(Error::unsupported("an equation is longer than 1 MiB"));
            }
        }
        Ok(this)
    }

    fn enter(&mut self, name: &[u8], open: &mut Vec<Open>) {
        if let Some(structure) = open.last_mut() {
            self.text.push_str(&structure.marks[structure.operands.min(1)]);
            structure.operands += 1;
        }
        let marks = match name {
            b"d" => ["(", "|", ")"],
            b"f" => ["", "/", ""],
            b"nary" => ["∫", "", ""],
            b"rad" => ["√", "", ""],
            b"m" | b"eqArr" => ["", "; ", ""],
            b"mr" | b"func" => ["", " ", ""],
            _ => ["", "", ""],
        };
        if name == b"e" && self.text.ends_with(char::is_alphanumeric) && open.last().is_some_and(|at| at.operands > 1) {
            self.text.push(' ');
        }
        open.push(Open { start: self.text.len(), marks: marks.map(String::from), operands: 0 });
    }

    fn leave(&mut self, name: &[u8], element: &Open) {
        self.text.push_str(&element.marks[2]);
        let operand = &self.text[element.start..];
        let prefix = match name {
            _ if operand.is_empty() => return,
            b"sub" | b"lim" => "_",
            b"sup" => "^",
            b"num" | b"den" | b"deg" | b"rad" => "",
            _ => return,
        };
        if name == b"rad" {
            self.text.insert(element.start + operand.ceil_char_boundary(1), '(');
            self.text.push(')');
        } else if !operand.chars().all(char::is_alphanumeric) {
            self.text.insert(element.start, '(');
            self.text.push(')');
        }
        self.text.insert_str(element.start, prefix);
        if name == b"deg" {
            self.text.push('&');
        }
    }
}

/// Takes a structure's own operator or brackets from its properties.
fn read_marks(xml: &mut Reader<'_>, mut structure: Option<&mut Open>) -> Result<()> {
    let (depth, is_operator) = (xml.depth(), xml.element().name == b"naryPr");
    while let Some(property) = xml.child(depth)? {
        let at = match property.name {
            b"chr" if is_operator => 0,
            b"begChr" => 0,
            b"sepChr" => 1,
            b"endChr" | b"chr" => 2,
            _ => continue,
        };
        if let Some(structure) = &mut structure {
            structure.marks[at] = property.attribute(b"val").unwrap_or_default().chars().take(1).collect();
        }
    }
    Ok(())
}
