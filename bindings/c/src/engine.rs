//! Engines, documents, and reading one in a single call.

use std::ffi::c_char;
use std::time::Duration;

use sieva::{Document, Engine, Isolation, Options, Record, Request};

use crate::data::{SievaRecord, owned};
use crate::result::{Outcome, SievaResult, boxed, free, given, hand_out, invalid, path, text};

/// Options and warm workers.
pub struct SievaEngine(pub(crate) Engine);

/// A document to be read.
pub struct SievaDocument(pub(crate) Document);

/// Makes an engine. `options` is NULL, or strings of the form "name=value" that end with NULL. The names are password
/// (which may repeat), max_depth, timeout (seconds), memory_limit (bytes), config (a path), worker (the path of a sieva
/// executable, by default the one beside this library), and exclude_hidden, include_deleted and isolation (true or false).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_engine_new(
    options: *const *const c_char,
    engine: Option<&mut *mut SievaEngine>,
) -> SievaResult {
    hand_out(engine, || {
        let mut chosen = Options { isolation: worker_beside_library().unwrap_or_default(), ..Options::default() };
        // SAFETY: the list is null or ends with null, and holds strings.
        let listed = (0..).map_while(|index| unsafe {
            let option = if options.is_null() { std::ptr::null() } else { *options.add(index) };
            (!option.is_null()).then(|| text(option))
        });
        listed.into_iter().try_for_each(|option| set(&mut chosen, option?))?;
        Ok(boxed(SievaEngine(Engine::new(chosen)?)))
    })
}

fn set(options: &mut Options, option: &str) -> Outcome {
    let (name, value) = option.split_once('=').ok_or_else(|| invalid("an option is not of the form name=value"))?;
    let wrong = || invalid(format!("the option {name} has a wrong value"));
    let flag = || value.parse::<bool>().map_err(|_| wrong());
    match name {
        "password" => options.passwords.push(value.into()),
        "max_depth" => options.limits.depth = value.parse::<u8>().map_err(|_| wrong())?.into(),
        "timeout" => options.limits.set_timeout(
            value.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).ok_or_else(wrong)?,
        ),
        "memory_limit" => options.limits.set_memory(value.parse().map_err(|_| wrong())?),
        "config" => options.read_config(value)?,
        "worker" => options.isolation = Isolation::Program(value.into()),
        "exclude_hidden" => options.exclude_hidden = flag()?,
        "include_deleted" => options.include_deleted = flag()?,
        "isolation" if flag()? => {}
        "isolation" => options.isolation = Isolation::None,
        _ => return Err(invalid(format!("there is no option {name}"))),
    }
    Ok(())
}

fn worker_beside_library() -> Option<Isolation> {
    let program = process_path::get_dylib_path()?.with_file_name(format!("sieva{}", std::env::consts::EXE_SUFFIX));
    Some(Isolation::Program(std::path::absolute(program).ok().filter(|program| program.is_file())?))
}

/// Frees an engine. Its workers end once its sessions and editors are freed too.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_engine_free(engine: Option<Box<SievaEngine>>) {
    free(engine);
}

/// Opens a file. One that cannot be opened is no failure here: reading it gives the status "unreadable".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_document_open(
    file: *const c_char,
    document: Option<&mut *mut SievaDocument>,
) -> SievaResult {
    // SAFETY: the header's rule for strings.
    hand_out(document, || Ok(boxed(SievaDocument(Document::open(unsafe { path(file) }?)))))
}

/// Makes a document from a copy of `bytes`. `name` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_document_from_bytes(
    bytes: *const u8,
    length: usize,
    name: *const c_char,
    document: Option<&mut *mut SievaDocument>,
) -> SievaResult {
    // SAFETY: the bytes are valid for their length, and the name is a string.
    hand_out(document, || unsafe {
        let bytes = if length == 0 {
            &[]
        } else {
            std::slice::from_raw_parts(given((!bytes.is_null()).then_some(bytes))?, length)
        };
        Ok(boxed(SievaDocument(Document::from_bytes(bytes).named(if name.is_null() { "" } else { text(name)? }))))
    })
}

/// Frees a document. Sessions that were loaded from it go on working.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_document_free(document: Option<Box<SievaDocument>>) {
    free(document);
}

/// Reads the properties and, if `with_text`, the text and the embedded documents. A document that cannot be read is no
/// failure: its record says why.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_extract(
    engine: Option<&SievaEngine>,
    document: Option<&SievaDocument>,
    with_text: bool,
    record: Option<&mut *mut SievaRecord>,
) -> SievaResult {
    hand_out(record, || {
        let (document, request) =
            (&given(document)?.0, Request { properties_only: !with_text, ..Request::everything() });
        Ok(owned(Record::collect(document.name().into(), &mut given(engine)?.0.events(document.clone(), request)?)))
    })
}
