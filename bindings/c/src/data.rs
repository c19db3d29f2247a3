//! The plain structures that results are handed out in.

use std::any::Any;
use std::ffi::c_char;

use sieva::{Property, Record, Value};

/// A string that also ends with a NUL, which `length` does not count.
#[repr(C)]
pub struct SievaText {
    pub data: *const c_char,
    pub length: usize,
}

/// In `text`.
pub const SIEVA_VALUE_TEXT: u32 = 0;
/// In `text`, separated by NULs.
pub const SIEVA_VALUE_TEXTS: u32 = 1;
/// In `integer`.
pub const SIEVA_VALUE_INTEGER: u32 = 2;
/// In `real`.
pub const SIEVA_VALUE_REAL: u32 = 3;
/// In `text`, separated by semicolons.
pub const SIEVA_VALUE_REALS: u32 = 4;
/// In `integer`, as 0 or 1.
pub const SIEVA_VALUE_BOOL: u32 = 5;
/// In `integer`, as a FILETIME: units of 100 ns since 1601, in UTC.
pub const SIEVA_VALUE_DATE: u32 = 6;
/// In `text`, as raw bytes.
pub const SIEVA_VALUE_BYTES: u32 = 7;

/// A value of one of the `SIEVA_VALUE_` kinds. For numbers, booleans and dates, `text` has it in writing too.
#[repr(C)]
pub struct SievaValue {
    pub kind: u32,
    pub integer: i64,
    pub real: f64,
    pub text: SievaText,
}

#[repr(C)]
pub struct SievaProperty {
    /// The canonical name, or the name that the document chose.
    pub name: SievaText,
    pub is_custom: bool,
    pub value: SievaValue,
}

#[repr(C)]
pub struct SievaWarning {
    pub kind: SievaText,
    pub message: SievaText,
    /// From 1, or 0.
    pub page: u32,
}

/// All that was read from one document.
#[repr(C)]
pub struct SievaRecord {
    /// The path as it was given, or the name of an embedded document.
    pub name: SievaText,
    pub content_type: SievaText,
    pub filter: SievaText,
    /// "ok", "partial", "unsupported", "encrypted", "damaged", "limit", "timeout", "crashed" or "unreadable".
    pub status: SievaText,
    /// Its own text, without that of embedded documents.
    pub text: SievaText,
    pub properties: *const SievaProperty,
    pub property_count: usize,
    pub warnings: *const SievaWarning,
    pub warning_count: usize,
    pub embedded: *const SievaRecord,
    pub embedded_count: usize,
}

/// Owns what the structures point to.
#[derive(Default)]
pub(crate) struct Arena {
    strings: Vec<Vec<u8>>,
    arrays: Vec<Box<dyn Any>>,
}

impl Arena {
    pub(crate) fn text(&mut self, text: impl Into<Vec<u8>>) -> SievaText {
        let mut bytes = text.into();
        bytes.reserve_exact(1);
        bytes.push(0);
        let text = SievaText { data: bytes.as_ptr().cast(), length: bytes.len() - 1 };
        self.strings.push(bytes);
        text
    }

    pub(crate) fn array<T: 'static>(&mut self, items: Vec<T>) -> (*const T, usize) {
        let place = (items.as_ptr(), items.len());
        self.arrays.push(Box::new(items));
        place
    }

    pub(crate) fn value(&mut self, value: Value) -> SievaValue {
        let (kind, integer, real) = match value {
            Value::Text(_) => (SIEVA_VALUE_TEXT, 0, 0.0),
            Value::Texts(_) => (SIEVA_VALUE_TEXTS, 0, 0.0),
            Value::Integer(number) => (SIEVA_VALUE_INTEGER, number, 0.0),
            Value::Float(number) => (SIEVA_VALUE_REAL, 0, number),
            Value::Floats(_) => (SIEVA_VALUE_REALS, 0, 0.0),
            Value::Bool(flag) => (SIEVA_VALUE_BOOL, flag.into(), 0.0),
            Value::Date(date) => (SIEVA_VALUE_DATE, date.filetime() as i64, 0.0),
            Value::Bytes(_) => (SIEVA_VALUE_BYTES, 0, 0.0),
        };
        let text = match value {
            Value::Text(text) => self.text(text),
            Value::Texts(texts) => self.text(texts.join("\0")),
            Value::Bytes(bytes) => self.text(bytes),
            other => self.text(other.to_string()),
        };
        SievaValue { kind, integer, real, text }
    }

    fn record(&mut self, mut record: Record) -> SievaRecord {
        let property = |Property { key, value }| SievaProperty {
            name: self.text(key.name()),
            is_custom: key.custom_name().is_some(),
            value: self.value(value),
        };
        let properties = record.properties.0.into_iter().map(property).collect();
        let warning = |warning: sieva::Warning| SievaWarning {
            kind: self.text(warning.kind.name()),
            message: self.text(warning.message),
            page: warning.page.unwrap_or(0),
        };
        let warnings = record.warnings.into_iter().map(warning).collect();
        let embedded = record.embedded.into_iter().map(|inner| self.record(inner)).collect();
        let ((properties, property_count), (warnings, warning_count)) = (self.array(properties), self.array(warnings));
        let (embedded, embedded_count) = self.array(embedded);
        SievaRecord {
            name: self.text(record.inner.pop().unwrap_or(record.path)),
            content_type: self.text(record.content_type),
            filter: self.text(record.filter),
            status: self.text(record.status.name()),
            text: self.text(record.text),
            properties,
            property_count,
            warnings,
            warning_count,
            embedded,
            embedded_count,
        }
    }
}

/// The record comes first, so a pointer to it is a pointer to this.
#[repr(C)]
struct OwnedRecord(SievaRecord, Arena);

pub(crate) fn owned(record: Record) -> *mut SievaRecord {
    let mut arena = Arena::default();
    crate::result::boxed(OwnedRecord(arena.record(record), arena)).cast()
}

/// Frees a record that was handed out, with all that it points to.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_record_free(record: *mut SievaRecord) {
    // SAFETY: every record that is handed out comes from `owned`.
    crate::result::free((!record.is_null()).then(|| unsafe { Box::from_raw(record.cast::<OwnedRecord>()) }));
}
