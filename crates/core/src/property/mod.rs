//! Properties: a key that Windows would recognise, and a typed value.

mod date;
mod key;
pub mod keys;
mod value;

use serde::{Deserialize, Serialize};

pub use date::DateTime;
pub use key::{PropertyId, PropertyKey};
pub use value::{Value, ValueType};

/// One property of a document.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    /// Which property it is.
    pub key: PropertyKey,
    /// Its value.
    pub value: Value,
}
