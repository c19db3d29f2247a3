//! Editing a document's properties, as Microsoft's DSOFile does.
//!
//! ```no_run
//! use sieva::edit::{Access, Editor};
//!
//! let engine = sieva::Engine::new(sieva::Options::default())?;
//! let mut editor = Editor::open(&engine, "report.docx", Access::ReadWrite)?;
//! editor.set(sieva::keys::TITLE, "Orchard report")?;
//! editor.set_custom("Approved", true)?;
//! editor.save()?;
//! # Ok::<(), sieva::Error>(())
//! ```
//!
//! A save writes a copy in the worker, reads it back, syncs it and renames it. If anything fails, the file is as it was.

use std::fs::File;
use std::io;
use std::path::Path;

use sieva_core::{
    DateTime, Error, ErrorKind, Property, PropertyKey, Request, Result, Status, Value, ValueType, WarningKind, keys,
};
use sieva_edit::{Changes, Original, Replacement, beside};
pub use sieva_edit::{Storage, WRITABLE, beside::PLACE as PLACE_BESIDE};

use crate::worker::Task;
use crate::{Document, Engine, Properties, Record};

/// The most characters in the name of a custom property, which is Office's limit, and the most bytes in a value.
const LONGEST_NAME: usize = 255;
const LONGEST_VALUE: usize = 64 << 10;

/// Whether a file is opened to be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Opening fails if the file may not be written.
    ReadWrite,
    /// The file is never changed. Edits can still be [saved elsewhere](Editor::save_as).
    ReadOnly,
    /// Read-only if the file may not be written.
    ReadWriteIfAllowed,
}

/// One open file, and the edits that have not yet been saved.
pub struct Editor {
    engine: Engine,
    original: Original,
    is_read_only: bool,
    /// Where its properties are, or why they cannot be written.
    storage: Result<Storage>,
    /// The properties in the file's own bytes, and those that it will have once saved.
    own: Properties,
    properties: Properties,
    changes: Changes,
}

impl Editor {
    /// Opens a file and reads its properties. One that cannot be edited, such as a signed one, still opens; saving it
    /// fails with the reason.
    pub fn open(engine: &Engine, path: impl AsRef<Path>, access: Access) -> Result<Self> {
        let original = Original::open(path.as_ref()).map_err(refusal)?;
        let is_read_only = match access {
            Access::ReadWrite => original.check_writable().map(|()| false).map_err(refusal)?,
            Access::ReadOnly => true,
            Access::ReadWriteIfAllowed => original.check_writable().is_err(),
        };
        // Without passwords, an encrypted file shows itself.
        let engine = engine.adjusted(|options| (options.passwords, options.limits.depth) = (Vec::new(), 0));
        let file = original.file().map_err(refusal)?;
        let kept_beside = beside::read(&file, original.path());
        let document = document(file, &original);
        // Damage may lie anywhere, so the whole document is read.
        let record = Record::without_text(&mut engine.events(document.clone(), Request::everything())?);
        let storage = storage_of(&engine, document, &record);
        let mut properties = record.properties.clone();
        for Property { key, value } in kept_beside {
            put(&mut properties, &key, key.value_type().map_or(Some(value.clone()), |wanted| value.convert(wanted)));
        }
        Ok(Self {
            engine,
            original,
            is_read_only,
            storage,
            own: record.properties,
            properties,
            changes: Changes::default(),
        })
    }

    /// The properties, with the edits so far.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// Whether [`save`](Self::save) is barred.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether there are edits that have not been saved.
    pub fn is_dirty(&self) -> bool {
        !self.changes.is_empty()
    }

    /// Where the file keeps its properties, or why they cannot be written.
    pub fn storage(&self) -> Result<Storage> {
        self.storage.clone()
    }

    /// Sets one of the [`WRITABLE`] properties. A list is split at `;`, and an empty value removes the property.
    pub fn set(&mut self, key: PropertyKey, value: impl Into<Value>) -> Result<()> {
        check_writable(&key)?;
        let text = checked(value.into())?.to_string();
        let value = key.value_type().and_then(|wanted| Value::Text(text).convert(wanted)).and_then(Value::tidy);
        self.change(key, value);
        Ok(())
    }

    /// Adds or changes a custom property. Its value is text, a whole or real number, a boolean or a date, which is kept
    /// to the second.
    pub fn set_custom(&mut self, name: &str, value: impl Into<Value>) -> Result<()> {
        if name.trim().is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(invalid(format!("a name must have 1 to {LONGEST_NAME} characters, and no control characters")));
        }
        let value = match checked(value.into())? {
            Value::Date(date) => DateTime::from_unix(date.unix()).unwrap_or(date).into(),
            Value::Float(number) if !number.is_finite() => return Err(invalid("a number must be finite")),
            Value::Texts(_) | Value::Floats(_) | Value::Bytes(_) => {
                return Err(invalid("a custom value cannot be a list"));
            }
            value => value,
        };
        self.change(PropertyKey::custom(name), Some(value));
        Ok(())
    }

    /// Removes a [`WRITABLE`] or a [custom](PropertyKey::custom) property, and says whether it was there.
    pub fn remove(&mut self, key: &PropertyKey) -> Result<bool> {
        if key.custom_name().is_none() {
            check_writable(key)?;
        }
        let found =
            self.properties.0.iter().find(|property| is_same(&property.key, key)).map(|property| property.key.clone());
        Ok(found.map(|key| self.change(key, None)).is_some())
    }

    /// Removes the properties that identify people and organisations, and gives them. Names elsewhere in the document,
    /// as in comments and tracked changes, are not touched.
    pub fn scrub(&mut self) -> Vec<Property> {
        let mut removed = sieva_edit::identifying(&self.properties.0);
        // A value kept beside the file may hide one inside it.
        removed.extend(
            sieva_edit::identifying(&self.own.0)
                .into_iter()
                .filter(|own| self.changes.get(&own.key).is_none() && !self.properties.0.contains(own)),
        );
        removed.iter().for_each(|property| self.change(property.key.clone(), None));
        self.changes.scrub = true;
        removed
    }

    /// Writes the edits to the file, which then counts as newly opened, and says where they went.
    pub fn save(&mut self) -> Result<Storage> {
        if self.is_read_only {
            return Err(Error::new(ErrorKind::Unreadable, "the file is open read-only"));
        }
        let storage = self.storage()?;
        if self.is_dirty() {
            self.write(storage, None)?;
            *self = Self::open(&self.engine, self.original.path(), Access::ReadWriteIfAllowed)?;
        }
        Ok(storage)
    }

    /// Writes an edited copy to `path`, where there must be no file yet, and leaves the original alone.
    pub fn save_as(&self, path: impl AsRef<Path>) -> Result<Storage> {
        let storage = self.storage()?;
        self.write(storage, Some(path.as_ref())).map(|()| storage)
    }

    fn change(&mut self, key: PropertyKey, value: Option<Value>) {
        put(&mut self.properties, &key, value.clone());
        self.changes.values.retain(|(other, _)| *other != key);
        self.changes.values.push((key, value));
    }

    fn write(&self, storage: Storage, elsewhere: Option<&Path>) -> Result<()> {
        let (original, changes) = (&self.original, &self.changes);
        let file = original.file().map_err(refusal)?;
        if storage == Storage::Beside {
            return self.write_beside(file, elsewhere);
        }
        let copy = Replacement::new(original, elsewhere).map_err(refusal)?;
        let mut job = self.engine.job(Request::default(), Some(&Task::Rewrite(changes.clone())));
        job.output = Some(copy.file().try_clone()?.into());
        let written = Record::collect(String::new(), &mut self.engine.start(document(file, original), job)?);
        written.error().map_or(Ok(()), Err)?;
        self.verify(&self.engine.properties(document(copy.file().try_clone()?, original))?)?;
        copy.take_on_attributes().and_then(|()| copy.commit()).map_err(refusal)
    }

    fn write_beside(&self, mut file: File, elsewhere: Option<&Path>) -> Result<()> {
        let (original, changes) = (&self.original, &self.changes);
        let mut inside = changes.values.iter().filter(|(key, value)| value.is_none() && self.own.get(key).is_some());
        if let Some((key, _)) = inside.next() {
            return Err(Error::unsupported(format!(
                "{} is inside the file, in a format that sieva does not rewrite",
                key.name()
            )));
        }
        if elsewhere.is_none() {
            return original.if_unchanged(|| beside::write(&file, changes)).map_err(refusal);
        }
        let mut write_copy = || {
            let copy = Replacement::new(original, elsewhere)?;
            io::copy(&mut file, &mut copy.file())?;
            copy.take_on_attributes()?;
            beside::write(copy.file(), changes)?;
            copy.commit()
        };
        write_copy().map_err(refusal)
    }

    /// Requires that the copy has each new value, and every old one that was not to change.
    fn verify(&self, found: &Properties) -> Result<()> {
        let is_edited = |key: &PropertyKey| {
            self.changes
                .values
                .iter()
                .any(|(changed, _)| is_same(changed, key) || is_alias(changed, key) || is_alias(key, changed))
        };
        let kept = self.own.0.iter().filter(|old| old.key.set != keys::STORAGE_SET && !is_edited(&old.key));
        let changed = self.changes.values.iter().map(|(key, value)| (key, value.as_ref()));
        for (key, wanted) in kept.map(|old| (&old.key, Some(&old.value))).chain(changed) {
            // OpenDocument has one type for all numbers, so they are compared as they are written.
            if found.get(key).map(Value::to_string) != wanted.map(Value::to_string) {
                return Err(Error::unsupported(format!("{} did not read back from the copy as it should", key.name())));
            }
        }
        Ok(())
    }
}

/// Whether `custom` is the field in which OpenDocument keeps the `standard` property.
fn is_alias(standard: &PropertyKey, custom: &PropertyKey) -> bool {
    let last_word = standard.canonical_name().and_then(|name| name.rsplit('.').next());
    [keys::CATEGORY, keys::MANAGER, keys::COMPANY].contains(standard)
        && last_word.is_some_and(|word| PropertyKey::custom(word) == *custom)
}

/// Custom properties are told apart by name alone, whichever set a format keeps them in.
fn is_same(left: &PropertyKey, right: &PropertyKey) -> bool {
    left == right || (left.custom_name().is_some() && left.id == right.id)
}

fn put(properties: &mut Properties, key: &PropertyKey, value: Option<Value>) {
    properties.0.retain(|property| !is_same(&property.key, key));
    properties.0.extend(value.map(|value| Property { key: key.clone(), value }));
}

/// The bytes of `file` under the original's name, without the properties kept beside it.
fn document(file: File, original: &Original) -> Document {
    Document::from_file(file).named(original.path().to_string_lossy())
}

fn storage_of(engine: &Engine, document: Document, record: &Record) -> Result<Storage> {
    record.error().filter(|_| record.status != Status::Unsupported).map_or(Ok(()), Err)?;
    let probe = engine.record(document, Request::default(), Some(&Task::FindStorage))?;
    probe.error().map_or(Ok(()), Err)?;
    let damage = record.warnings.iter().find(|warning| warning.kind == WarningKind::Damaged);
    match [Storage::Compound, Storage::Package].into_iter().find(|storage| format!("{storage:?}") == probe.text) {
        Some(storage) => {
            damage.map_or(Ok(storage), |damage| Err(Error::damaged(format!("damaged: {}", damage.message))))
        }
        None => Ok(Storage::Beside),
    }
}

fn check_writable(key: &PropertyKey) -> Result<()> {
    let names = || WRITABLE.map(|key| key.to_string()).join(", ");
    if WRITABLE.contains(key) {
        Ok(())
    } else {
        Err(invalid(format!("{key} cannot be written; these can: {}", names())))
    }
}

fn checked(value: Value) -> Result<Value> {
    let text = value.to_string();
    if text.contains(|character: char| {
        (character < ' ' && !"\t\r\n".contains(character)) || matches!(character, '\u{FFFE}' | '\u{FFFF}')
    }) {
        return Err(invalid("a value cannot hold control characters other than tabs and line ends"));
    }
    if text.len() > LONGEST_VALUE {
        Err(invalid(format!("a value cannot be longer than {LONGEST_VALUE} bytes")))
    } else {
        Ok(value)
    }
}

/// A value of the type that is named `string`, `int`, `float`, `bool` or `date`, from its text.
pub fn parse_value(type_name: &str, text: &str) -> Result<Value> {
    let (value_type, example) = match type_name {
        "string" => (ValueType::Text, ""),
        "int" => (ValueType::U64, "42"),
        "float" => (ValueType::Float, "1.5"),
        "bool" => (ValueType::Bool, "true"),
        "date" => (ValueType::Date, "2020-01-31T09:00:00Z"),
        _ => return Err(invalid(format!("'{type_name}' is no type; the types are string, int, float, bool and date"))),
    };
    Value::from(text)
        .convert(value_type)
        .ok_or_else(|| invalid(format!("'{text}' is not of type {type_name}, as {example} is")))
}

/// A wrong argument, as opposed to a file that refuses.
fn invalid(message: impl Into<std::borrow::Cow<'static, str>>) -> Error {
    Error::setup(message)
}

fn refusal(error: io::Error) -> Error {
    Error::new(ErrorKind::Unreadable, error.to_string())
}
