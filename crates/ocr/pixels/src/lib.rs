//! Decodes a picture, or the page of a PDF, to the grey pixels that text is recognised in.
//!
//! The decoders are libraries. This crate picks one by the file's first bytes, checks the size before any memory is
//! taken, and keeps how the pixels are shown, so that turning and stretching them costs no copy.

mod colour;
mod pdf;
mod raster;
mod sheet;
mod tiff;
mod tiff_pages;

use sieva_core::{Error, Limit, Result, Source};

pub use crate::sheet::{Grey, Grid, Sheet, Vector};

/// A picture, and what its file says besides.
pub struct Decoded {
    /// The pixels.
    pub sheet: Sheet,
    /// The size of a pixel of the sheet, in points.
    pub pixel_size: f32,
    /// How many pages the file has, if this is the first.
    pub frames: u32,
    /// Whether a part of the picture could not be decoded.
    pub is_damaged: bool,
    /// Whether it is the first frame of an animation.
    pub is_animated: bool,
}

/// A picture that states no resolution is shown at 96 pixels to the inch.
const USUAL_PIXEL_SIZE: f32 = 0.75;

impl From<Sheet> for Decoded {
    fn from(sheet: Sheet) -> Self {
        Self { sheet, pixel_size: USUAL_PIXEL_SIZE, frames: 1, is_damaged: false, is_animated: false }
    }
}

/// Decodes one page of a file, counted from 0. A kind of file that is not decoded is `Unsupported`.
pub fn decode(file: Source<'_>, frame: u32, most_pixels: u64) -> Result<Decoded> {
    let limit = PixelLimit(most_pixels);
    match &*file.bytes(0, 4)? {
        _ if tiff_pages::is_tiff(file) => tiff::decode(file, frame, limit),
        b"%PDF" => pdf::decode(file.bytes(0, file.len() as usize)?.into_owned(), limit),
        [0xFF, 0xD8, ..] => raster::jpeg(&file.bytes(0, file.len() as usize)?, limit),
        _ => raster::other(file, limit),
    }
}

/// How many pages a file has, whether or not they can be decoded.
pub fn count_frames(file: Source<'_>) -> Result<u32> {
    /// So that a file cannot ask for endless pages at a few bytes each.
    const MOST_FRAMES: usize = 100_000;
    match tiff_pages::pages(file).take(MOST_FRAMES + 1).count() {
        count if count > MOST_FRAMES => Err(damaged(format_args!("it has more than {MOST_FRAMES} pages"))),
        count => Ok(count.max(1) as u32),
    }
}

#[derive(Clone, Copy)]
struct PixelLimit(u64);

impl PixelLimit {
    fn check(self, width: u32, height: u32) -> Result<(usize, usize)> {
        match u64::from(width) * u64::from(height) {
            0 => Err(Error::damaged("it has no pixels")),
            pixels if pixels > self.0 => Err(Limit::OcrPixels(self.0).into()),
            _ => Ok((width as usize, height as usize)),
        }
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::damaged(cause.to_string().trim_end().to_owned())
}
