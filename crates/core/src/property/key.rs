//! The identity of a property: `FULLPROPSPEC`.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{ValueType, keys};

/// A property set and a property in it. The well-known ones are in [`keys`].
///
/// It displays as its canonical name, such as `System.Title`, or else as `{GUID}/id` or `{GUID}/name`, and parses
/// from any of these.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PropertyKey {
    /// The property set.
    pub set: Uuid,
    /// The property in that set.
    pub id: PropertyId,
}

/// How a property is told from the others in its set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PropertyId {
    /// By number.
    Number(u32),
    /// By a name that the document chose. Letter case does not count.
    Name(String),
}

impl PropertyKey {
    /// The key of a numbered property.
    pub const fn new(set: Uuid, id: u32) -> Self {
        Self { set, id: PropertyId::Number(id) }
    }

    /// The key of a named property.
    pub fn named(set: Uuid, name: impl Into<String>) -> Self {
        Self { set, id: PropertyId::Name(name.into()) }
    }

    /// The key of a user-defined property.
    pub fn custom(name: impl Into<String>) -> Self {
        Self::named(keys::USER_DEFINED_SET, name)
    }

    /// The name that the document chose, if it is such a property.
    pub fn custom_name(&self) -> Option<&str> {
        match &self.id {
            PropertyId::Name(name) => Some(name),
            PropertyId::Number(_) => None,
        }
    }

    /// The name that the document chose, or else the one that the key displays as.
    pub fn name(&self) -> String {
        self.custom_name().map_or_else(|| self.to_string(), Into::into)
    }

    /// The canonical name, if it is a well-known property.
    pub fn canonical_name(&self) -> Option<&'static str> {
        self.known().map(|(name, _)| name)
    }

    /// The type of its values, if it is a well-known property.
    pub fn value_type(&self) -> Option<ValueType> {
        self.known().map(|(_, value_type)| value_type)
    }

    fn known(&self) -> Option<(&'static str, ValueType)> {
        if let PropertyId::Number(id) = self.id { keys::find(self.set, id) } else { None }
    }
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

impl PartialEq for PropertyId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(left), Self::Number(right)) => left == right,
            (Self::Name(left), Self::Name(right)) => folded(left).eq(folded(right)),
            _ => false,
        }
    }
}

impl Eq for PropertyId {}

impl Hash for PropertyId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Number(number) => number.hash(state),
            Self::Name(name) => name.to_lowercase().replace('ς', "σ").hash(state),
        }
    }
}

impl fmt::Display for PropertyKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.canonical_name(), &self.id) {
            (Some(name), _) => f.write_str(name),
            (None, PropertyId::Number(number)) => write!(f, "{:X}/{number}", self.set.braced()),
            (None, PropertyId::Name(name)) => write!(f, "{:X}/{name}", self.set.braced()),
        }
    }
}

impl FromStr for PropertyKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Some(known) = keys::ALL.iter().find(|known| known.name.eq_ignore_ascii_case(text)) {
            return Ok(known.key.clone());
        }
        let (set, id) = text
            .split_once(['/', '\\', ' '])
            .and_then(|(set, id)| Some((Uuid::try_parse(set).ok()?, id)))
            .ok_or_else(|| format!("'{text}' is neither a canonical name, such as System.Title, nor {{GUID}}/ID"))?;
        Ok(id.parse().map_or_else(|_| Self::named(set, id), |number| Self::new(set, number)))
    }
}
