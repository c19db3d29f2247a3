//! Finds the lines of text in a picture and reads them, with the models of PP-OCR.
//!
//! | Module | Answers |
//! |---|---|
//! | `detect` | How likely is each pixel to be the middle of a line? |
//! | `regions` | Which boxes do those pixels make, and which way does the page run? |
//! | `read` | Which letters are in a box, and where along it? |
//! | `spelling` | Which of the likely letters fits the rest of the page? |
//! | `mend` | Where are the spaces, and is that a letter or a digit? |
//! | `type_size` | Where is a line's baseline, how large is it, and is it bold? |
//! | `marks` | What do the models not see: rules, and bullets? |
//! | `page` | Which way up is the page, which model reads it, and what is noise? |
//! | `tesseract` | What does that program take and give, where it reads in place of the models? |
//!
//! What comes out is lines of words. Paragraphs, columns and tables are the work of the layout that PDF has too.

mod detect;
mod marks;
mod mend;
mod page;
mod read;
mod regions;
mod spelling;
pub mod tesseract;
mod type_size;

use std::cell::RefCell;

use sieva_core::Result;
use sieva_core::recognition::Recognition;
pub use sieva_network::instruction_set;
use sieva_network::{Buffers, Network};
use sieva_pixels::Decoded;
pub use sieva_pixels::{count_frames, decode};

use crate::read::Reader;

/// A detector and recognisers.
pub struct Models {
    detector: Network,
    /// The first reads every line. The others, for more scripts or more accuracy, are asked when it is in doubt.
    readers: Vec<Reader>,
}

impl Models {
    /// From the files of a detector and a recogniser, and the latter's characters, a line each, unless it holds them.
    pub fn load(detector: &[u8], recogniser: &[u8], characters: Option<&str>) -> Result<Self> {
        let detector = Network::load(detector).map_err(|error| error.within("the detector"))?;
        Self { detector, readers: Vec::new() }.and_recogniser(recogniser, characters)
    }

    /// Adds a recogniser for the lines that the first is not sure of.
    pub fn and_recogniser(mut self, recogniser: &[u8], characters: Option<&str>) -> Result<Self> {
        self.readers.push(Reader::load(recogniser, characters).map_err(|error| error.within("the recogniser"))?);
        Ok(self)
    }

    /// Reads a picture.
    pub fn read(&self, picture: &Decoded) -> Result<Recognition> {
        thread_local! {
            static BUFFERS: RefCell<Buffers> = RefCell::default();
        }
        let read = BUFFERS.with_borrow_mut(|buffers| page::read(self, &picture.sheet, buffers))?;
        Ok(Recognition { lines: read.lines, rules: read.rules, unread_lines: read.unread_lines, ..blank(picture) })
    }
}

/// What is known of a picture before it is read.
pub fn blank(picture: &Decoded) -> Recognition {
    let Decoded { pixel_size, frames, is_damaged, is_animated, .. } = *picture;
    Recognition {
        size: picture.sheet.size.into(),
        pixel_size,
        frames,
        is_damaged,
        is_animated,
        ..Recognition::default()
    }
}

/// The middle one of some values, each of which counts by its weight.
fn median(values: impl Iterator<Item = (f32, f32)>) -> Option<f32> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = values.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    values.into_iter().find_map(|(value, weight)| {
        left -= weight;
        (left <= 0.0).then_some(value)
    })
}
