//! What the headers say about one member.

use rawzip::ZipFileHeaderRecord;
use rawzip::extra_fields::{ExtraFieldId, ExtraFields};
use rawzip::time::ZipDateTimeKind;
use sieva_core::{DateTime, Error, Result, Source};

pub(crate) const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
pub(crate) const STORED: u16 = 0;
pub(crate) const DEFLATED: u16 = 8;
pub(crate) const SIZES_FOLLOW: u16 = 1 << 3;
const UNICODE_PATH: ExtraFieldId = ExtraFieldId::new(0x7075);
const ZIP64: ExtraFieldId = ExtraFieldId::new(1);

/// One member of an archive.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Its path, with `/` between folders. It comes from the document, so it is not safe to write to.
    pub name: String,
    /// The comment on it, which is usually empty.
    pub comment: String,
    /// Its declared size.
    pub size: u64,
    /// The size of its bytes in the archive.
    pub compressed_size: u64,
    /// Its compression method (4.4.5).
    pub method: u16,
    /// Its general purpose flags (4.4.4).
    pub flags: u16,
    /// The checksum of its content, unless that was lost.
    pub crc: Option<u32>,
    /// Whether its content is the target of a symbolic link.
    pub is_symlink: bool,
    pub(crate) header_offset: u64,
    modified: [i32; 6],
}

impl Entry {
    pub(crate) fn from_directory(record: &ZipFileHeaderRecord<'_>) -> Self {
        let time: ZipDateTimeKind = record.last_modified();
        let clock = [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(i32::from);
        Self {
            name: decode_name(record.file_path().as_bytes(), record.extra_fields()),
            comment: match record.comment().as_bytes() {
                [] => String::new(),
                comment => sieva_charset::decode_name(comment).into_owned(),
            },
            size: record.uncompressed_size_hint(),
            compressed_size: record.compressed_size_hint(),
            method: record.compression_method().as_u16(),
            flags: record.flags().bits(),
            crc: Some(record.crc32()),
            is_symlink: record.mode().is_symlink(),
            header_offset: record.local_header_offset(),
            modified: [time.year().into(), clock[0], clock[1], clock[2], clock[3], clock[4]],
        }
    }

    /// The entry that the local header at `offset` describes, if it looks like one.
    pub(crate) fn from_local_header(source: Source<'_>, offset: u64) -> Result<Option<Self>> {
        let Some(header) = LocalHeader::read(source, offset)?.filter(LocalHeader::is_plausible) else {
            return Ok(None);
        };
        let variable = source.bytes(offset + LocalHeader::SIZE, header.variable_length())?;
        let Some((name, extra)) = variable.split_at_checked(header.word(26).into()) else { return Ok(None) };
        let mut sizes = [header.double(22), header.double(18)].map(u64::from);
        if let Some((_, field)) = ExtraFields::new(extra).find(|(id, _)| *id == ZIP64) {
            let overflowed = sizes.iter_mut().filter(|size| **size == u64::from(u32::MAX));
            overflowed.zip(field.as_chunks().0).for_each(|(size, wide)| *size = u64::from_le_bytes(*wide));
        }
        let (time, date) = (i32::from(header.word(10)), i32::from(header.word(12)));
        Ok(Some(Self {
            name: decode_name(name, ExtraFields::new(extra)),
            comment: String::new(),
            size: sizes[0],
            compressed_size: sizes[1],
            method: header.word(8),
            flags: header.word(6),
            crc: Some(header.double(14)),
            is_symlink: false,
            header_offset: offset,
            modified: [1980 + (date >> 9), date >> 5 & 15, date & 31, time >> 11, time >> 5 & 63, (time & 31) * 2],
        }))
    }

    /// Whether it stands for a folder.
    pub fn is_folder(&self) -> bool {
        self.name.ends_with('/') && self.size == 0
    }

    /// Whether it needs a password.
    pub fn is_encrypted(&self) -> bool {
        self.flags & 1 != 0
    }

    /// When it was last changed. A time with no zone is taken as UTC.
    pub fn modified(&self) -> Option<DateTime> {
        DateTime::from_civil(self.modified, 0)
    }

    /// Where its bytes start.
    pub(crate) fn data_offset(&self, source: Source<'_>) -> Result<u64> {
        Ok(self.header_offset + LocalHeader::SIZE + self.local_header(source)?.variable_length() as u64)
    }

    /// The extra field with this id in its local header. `source` is the archive.
    pub fn extra_field(&self, source: Source<'_>, id: u16) -> Result<Option<Vec<u8>>> {
        let header = self.local_header(source)?;
        let start = self.header_offset + LocalHeader::SIZE + u64::from(header.word(26));
        let fields = source.bytes(start, header.word(28).into())?;
        Ok(ExtraFields::new(&fields).find(|field| field.0 == ExtraFieldId::new(id)).map(|field| field.1.into()))
    }

    /// The last byte of its encryption header, if the password is right (6.1.6). `source` is the archive.
    pub fn password_check(&self, source: Source<'_>) -> Result<u8> {
        // A writer that does not know the checksum yet uses the time.
        Ok(self.local_header(source)?.0[if self.flags & SIZES_FOLLOW == 0 { 17 } else { 11 }])
    }

    fn local_header(&self, source: Source<'_>) -> Result<LocalHeader> {
        LocalHeader::read(source, self.header_offset)?.ok_or_else(|| Error::damaged("the member's header is missing"))
    }
}

/// The fixed part of a local header (4.3.7).
struct LocalHeader([u8; Self::SIZE as usize]);

impl LocalHeader {
    const SIZE: u64 = 30;

    fn read(source: Source<'_>, offset: u64) -> Result<Option<Self>> {
        let bytes = source.bytes(offset, Self::SIZE as usize)?;
        Ok(bytes.first_chunk().filter(|bytes| bytes.starts_with(LOCAL_SIGNATURE)).copied().map(Self))
    }

    fn word(&self, at: usize) -> u16 {
        u16::from_le_bytes([self.0[at], self.0[at + 1]])
    }

    fn double(&self, at: usize) -> u32 {
        u32::from(self.word(at)) | u32::from(self.word(at + 2)) << 16
    }

    fn variable_length(&self) -> usize {
        usize::from(self.word(26)) + usize::from(self.word(28))
    }

    fn is_plausible(&self) -> bool {
        self.0[4] < 100 && self.word(8) < 100 && (1..=4096).contains(&self.word(26))
    }
}

fn decode_name(bytes: &[u8], mut extra: ExtraFields<'_>) -> String {
    let unicode = extra.find(|(id, _)| *id == UNICODE_PATH).and_then(|(_, field)| {
        let (stamp, name) = field.split_first_chunk::<5>()?;
        (stamp[1..] == crc32fast::hash(bytes).to_le_bytes()).then_some(name)
    });
    decode_path(unicode.unwrap_or(bytes))
}

/// A member's path as DOS and Windows archivers store it, with `/` between folders.
///
/// Many writers use UTF-8 without setting its flag, and the others use their system's code page, not the 437 that
/// appendix D asks for.
pub fn decode_path(bytes: &[u8]) -> String {
    let name = sieva_charset::decode_name(bytes);
    if name.contains('\\') { name.replace('\\', "/") } else { name.into_owned() }
}
