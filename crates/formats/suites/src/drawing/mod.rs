//! AutoCAD's own drawings from release 13 on, after the Open Design Specification for .dwg files. Their text is given as
//! that of [DXF](crate::exchange) is. The libraries for this format are either under a copyleft licence or build the
//! whole drawing in memory, and we need only a few fields of a few [objects].

mod bits;
mod classes;
mod objects;
mod packing;
mod sections;

use sieva_bytes::{Cursor, u16_at, u32_at};
use sieva_charset::Charset;
use sieva_core::{
    Error, Filter, Format, Input, PerceivedType, Result, Signature, Sink, Source, Spool, Visibility, WarningKind, keys,
};

const CODE_PAGE_AT: usize = 0x13;
const SECURITY_AT: usize = 0x18;
const ENCRYPTS_DATA: u32 = 1;
const ENCRYPTS_PROPERTIES: u32 = 2;
const SUMMARY_ADDRESS_AT: usize = 0x20;
const LONGEST_SUMMARY: usize = 64 << 10;
/// The time of editing, and the dates of making and saving.
const TIMES: usize = 24;
/// The code pages, in the order by which a drawing names its own.
const CODE_PAGES: [u16; 45] = [
    1252, 1252, 28591, 28592, 28593, 28594, 28595, 28596, 28597, 28598, 28599, 437, 850, 852, 855, 857, 860, 861, 863,
    864, 865, 869, 932, 10000, 950, 949, 1361, 866, 1250, 1251, 1252, 936, 1253, 1254, 1255, 1256, 1257, 874, 932, 936,
    949, 950, 1361, 1252, 1258,
];

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Release {
    /// And 14.
    R13,
    R2000,
    R2004,
    R2007,
    R2010,
    R2013,
    R2018,
}

/// What decides how fields are read.
#[derive(Clone, Copy)]
struct Drawing {
    release: Release,
    /// That of strings before release 2007.
    charset: Charset,
}

/// Reads `.dwg` drawings.
pub struct DrawingFilter;

impl Filter for DrawingFilter {
    fn name(&self) -> &str {
        "dwg"
    }

    fn formats(&self) -> &[Format] {
        const {
            &[Format::new("image/vnd.dwg", &["dwg", "dwt"])
                .signatures(&[Signature::Probe(|head, _| matches!(head, [b'A', b'C', b'1', b'0', _, _, 0, ..]))])
                .perceived(PerceivedType::Image)]
        }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let (file, header) = (input.source, input.source.array::<0x24>(0)?);
        let release = match &header[..6] {
            b"AC1012" | b"AC1014" => Release::R13,
            b"AC1015" => Release::R2000,
            b"AC1018" => Release::R2004,
            b"AC1021" => Release::R2007,
            b"AC1024" => Release::R2010,
            b"AC1027" => Release::R2013,
            b"AC1032" => Release::R2018,
            _ if !sink.wants_text() => return Ok(()),
            _ => return Err(Error::unsupported("only drawings of releases 13 to 2018 are read")),
        };
        let code_page = CODE_PAGES.get(usize::from(u16_at(&header, CODE_PAGE_AT)));
        let charset = code_page.and_then(|&page| Charset::from_code_page(page)).unwrap_or(Charset::WINDOWS_1252);
        let drawing = Drawing { release, charset };
        sink.omission(Visibility::Stored, WarningKind::Unsupported, "a drawing's extended data is not read");
        if release < Release::R2004 {
            return objects::give(sections::locate(file)?, drawing, sink);
        }

        let (security, address) = (u32_at(&header, SECURITY_AT), u32_at(&header, SUMMARY_ADDRESS_AT));
        if address != 0 && security & ENCRYPTS_PROPERTIES == 0 {
            sink.attempt("the summary", |sink| give_summary(file.skip(address.into()), drawing, sink))?;
        }
        if !sink.wants_text() {
            return Ok(());
        } else if security & ENCRYPTS_DATA != 0 {
            return Err(Error::encrypted("the drawing has a password, and AutoCAD's encryption is not opened"));
        }
        let sections = match release {
            Release::R2007 => sections::gather_2007(file, input.context, sink)?,
            _ => sections::gather(file, input.context, sink)?,
        };
        objects::give(sections.each_ref().map(Spool::source), drawing, sink)
    }
}

fn give_summary(summary: Source<'_>, drawing: Drawing, sink: &mut Sink<'_>) -> Result<()> {
    let bytes = summary.bytes(0, LONGEST_SUMMARY)?;
    let mut rest = Cursor::new(&bytes);
    let string = |rest: &mut Cursor<'_>| {
        let length = usize::from(rest.u16()?);
        let text = if drawing.release >= Release::R2007 {
            Charset::UTF_16LE.decode(rest.take(2 * length)?)
        } else {
            drawing.charset.decode(rest.take(length)?)
        };
        Ok::<_, Error>(crate::lettering::unescaped(text.trim_end_matches('\0')))
    };
    for key in [
        keys::TITLE,
        keys::SUBJECT,
        keys::AUTHOR,
        keys::KEYWORDS,
        keys::COMMENT,
        keys::LAST_AUTHOR,
        keys::REVISION_NUMBER,
    ] {
        sink.property(key, string(&mut rest)?);
    }
    let _base_of_links = string(&mut rest)?;
    for _ in 0..rest.skip(TIMES)?.u16()? {
        sink.custom_property(&string(&mut rest)?, string(&mut rest)?);
    }
    Ok(())
}
