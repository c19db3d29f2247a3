//! Shapes, groups, tables and the frames that refer to charts, diagrams and objects.

use sieva_core::{Gap, Result};
use sieva_opc::mc;
use sieva_opc::ns::{A, C, CX, DGM, MC, P, R};
use sieva_xml::{Element, Event, Reader};

use crate::Canvas;
use crate::script::Step;

impl Canvas<'_, '_> {
    /// Gives all the text in the rest of the innermost open element, in stored order, and consumes its end.
    pub fn shapes(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let depth = xml.depth();
        // The depth of the outermost hidden shape or group that is open.
        let mut hidden = None;
        while xml.depth() >= depth {
            match xml.next()? {
                Event::Start(element) => match (element.ns, element.name) {
                    (MC, _) => mc::started(xml)?,
                    (_, b"cNvPr") => {
                        let is_hidden = element.flag(b"hidden") == Some(true);
                        self.description(&element)?;
                        if hidden.is_none() && is_hidden {
                            hidden = Some(xml.depth().saturating_sub(2));
                            self.set_hidden(true)?;
                        }
                    }
                    (_, b"spPr" | b"style" | b"tcPr" | b"tblGrid") => xml.skip_element()?,
                    (A, b"tbl") => self.step(Step::BeginTable)?,
                    _ => self.element(xml)?,
                },
                Event::End(end) => match (end.ns, end.name) {
                    (MC, b"Choice") => mc::choice_ended(xml)?,
                    (A, b"tc") => self.step(Step::NextCell)?,
                    (A, b"tr") => self.step(Step::NextRow)?,
                    (A, b"tbl") => self.step(Step::EndTable)?,
                    _ => {
                        if hidden.take_if(|hidden| *hidden > xml.depth()).is_some() {
                            self.set_hidden(false)?;
                        }
                    }
                },
                Event::Text(_) => {}
                Event::Eof => break,
            }
        }
        hidden.map_or(Ok(()), |_| self.set_hidden(false))
    }

    /// Gives the alternative text in a `cNvPr`, as hidden text.
    pub fn description(&mut self, element: &Element<'_>) -> Result<()> {
        for text in
            element.attributes().filter(|found| matches!(found.name, b"title" | b"descr") && !found.raw.is_empty())
        {
            let was_hidden = self.is_hidden;
            self.set_hidden(true)?;
            self.step(Step::Role(self.style.role))?;
            self.step(Step::Gap(Gap::Paragraph))?;
            self.step_with(Step::Text, &text.value())?;
            self.step(Step::Gap(Gap::Paragraph))?;
            self.set_hidden(was_hidden)?;
        }
        Ok(())
    }

    /// Reads the element that has just started if it is a text body, or refers to a chart, a diagram or an object.
    pub fn element(&mut self, xml: &mut Reader<'_>) -> Result<()> {
        let element = xml.element();
        let (step, attribute) = match (element.ns, element.name) {
            (_, b"txBody") => return self.text_body(xml, self.style),
            (C | CX, b"chart") => (Step::Chart, b"id"),
            (DGM, b"relIds") => (Step::Diagram, b"dm"),
            (P, b"oleObj") => (Step::Object, b"id"),
            _ => return Ok(()),
        };
        element.attribute_in(R, attribute).map_or(Ok(()), |id| self.step_with(step, &id))
    }
}
