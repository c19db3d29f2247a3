//! Editing properties.

use std::ffi::c_char;

use sieva::edit::{Access, Editor, Storage, parse_value};
use sieva::{Properties, PropertyKey, Record};

use crate::data::{SievaRecord, owned};
use crate::engine::SievaEngine;
use crate::result::{SievaResult, boxed, free, given, guard, hand_out, invalid, path, text};

/// One open file, and the edits that have not yet been saved.
pub struct SievaEditor(Editor);

fn record_of(properties: Properties) -> *mut SievaRecord {
    owned(Record { properties, ..Record::default() })
}

/// Opens a file. Unless `read_only`, it must be writable.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_editor_open(
    engine: Option<&SievaEngine>,
    file: *const c_char,
    read_only: bool,
    editor: Option<&mut *mut SievaEditor>,
) -> SievaResult {
    let access = if read_only { Access::ReadOnly } else { Access::ReadWrite };
    // SAFETY: the header's rule for strings.
    hand_out(editor, || Ok(boxed(SievaEditor(Editor::open(&given(engine)?.0, unsafe { path(file) }?, access)?))))
}

/// The properties with the edits so far, in a record that has nothing else.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_editor_properties(
    editor: Option<&SievaEditor>,
    record: Option<&mut *mut SievaRecord>,
) -> SievaResult {
    hand_out(record, || Ok(record_of(given(editor)?.0.properties().clone())))
}

/// Sets a summary property by its canonical name. NULL or an empty value removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_editor_set(
    editor: Option<&mut SievaEditor>,
    name: *const c_char,
    value: *const c_char,
) -> SievaResult {
    // SAFETY: the header's rule for strings.
    guard(|| unsafe {
        let value = if value.is_null() { "" } else { text(value)? };
        given(editor)?.0.set(text(name)?.parse().map_err(invalid)?, value).map_err(invalid)
    })
}

/// Sets a custom property from its text. The types are "string", "int", "float", "bool" and "date". A NULL value
/// removes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_editor_set_custom(
    editor: Option<&mut SievaEditor>,
    name: *const c_char,
    type_name: *const c_char,
    value: *const c_char,
) -> SievaResult {
    // SAFETY: the header's rule for strings.
    guard(|| unsafe {
        let (editor, name) = (&mut given(editor)?.0, text(name)?);
        if value.is_null() {
            return editor.remove(&PropertyKey::custom(name)).map(drop).map_err(invalid);
        }
        parse_value(text(type_name)?, text(value)?).and_then(|value| editor.set_custom(name, value)).map_err(invalid)
    })
}

/// Removes the properties that identify people and organisations, and gives them in a record.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_editor_scrub(
    editor: Option<&mut SievaEditor>,
    removed: Option<&mut *mut SievaRecord>,
) -> SievaResult {
    hand_out(removed, || Ok(record_of(Properties(given(editor)?.0.scrub()))))
}

/// Saves to the file, or to `output` unless that is NULL. `beside`, unless NULL, says whether the properties were stored
/// beside the file's bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sieva_editor_save(
    editor: Option<&mut SievaEditor>,
    output: *const c_char,
    beside: Option<&mut bool>,
) -> SievaResult {
    guard(|| {
        let editor = &mut given(editor)?.0;
        // SAFETY: the header's rule for strings.
        let storage = if output.is_null() { editor.save() } else { editor.save_as(unsafe { path(output) }?) }?;
        beside.into_iter().for_each(|beside| *beside = storage == Storage::Beside);
        Ok(())
    })
}

/// Frees an editor. Edits that were not saved are dropped.
#[unsafe(no_mangle)]
pub extern "C" fn sieva_editor_free(editor: Option<Box<SievaEditor>>) {
    free(editor);
}
