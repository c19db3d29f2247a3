//! The five methods of `IFilter`.

use std::ffi::c_char;

use sieva::session::{FilterError, PullFilter, Region};
use sieva::{InitFlags, Section, Session};

use crate::data::{Arena, SievaText, SievaValue};
use crate::engine::{SievaDocument, SievaEngine};
use crate::result::{
    Failure, SIEVA_FILTER_S_LAST_TEXT, SievaResult, boxed, free, given, guard, hand_out, invalid, text,
};

/// One loaded document.
pub struct SievaSession {
    session: Session,
    /// What the current chunk and its value point to.
    arena: Arena,
}

pub const SIEVA_INIT_CANON_PARAGRAPHS: u32 = 0x1;
pub const SIEVA_INIT_HARD_LINE_BREAKS: u32 = 0x2;
pub const SIEVA_INIT_CANON_HYPHENS: u32 = 0x4;
pub const SIEVA_INIT_CANON_SPACES: u32 = 0x8;
pub const SIEVA_INIT_APPLY_INDEX_ATTRIBUTES: u32 = 0x10;
pub const SIEVA_INIT_APPLY_OTHER_ATTRIBUTES: u32 = 0x20;
pub const SIEVA_INIT_INDEXING_ONLY: u32 = 0x40;
pub const SIEVA_INIT_SEARCH_LINKS: u32 = 0x80;
pub const SIEVA_INIT_APPLY_CRAWL_ATTRIBUTES: u32 = 0x100;
pub const SIEVA_INIT_DISABLE_EMBEDDED: u32 = 0x800;
pub const SIEVA_CHUNK_TEXT: u32 = 1;
pub const SIEVA_CHUNK_VALUE: u32 = 2;

/// STAT_CHUNK, with location, role and visibility. Its strings are the session's, until the next chunk.
#[repr(C)]
pub struct SievaChunk {
    pub id: u32,
    pub source_id: u32,
    /// CHUNK_BREAKTYPE: 0 none, 1 word, 2 sentence, 3 paragraph, 4 chapter.
    pub break_type: u32,
    /// SIEVA_CHUNK_TEXT or SIEVA_CHUNK_VALUE.
    pub kind: u32,
    pub lcid: u32,
    /// The level of a heading or list item, the page and the slide: each from 1, or 0.
    pub level: u32,
    pub page: u32,
    pub slide: u32,
    /// The rest are empty where they do not apply. `inner` has the names of embedded documents, separated by NULs.
    pub inner: SievaText,
    pub sheet: SievaText,
    pub cell: SievaText,
    pub locale: SievaText,
    pub attribute: SievaText,
    pub role: SievaText,
    pub visibility: SievaText,
}

impl SievaSession {
    /// The code, with the session's own words for why.
    fn explain(&self, error: FilterError) -> Failure {
        let Failure(code, usual) = error.into();
        let has_cause = matches!(error, FilterError::Access | FilterError::Password | FilterError::Fail);
        Failure(code, self.session.error().filter(|_| has_cause).map_or(usual, |cause| cause.to_string()))
    }
}

/// Loads a document. Call sieva_session_init next.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_session_load(
    engine: Option<&SievaEngine>,
    document: Option<&SievaDocument>,
    session: Option<&mut *mut SievaSession>,
) -> SievaResult {
    hand_out(session, || {
        Ok(boxed(SievaSession { session: given(engine)?.0.load(given(document)?.0.clone()), arena: Arena::default() }))
    })
}

/// IFilter::Init. Each attribute is a canonical name, such as "System.Title", or "{GUID}/id".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_session_init(
    session: Option<&mut SievaSession>,
    flags: u32,
    attribute_count: usize,
    attributes: *const *const c_char,
) -> SievaResult {
    guard(|| {
        let key = |index| {
            let array = given((!attributes.is_null()).then_some(attributes))?;
            // SAFETY: the array has that many strings.
            unsafe { text(*array.add(index)) }?.parse().map_err(invalid)
        };
        let (session, attributes) = (given(session)?, (0..attribute_count).map(key).collect::<Result<Vec<_>, _>>()?);
        session.session.init(InitFlags::from_bits_truncate(flags), &attributes).map_err(|error| session.explain(error))
    })
}

/// IFilter::GetChunk. Any failure but END_OF_CHUNKS reports one skipped item, and the next call goes on after it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_session_get_chunk(
    session: Option<&mut SievaSession>,
    chunk: *mut SievaChunk,
) -> SievaResult {
    guard(|| {
        let (session, out) = (given(session)?, given(std::ptr::NonNull::new(chunk))?);
        let stat = session.session.get_chunk().map_err(|error| session.explain(error))?;
        session.arena = Arena::default();
        let (arena, place) = (&mut session.arena, stat.location);
        let chunk = SievaChunk {
            id: stat.id,
            source_id: stat.source.chunk,
            break_type: stat.break_before as u32,
            kind: if stat.kind == sieva::session::ChunkKind::Text { SIEVA_CHUNK_TEXT } else { SIEVA_CHUNK_VALUE },
            lcid: stat.locale.lcid(),
            level: stat.role.level().map_or(0, Into::into),
            page: if let Section::Page(page) = place.section { page } else { 0 },
            slide: if let Section::Slide(slide) = place.section { slide } else { 0 },
            inner: arena.text(place.inner.join("\0")),
            sheet: arena.text(if let Section::Sheet(name) = place.section { name } else { String::new() }),
            cell: arena.text(place.cell.map(|cell| cell.to_string()).unwrap_or_default()),
            locale: arena.text(stat.locale.tag().unwrap_or_default()),
            attribute: arena.text(stat.attribute.to_string()),
            role: arena.text(stat.role.name()),
            visibility: arena.text(stat.visibility.name()),
        };
        // SAFETY: the pointer is to room for one chunk.
        unsafe { out.write(chunk) };
        Ok(())
    })
}

/// IFilter::GetText. `count` holds the buffer's capacity in UTF-16 units, and then how many were written. There is no
/// terminator. The last piece of a chunk comes with LAST_TEXT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_session_get_text(
    session: Option<&mut SievaSession>,
    count: Option<&mut u32>,
    buffer: *mut u16,
) -> SievaResult {
    // SAFETY: the buffer has room for `count` units.
    unsafe { get_piece(session, count, buffer, Session::get_text) }
}

/// Like sieva_session_get_text, in UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_session_get_text_utf8(
    session: Option<&mut SievaSession>,
    count: Option<&mut u32>,
    buffer: *mut c_char,
) -> SievaResult {
    // SAFETY: the buffer has room for `count` bytes.
    unsafe { get_piece(session, count, buffer.cast(), Session::get_text_utf8) }
}

unsafe fn get_piece<Unit>(
    session: Option<&mut SievaSession>,
    count: Option<&mut u32>,
    buffer: *mut Unit,
    fill: fn(&mut Session, &mut [Unit]) -> Result<sieva::session::Piece, FilterError>,
) -> SievaResult {
    let mut is_last = false;
    let result = guard(|| {
        let (count, buffer) = (given(count)?, given(std::ptr::NonNull::new(buffer))?);
        // SAFETY: the caller's promise.
        let buffer = unsafe { std::slice::from_raw_parts_mut(buffer.as_ptr(), std::mem::take(count) as usize) };
        let piece = fill(&mut given(session)?.session, buffer)?;
        (*count, is_last) = (piece.length as u32, piece.is_last);
        Ok(())
    });
    if is_last { SIEVA_FILTER_S_LAST_TEXT } else { result }
}

/// IFilter::GetValue. The value's text is the session's, until the next chunk.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_session_get_value(
    session: Option<&mut SievaSession>,
    value: *mut SievaValue,
) -> SievaResult {
    guard(|| {
        let (session, out) = (given(session)?, given(std::ptr::NonNull::new(value))?);
        let value = session.arena.value(session.session.get_value()?);
        // SAFETY: the pointer is to room for one value.
        unsafe { out.write(value) };
        Ok(())
    })
}

/// IFilter::BindRegion. Reserved: it gives E_NOTIMPL.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_session_bind_region(
    session: Option<&mut SievaSession>,
    chunk: u32,
    start: u32,
    length: u32,
) -> SievaResult {
    guard(|| Ok(given(session)?.session.bind_region(Region { chunk, start, length })?))
}

/// After END_OF_CHUNKS: succeeds if the file ended "ok" or "partial", and otherwise fails with the cause.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_session_outcome(session: Option<&SievaSession>) -> SievaResult {
    guard(|| given(session)?.session.error().map_or(Ok(()), |error| Err(error.into())))
}

/// Frees a session, which stops its filter.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_session_free(session: Option<Box<SievaSession>>) {
    free(session);
}
