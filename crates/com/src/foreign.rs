//! The five methods of an installed filter, as a [`PullFilter`]. What the types cannot hold is noted as a breach and
//! then read in the most likely way.
#![allow(unsafe_code)]

use sieva_core::pull::{ChunkKind, FilterError, Finding, Piece, PullFilter, Region, StatChunk};
use sieva_core::{Break, Error, ErrorKind, InitFlags, Input, Locale, PropertyKey, Result, Value, keys};
use windows::Win32::Foundation::{E_OUTOFMEMORY, S_OK};
use windows::Win32::Storage::IndexServer::*;
use windows::Win32::System::Com::CoTaskMemFree;
use windows::core::{HRESULT, Interface, PWSTR};

use crate::convert::{Specs, from_variant, key_of};
use crate::load::{Class, Loaded};

const FILTER_E_TOO_BIG: HRESULT = HRESULT(0x8004_1730_u32 as i32);
const FILTER_E_PARTIALLY_FILTERED: HRESULT = HRESULT(0x8004_173E_u32 as i32);

pub(crate) struct Foreign<'a> {
    loaded: Loaded<'a>,
    class: &'a Class,
    input: &'a Input<'a>,
    /// The filter may keep pointing at the attributes that it was initialised with.
    attributes: (Specs, Vec<FULLPROPSPEC>),
    is_spent: bool,
    /// One structure serves all chunks, since a glued chunk need only set its id.
    chunk: STAT_CHUNK,
    /// Whether the filter leaves the property sets of a compound file to its caller.
    pub leaves_properties: bool,
    pub last_code: HRESULT,
    pub breaches: Vec<Finding>,
}

impl<'a> Foreign<'a> {
    pub(crate) fn open(class: &'a Class, input: &'a Input<'a>) -> Result<Self> {
        let (loaded, attributes, chunk, breaches) =
            (class.open(input)?, Default::default(), Default::default(), Vec::new());
        Ok(Self {
            loaded,
            class,
            input,
            attributes,
            is_spent: false,
            chunk,
            leaves_properties: false,
            last_code: S_OK,
            breaches,
        })
    }

    fn outcome(&mut self, code: i32) -> Result<(), FilterError> {
        self.input.context.tick();
        self.last_code = HRESULT(code);
        if code >= 0 { Ok(()) } else { Err(FilterError::from_code(code as u32)) }
    }

    fn breach(&mut self, rule: &'static str, message: String) {
        if self.breaches.iter().all(|breach| breach.rule != rule) {
            self.breaches.push(Finding { rule, message });
        }
    }
}

impl PullFilter for Foreign<'_> {
    fn init(&mut self, flags: InitFlags, attributes: &[PropertyKey]) -> Result<(), FilterError> {
        if std::mem::replace(&mut self.is_spent, flags.contains(InitFlags::INDEXING_ONLY)) {
            self.loaded = self.class.open(self.input).map_err(|_| FilterError::Access)?;
        }
        let (names, specs) = &mut self.attributes;
        *specs = attributes.iter().map(|key| names.of(key)).collect();
        let (count, list) = (specs.len() as u32, if specs.is_empty() { std::ptr::null() } else { specs.as_ptr() });
        let (filter, mut answer) = (&self.loaded.filter, 0);
        // SAFETY: the list has `count` items. The crate's own wrapper never passes the null that an empty list must be.
        let code = unsafe { (filter.vtable().Init)(filter.as_raw(), flags.bits(), count, list, &mut answer) };
        (self.chunk, self.leaves_properties) = (STAT_CHUNK::default(), answer == IFILTER_FLAGS_OLE_PROPERTIES.0 as u32);
        if answer > IFILTER_FLAGS_OLE_PROPERTIES.0 as u32 {
            self.breach("V1", format!("init gave the flags {answer:#x}"));
        }
        self.outcome(code)
    }

    fn get_chunk(&mut self) -> Result<StatChunk, FilterError> {
        // SAFETY: the structure is ours to have filled.
        let code = unsafe { self.loaded.filter.GetChunk(&mut self.chunk) };
        self.outcome(code)?;
        let chunk @ STAT_CHUNK { idChunk: id, flags, .. } = self.chunk;
        if ![CHUNK_TEXT.0, CHUNK_VALUE.0].contains(&(flags.0 & !CHUNK_FILTER_OWNED_VALUE.0)) {
            self.breach("V3", format!("chunk {id} has the state {}", flags.0));
        }
        let breaks = [Break::None, Break::Word, Break::Sentence, Break::Paragraph, Break::Chapter];
        let break_before = breaks.get(chunk.breakType.0 as usize).copied().unwrap_or_else(|| {
            self.breach("V4", format!("chunk {id} has the break type {}", chunk.breakType.0));
            Break::Paragraph
        });
        Ok(StatChunk {
            id,
            break_before,
            kind: if flags.0 & (CHUNK_TEXT.0 | CHUNK_VALUE.0) == CHUNK_VALUE.0 {
                ChunkKind::Value
            } else {
                ChunkKind::Text
            },
            locale: Locale::from_lcid(chunk.locale),
            // SAFETY: a name stays valid at least until the next call.
            attribute: unsafe { key_of(&chunk.attribute) }.unwrap_or(keys::CONTENTS),
            source: Region { chunk: chunk.idChunkSource, start: chunk.cwcStartSource, length: chunk.cwcLenSource },
            location: Default::default(),
            role: Default::default(),
            visibility: Default::default(),
        })
    }

    fn get_text(&mut self, buffer: &mut [u16]) -> Result<Piece, FilterError> {
        // Some filters fill the buffer and then terminate it.
        let mut count = buffer.len().saturating_sub(1) as u32;
        // SAFETY: the buffer holds more than `count` units.
        let code = unsafe { self.loaded.filter.GetText(&mut count, PWSTR(buffer.as_mut_ptr())) };
        self.outcome(code).map(|()| Piece { length: count as usize, is_last: code == FILTER_S_LAST_TEXT.0 })
    }

    /// A value that sieva has no type for comes as an empty list.
    fn get_value(&mut self) -> Result<Value, FilterError> {
        let mut pointer = std::ptr::null_mut();
        // SAFETY: on success the pointer is null or a variant, which is ours to free unless the filter owns it.
        unsafe {
            let code = self.loaded.filter.GetValue(&mut pointer);
            self.outcome(code)?;
            let value = pointer.as_ref().and_then(from_variant);
            if !pointer.is_null() && self.chunk.flags.0 & CHUNK_FILTER_OWNED_VALUE.0 == 0 {
                pointer.drop_in_place();
                CoTaskMemFree(Some(pointer.cast()));
            }
            Ok(value.unwrap_or(Value::Texts(Vec::new())))
        }
    }
}

/// What a failing code of an installed filter means for the document.
pub(crate) fn error_of(code: HRESULT) -> Error {
    let (kind, meaning) = match code {
        FILTER_E_PASSWORD => (ErrorKind::Encrypted, "the document is protected".into()),
        FILTER_E_UNKNOWNFORMAT => (ErrorKind::WrongFormat, "the document is not of its format".into()),
        FILTER_E_TOO_BIG => (ErrorKind::Limit, "the document is too large".into()),
        E_OUTOFMEMORY => (ErrorKind::Limit, "it is out of memory; raise it with --memory-limit".into()),
        FILTER_E_EMBEDDING_UNAVAILABLE => (ErrorKind::Unsupported, "it has no filter for an embedded object".into()),
        FILTER_E_PARTIALLY_FILTERED => (ErrorKind::Unsupported, "it has read only part of the document".into()),
        FILTER_E_ACCESS => (ErrorKind::Damaged, "it cannot get at the content".into()),
        _ => (ErrorKind::Damaged, format!("error {code} {}", code.message())),
    };
    Error::new(kind, format!("the installed filter says: {}", meaning.trim_end()))
}
