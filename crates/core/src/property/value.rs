//! Typed values, and their conversion to the type a well-known key calls for.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::DateTime;

/// The value of a property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    /// A string.
    Text(String),
    /// Several strings, such as authors.
    Texts(Vec<String>),
    /// A whole number.
    Integer(i64),
    /// A real number.
    Float(f64),
    /// Several real numbers, such as degrees, minutes and seconds.
    Floats(Vec<f64>),
    /// Yes or no.
    Bool(bool),
    /// An instant.
    Date(DateTime),
    /// Opaque bytes, such as a thumbnail.
    Bytes(Vec<u8>),
}

/// The type that Windows gives a well-known property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueType {
    /// `VT_LPWSTR`.
    Text,
    /// A vector of `VT_LPWSTR`.
    Texts,
    /// `VT_UI1`.
    U8,
    /// `VT_UI2`.
    U16,
    /// `VT_I4`.
    I32,
    /// `VT_UI4`.
    U32,
    /// `VT_UI8`.
    U64,
    /// `VT_R8`.
    Float,
    /// A vector of `VT_R8`.
    Floats,
    /// `VT_BOOL`.
    Bool,
    /// `VT_FILETIME`.
    Date,
    /// `VT_CF` or `VT_BLOB`.
    Bytes,
}

impl Value {
    /// A vector of any type as a list: of numbers if all its items are, and else of strings.
    pub fn from_items(items: &[Self]) -> Option<Self> {
        let number = |item: &Self| match *item {
            Self::Integer(number) => Some(number as f64),
            Self::Float(number) => Some(number),
            _ => None,
        };
        let texts = || Self::Texts(items.iter().map(Self::to_string).collect());
        (!items.is_empty()).then(|| items.iter().map(number).collect::<Option<_>>().map_or_else(texts, Self::Floats))
    }

    /// This value as `target`, if it can be one. Text is parsed, and split at `;` for a list, as Windows does.
    pub fn convert(self, target: ValueType) -> Option<Self> {
        use ValueType as T;
        let integral = matches!(target, T::U8 | T::U16 | T::I32 | T::U32 | T::U64);
        Some(match (self, target) {
            (Self::Text(text), T::Texts) => Self::Texts(text.split(';').map(Into::into).collect()),
            (Self::Text(text), T::Float) => Self::Float(text.trim().parse().ok()?),
            (Self::Text(text), T::Date) => Self::Date(DateTime::parse(&text)?),
            (Self::Text(text), T::Bool) => match text.trim().to_ascii_lowercase().as_str() {
                "true" | "1" | "yes" => Self::Bool(true),
                "false" | "0" | "no" => Self::Bool(false),
                _ => return None,
            },
            (Self::Text(text), _) if integral => Self::Integer(text.trim().parse().ok()?),
            (Self::Float(number), _) if integral => Self::Integer(number.round() as i64),
            (value @ Self::Integer(_), _) if integral => value,
            (Self::Integer(number), T::Float) => Self::Float(number as f64),
            (Self::Integer(number), T::Bool) => Self::Bool(number != 0),
            (value @ Self::Text(_), T::Text)
            | (value @ Self::Texts(_), T::Texts)
            | (value @ Self::Float(_), T::Float)
            | (value @ Self::Floats(_), T::Floats)
            | (value @ Self::Bool(_), T::Bool)
            | (value @ Self::Date(_), T::Date)
            | (value @ Self::Bytes(_), T::Bytes) => value,
            (Self::Bytes(_), _) => return None,
            (value, T::Text) => Self::Text(value.to_string()),
            _ => return None,
        })
    }

    /// Without NULs, surrounding white space and empty strings. `None` if that leaves nothing.
    pub fn tidy(self) -> Option<Self> {
        fn tidy(text: String) -> Option<String> {
            let text = if text.contains('\0') { text.replace('\0', "") } else { text };
            match text.trim() {
                "" => None,
                trimmed if trimmed.len() == text.len() => Some(text),
                trimmed => Some(trimmed.into()),
            }
        }
        match self {
            Self::Text(text) => tidy(text).map(Self::Text),
            Self::Texts(texts) => {
                let texts: Vec<_> = texts.into_iter().filter_map(tidy).collect();
                (!texts.is_empty()).then_some(Self::Texts(texts))
            }
            Self::Float(number) if !number.is_finite() => None,
            value => Some(value),
        }
    }

    /// The string, if it is one.
    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            Self::Texts(texts) => f.write_str(&texts.join("; ")),
            Self::Integer(number) => number.fmt(f),
            Self::Float(number) => number.fmt(f),
            Self::Floats(numbers) => f.write_str(&numbers.iter().map(f64::to_string).collect::<Vec<_>>().join("; ")),
            Self::Bool(flag) => flag.fmt(f),
            Self::Date(date) => date.fmt(f),
            Self::Bytes(bytes) => write!(f, "({} bytes)", bytes.len()),
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    String => Text, &str => Text, Cow<'_, str> => Text, Vec<String> => Texts,
    i64 => Integer, i32 => Integer, u32 => Integer, u16 => Integer, u8 => Integer,
    f64 => Float, Vec<f64> => Floats, bool => Bool, DateTime => Date,
}

impl From<u64> for Value {
    fn from(number: u64) -> Self {
        Self::Integer(number.try_into().unwrap_or(i64::MAX))
    }
}
