//! Changes that reach a parser. libFuzzer's own would mostly break a checksum, or shift every offset after them.

use std::io::{Read, Write};

use fastrand::Rng;
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use memchr::memmem;
use sieva_core::{Context, Limits};
use sieva_zip::Archive;

/// Changes an input.
pub type Mutator = fn(&mut Vec<u8>, &mut Rng);

/// The most bytes that one part is inflated to.
const LARGEST_PART: u64 = 256 << 10;

/// Changes a part of a ZIP package, a stream of a PDF, or else the bytes as they are.
pub fn document(input: &mut Vec<u8>, chance: &mut Rng) {
    let is_changed = match input.first_chunk() {
        Some(b"PK\x03\x04") => zip_member(input, chance).is_some(),
        Some(b"%PDF") => chance.bool() && pdf_stream(input, chance).is_some(),
        _ => false,
    };
    if !is_changed {
        bytes(input, chance);
    }
}

/// Changes the bytes as they are. Binary data mostly keeps its length.
pub fn bytes(input: &mut Vec<u8>, chance: &mut Rng) {
    if input.len() < 16 {
        return by_libfuzzer(input, 64);
    }
    let at = busy_place(input, chance);
    let end = input.len().min(at + (4 << chance.u32(0..6)));
    let is_text = input[at..input.len().min(at + 16)].iter().all(|&byte| byte >= b'\t');
    let mut piece = input[at..end].to_vec();
    match chance.u8(0..16) {
        0 => return by_libfuzzer(input, 256),
        1..=4 if is_text => return extreme_number(input, at, chance),
        _ if is_text && chance.u8(..4) == 0 => return copy_markup(input, at, chance),
        1..=5 => extreme_integer(&mut piece, chance),
        6 => _ = input.iter().skip(busy_place(input, chance)).zip(&mut piece).map(|(from, to)| *to = *from).count(),
        _ => by_libfuzzer(&mut piece, 32),
    }
    if !is_text {
        piece.resize(end - at, 0);
    }
    input.splice(at..end, piece);
}

fn by_libfuzzer(bytes: &mut Vec<u8>, growth: usize) {
    let size = bytes.len();
    bytes.resize(size + growth, 0);
    let size = libfuzzer_sys::fuzzer_mutate(bytes, size, size + growth);
    bytes.truncate(size);
}

/// A place that is not in the middle of padding, if a few tries find one.
fn busy_place(input: &[u8], chance: &mut Rng) -> usize {
    let is_busy = |&at: &usize| input[at..].iter().take(12).any(|&byte| byte != input[at]);
    (0..8).map(|_| chance.usize(..input.len())).find(is_busy).unwrap_or(0)
}

fn extreme_integer(piece: &mut [u8], chance: &mut Rng) {
    let width = piece.len().min(1 << chance.u32(0..4));
    let top = u64::MAX >> (64 - 8 * width);
    let value = [0, top / 2, top][chance.usize(..3)].wrapping_add_signed(chance.i64(-1..=1));
    piece[..width].copy_from_slice(&value.to_le_bytes()[..width]);
}

/// Replaces the next number in a text.
fn extreme_number(input: &mut Vec<u8>, from: usize, chance: &mut Rng) {
    let Some(start) = (from..input.len()).find(|&at| input[at].is_ascii_digit()) else { return };
    let length = input[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let power = 1i128 << [0, 3, 8, 15, 16, 20, 31, 32, 63, 64, 126][chance.usize(..11)];
    let number = match chance.u8(0..12) {
        0 => ["1e308", "1e-320", "NaN", "0.000000000001"][chance.usize(..4)].into(),
        1..=3 => (-power).to_string(),
        _ => (power - chance.i128(0..=1)).to_string(),
    };
    input.splice(start..start + length, number.into_bytes());
}

/// Copies a run of tags, groups or lines to another place: mostly once, and at times often enough to exhaust a stack.
fn copy_markup(input: &mut Vec<u8>, from: usize, chance: &mut Rng) {
    let boundaries = |from: usize| memchr::memchr3_iter(b'<', b'{', b'\n', &input[from..]).map(move |at| from + at);
    let mut found = boundaries(from);
    let (Some(start), Some(end)) = (found.next(), found.nth(chance.usize(..5).saturating_sub(1))) else { return };
    let target = boundaries(chance.usize(..input.len())).next().filter(|_| chance.bool()).unwrap_or(start);
    let times = if chance.u8(..16) == 0 { (100_000 / (end - start)).max(1) } else { 1 };
    input.splice(target..target, input[start..end].repeat(times));
}

/// The names and the contents of the members of a ZIP archive.
pub fn members(archive: &[u8]) -> Vec<(String, Vec<u8>)> {
    let (context, mut members) = (Context::new(Limits::default(), 0), Vec::new());
    let Ok(archive) = Archive::open(archive.into(), &context) else { return members };
    _ = archive.for_each(|entry| {
        let mut content = Vec::new();
        _ = archive.read(entry)?.take(LARGEST_PART).read_to_end(&mut content);
        members.push((entry.name.clone(), content));
        Ok(())
    });
    members
}

/// A package stored without compression, and without the large parts that hold no text.
pub fn slimmed(package: &[u8]) -> Vec<u8> {
    let is_ballast =
        |name: &str| ["theme", "thumbnail", "printersettings", "media/"].iter().any(|of| name.contains(of));
    let kept = members(package).into_iter().filter(|(name, _)| !is_ballast(&name.to_lowercase()));
    sieva_testkit::zip_stored(kept)
}

fn zip_member(input: &mut Vec<u8>, chance: &mut Rng) -> Option<()> {
    let mut members = members(input);
    let chosen = chance.choice(0..members.len())?;
    match chance.u8(..32) {
        // The fuzzer prefers short inputs, and so learns which parts it can do without.
        0 => _ = members.remove(chosen),
        _ => bytes(&mut members[chosen].1, chance),
    }
    *input = sieva_testkit::zip_stored(members);
    Some(())
}

/// The stream's length and the offsets after it become wrong, which the filter repairs.
fn pdf_stream(input: &mut Vec<u8>, chance: &mut Rng) -> Option<()> {
    let is_zlib = |&start: &usize| input[..start].trim_ascii_end().ends_with(b"stream");
    let start = chance.choice(Vec::from_iter(memmem::find_iter(input, b"\nx").map(|at| at + 1).filter(is_zlib)))?;
    let (mut decoder, mut content) = (ZlibDecoder::new(&input[start..]), Vec::new());
    decoder.by_ref().take(LARGEST_PART).read_to_end(&mut content).ok()?;
    let end = start + decoder.total_in() as usize;
    bytes(&mut content, chance);
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::none());
    encoder.write_all(&content).ok()?;
    input.splice(start..end, encoder.finish().ok()?);
    Some(())
}
