//! The editor's own state. What it writes is tested in `crates/edit`.

use sieva::edit::{Access, Editor, Storage};
use sieva::keys;
use sieva_testkit::compound;

use crate::engine;

crate::tests![
    edits_wait_for_the_save_which_creates_missing_property_sets,
    a_file_that_changed_or_is_read_only_is_left_alone
];

fn bare_compound_file() -> tempfile::TempPath {
    let file = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&file, compound([("Payload", "some bytes")])).unwrap();
    file
}

fn edits_wait_for_the_save_which_creates_missing_property_sets() {
    let (engine, file) = (engine(|_| {}), bare_compound_file());
    let mut editor = Editor::open(&engine, &file, Access::ReadWrite).unwrap();
    editor.set(keys::TITLE, "Урожай").unwrap();
    editor.set_custom("名前", 1i64 << 40).unwrap();
    assert!(editor.set(keys::PAGE_COUNT, 3).is_err() && editor.set_custom("a", "\0").is_err());
    assert!(editor.is_dirty() && engine.properties(&*file).unwrap().get(&keys::TITLE).is_none());
    assert_eq!((editor.save().unwrap(), editor.is_dirty()), (Storage::Compound, false));
    editor.set(keys::TITLE, "").unwrap();
    editor.save().unwrap();
    let saved = engine.properties(&*file).unwrap();
    assert_eq!((saved.get(&keys::TITLE), saved.get_custom("名前")), (None, Some(&(1i64 << 40).into())));
}

fn a_file_that_changed_or_is_read_only_is_left_alone() {
    let (engine, file) = (engine(|_| {}), bare_compound_file());
    let [mut first, mut second, mut reader] = [Access::ReadWrite, Access::ReadWrite, Access::ReadOnly].map(|access| {
        let mut editor = Editor::open(&engine, &file, access).unwrap();
        editor.set(keys::TITLE, format!("{access:?}")).unwrap();
        editor
    });
    assert!(reader.save().unwrap_err().to_string().contains("read-only"));
    first.save().unwrap();
    assert!(second.save().unwrap_err().to_string().contains("changed since"));

    let mut permissions = std::fs::metadata(&file).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&file, permissions).unwrap();
    assert!(Editor::open(&engine, &file, Access::ReadWrite).is_err());
    assert!(Editor::open(&engine, &file, Access::ReadWriteIfAllowed).unwrap().is_read_only());
}
