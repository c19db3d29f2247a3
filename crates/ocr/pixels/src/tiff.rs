//! The pages of a TIFF file. The library lacks Group 3 fax, palettes and the first way of holding JPEG, which old
//! scanners wrote, so those are put together here. Sections are those of TIFF 6.0.

use std::io::{BufReader, Cursor, Read, Seek};

use hayro_ccitt::{DecodeSettings, EncodingMode};
use sieva_core::{Error, Result, Source};
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use crate::colour::{brightness, to_grey};
use crate::tiff_pages::{Page, pages};
use crate::{Decoded, Grey, PixelLimit, Sheet, USUAL_PIXEL_SIZE, damaged, raster};

const MODIFIED_HUFFMAN: u32 = 2;
const GROUP_3: u32 = 3;
const GROUP_4: u32 = 4;
const OLD_JPEG: u32 = 6;

const BLACK_IS_ZERO: u32 = 1;
const PALETTE: u32 = 3;

/// Marks a smaller copy of another picture in the file.
const REDUCED: u32 = 1;

const T4_OPTIONS: Tag = Tag::Unknown(292);
const JPEG_FILE: Tag = Tag::Unknown(513);

/// In bytes: enough for the offsets of half a million strips, and for five samples of 16 bits.
const ROOM_FOR_TAGS: usize = 16 << 20;
const LARGEST_PIXEL: usize = 10;

fn failed(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => Error::unsupported(format!("this kind of TIFF is not decoded: {cause}")),
        error => damaged(error),
    }
}

/// The library takes up to `room` bytes on the word of the file, for a tag's values as for the pixels.
fn open(reader: impl Read + Seek, page: Page, room: usize) -> Result<Decoder<impl Read + Seek>> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (room, room);
    Ok(Decoder::new(page.as_first(reader)).map_err(failed)?.with_limits(limits))
}

fn number<R: Read + Seek>(decoder: &mut Decoder<R>, tag: Tag) -> Option<u32> {
    decoder.find_tag_unsigned(Tag::from_u16_exhaustive(tag.to_u16())).ok().flatten()
}

pub(crate) fn decode(file: Source<'_>, frame: u32, limit: PixelLimit) -> Result<Decoded> {
    let page = pages(file).nth(frame as usize).ok_or_else(|| damaged("a page is missing"))?;
    let mut decoder = open(BufReader::new(file.reader()), page, ROOM_FOR_TAGS)?;
    let (width, height) = decoder.dimensions().map_err(failed)?;
    let (width, height) = limit.check(width, height)?;
    let is_preview = number(&mut decoder, Tag::NewSubfileType).is_some_and(|kind| kind & REDUCED != 0);
    // A preview among the pages is read like them, since only the file says that it shows nothing new.
    if is_preview && decoder.image_ifd().find_entry(Tag::SubIfd).is_some() {
        return Err(Error::unsupported("only its preview can be decoded, as in a camera's raw file"));
    }
    let room = ROOM_FOR_TAGS + LARGEST_PIXEL * width * height;
    let mut is_damaged = false;
    let grey = match (number(&mut decoder, Tag::Compression), number(&mut decoder, Tag::PhotometricInterpretation)) {
        (Some(kind @ (MODIFIED_HUFFMAN | GROUP_3 | GROUP_4)), _) => {
            let mut fax = Fax { grey: Grey { width, height, pixels: vec![u8::MAX; width * height] }, ..Fax::EMPTY };
            is_damaged = !fax.decode(kind, file, &mut decoder)?;
            fax.grey
        }
        (Some(OLD_JPEG), _) => {
            let start = number(&mut decoder, JPEG_FILE).ok_or_else(|| Error::unsupported("its JPEG has no header"))?;
            raster::jpeg_pixels(&file.bytes(start.into(), file.len() as usize)?, limit, false)?.0
        }
        (_, Some(PALETTE)) => Grey { width, height, pixels: with_palette(file, page, room, &mut decoder)? },
        _ => Grey { width, height, pixels: shades(&mut open(BufReader::new(file.reader()), page, room)?)? },
    };

    let mut resolution = |tag| match decoder.find_tag(tag) {
        Ok(Some(tiff::decoder::ifd::Value::Rational(count @ 1.., per @ 1..))) => Some(count as f32 / per as f32),
        _ => None,
    };
    let resolution = resolution(Tag::XResolution).zip(resolution(Tag::YResolution));
    // A fax has pixels twice as high as wide.
    let tallness = resolution.map(|(across, down)| across / down).filter(|ratio| (0.2..=5.0).contains(ratio));
    let points_per_unit = if number(&mut decoder, Tag::ResolutionUnit) == Some(3) { 72.0 / 2.54 } else { 72.0 };
    let pixel_size = resolution.map(|(across, down)| points_per_unit / across.max(down)).filter(|size| *size < 2.0);
    let orientation = number(&mut decoder, Tag::Orientation).unwrap_or(1) as u16;

    let frames = if frame == 0 { crate::count_frames(file)? } else { 1 };
    let sheet = Sheet::oriented(grey, tallness.unwrap_or(1.0), orientation);
    Ok(Decoded { pixel_size: pixel_size.unwrap_or(USUAL_PIXEL_SIZE), frames, is_damaged, ..sheet.into() })
}

/// The page by the library, one byte for each pixel.
fn shades<R: Read + Seek>(decoder: &mut Decoder<R>) -> Result<Vec<u8>> {
    let colours = decoder.colortype().map_err(failed)?;
    let (width, height) = decoder.dimensions().map_err(failed)?;
    let (width, count) = (width as usize, width as usize * height as usize);
    let mut samples = match decoder.read_image().map_err(failed)? {
        DecodingResult::U8(samples) => samples,
        DecodingResult::U16(samples) => samples.iter().map(|sample| (sample >> 8) as u8).collect(),
        _ => return Err(Error::unsupported("its samples are not whole numbers of up to 16 bits")),
    };
    if let ColorType::Gray(bits @ (1 | 2 | 4)) = colours {
        let (bits, most) = (usize::from(bits), (1 << bits) - 1);
        let level = |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8) & most) * (255 / most);
        let rows = samples.chunks_exact((width * bits).div_ceil(8));
        samples = rows.flat_map(|row| (0..width).map(move |x| level(row, x))).collect();
    }
    // Of a page whose colours are in planes of their own, the library gives the first.
    let channels = samples.len() / count;
    let inked = |ink: &[u8]| brightness([0, 1, 2].map(|colour| 255 - ink[colour].saturating_add(ink[3])));
    match (colours, channels) {
        (_, 0) => Err(damaged("it has fewer pixels than it says")),
        (ColorType::CMYK(_) | ColorType::CMYKA(_), 4..) => Ok(samples.chunks_exact(channels).map(inked).collect()),
        (ColorType::RGB(_), 3) | (ColorType::RGBA(_), 4) | (_, 1) => Ok(to_grey(samples, channels)),
        _ => Ok(samples.into_iter().step_by(channels).collect()),
    }
}

/// Section 5. The library decodes the page as grey once its directory says so, and the map then gives each shade.
fn with_palette<R: Read + Seek>(
    file: Source<'_>,
    page: Page,
    room: usize,
    decoder: &mut Decoder<R>,
) -> Result<Vec<u8>> {
    const ENTRY: usize = 12;
    let map = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(failed)?;
    let directory = decoder.ifd_pointer().map_or(0, |pointer| pointer.0) as usize;
    let mut copy = file.bytes(0, file.len() as usize)?.into_owned();
    let short = if copy.starts_with(b"II") { u16::to_le_bytes } else { u16::to_be_bytes };
    let tag = short(Tag::PhotometricInterpretation.to_u16());
    let mut entries = copy.get_mut(directory + 2..).unwrap_or_default().chunks_exact_mut(ENTRY);
    let entry = entries.find(|entry| entry.starts_with(&tag)).filter(|_| map.len() >= 6);
    entry.ok_or_else(|| damaged("its palette is missing"))?[8..10].copy_from_slice(&short(BLACK_IS_ZERO as u16));

    let colours = map.len() / 3;
    let of_shade = |shade: usize| [0, 1, 2].map(|part| (map[part * colours + shade * (colours - 1) / 255] >> 8) as u8);
    let levels: [u8; 256] = std::array::from_fn(|shade| brightness(of_shade(shade)));
    Ok(shades(&mut open(Cursor::new(copy), page, room)?)?.into_iter().map(|shade| levels[usize::from(shade)]).collect())
}

/// A page in a code of fax machines (sections 10 and 11), as it is filled in.
struct Fax {
    grey: Grey,
    /// The next row and the first column of the strip or tile, its width, and the row after it.
    y: usize,
    left: usize,
    columns: usize,
    bottom: usize,
}

impl Fax {
    const EMPTY: Self =
        Self { grey: Grey { width: 0, height: 0, pixels: Vec::new() }, y: 0, left: 0, columns: 0, bottom: 0 };

    /// Says whether every row was there.
    fn decode<R: Read + Seek>(&mut self, kind: u32, file: Source<'_>, decoder: &mut Decoder<R>) -> Result<bool> {
        let is_tiled = number(decoder, Tag::TileWidth).is_some();
        let tags =
            if is_tiled { [Tag::TileOffsets, Tag::TileByteCounts] } else { [Tag::StripOffsets, Tag::StripByteCounts] };
        let [offsets, lengths] = tags.map(|tag| decoder.get_tag_u64_vec(tag).map_err(failed));
        let (columns, rows) = decoder.chunk_dimensions();
        let rows = rows.clamp(1, self.grey.height as u32);
        let is_two_dimensional = number(decoder, T4_OPTIONS).unwrap_or(0) & 1 == 1;
        let is_reversed = number(decoder, Tag::FillOrder) == Some(2);
        let encoding = match kind {
            GROUP_4 => EncodingMode::Group4,
            GROUP_3 if is_two_dimensional => EncodingMode::Group3_2D,
            _ => EncodingMode::Group3_1D,
        };
        let settings = DecodeSettings {
            columns,
            rows,
            end_of_block: true,
            end_of_line: kind == GROUP_3,
            rows_are_byte_aligned: kind == MODIFIED_HUFFMAN,
            encoding,
            strict: false,
            cancel: None,
        };
        self.columns = (columns as usize).max(1);
        let (across, mut is_whole) = (self.grey.width.div_ceil(self.columns), true);
        for (index, (offset, length)) in offsets?.into_iter().zip(lengths?).enumerate() {
            let mut code = file.bytes(offset, length.min(file.len()) as usize)?;
            if is_reversed {
                code = code.iter().map(|byte| byte.reverse_bits()).collect();
            }
            (self.y, self.left) = (index / across * rows as usize, index % across * self.columns);
            self.bottom = self.grey.height.min(self.y + rows as usize);
            // The last strip has fewer rows.
            let Some(rows @ 1..) = self.bottom.checked_sub(self.y).map(|rows| rows as u32) else { break };
            is_whole &= hayro_ccitt::decode(&code, self, &DecodeSettings { rows, ..settings.clone() }).is_ok();
            is_whole &= self.y >= self.bottom;
        }
        if number(decoder, Tag::PhotometricInterpretation) == Some(BLACK_IS_ZERO) {
            self.grey.pixels.iter_mut().for_each(|level| *level = !*level);
        }
        Ok(is_whole)
    }
}

impl hayro_ccitt::Decoder for Fax {
    fn push_row(&mut self, changes: &[u32]) {
        if self.y < self.bottom {
            let row = &mut self.grey.pixels[self.y * self.grey.width..][self.left..self.grey.width];
            let width = row.len().min(self.columns);
            for run in changes.chunks(2) {
                let end = run.get(1).map_or(width, |&end| width.min(end as usize));
                row[end.min(run[0] as usize)..end].fill(0);
            }
        }
        self.y += 1;
    }
}
