//! Conditions on properties, such as `System.Document.SlideCount>10`.

use std::cmp::Ordering;

use sieva_core::{DateTime, Error, Property, PropertyId, PropertyKey, Result, Value, ValueType};

use super::phrases::fold;

/// The name under which a document's media type can be tested.
pub(super) const CONTENT_TYPE: &str = "content_type";

pub(super) struct Condition {
    pub text: String,
    subject: Subject,
    /// Without one, the property only has to be there.
    test: Option<(Operator, String)>,
}

enum Subject {
    Key(PropertyKey),
    Custom(PropertyId),
    ContentType,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Contains,
    Differs,
    /// Holds if the value compares to the operand in one of these ways.
    Compares(&'static [Ordering]),
}

const OPERATORS: [(&str, Operator); 8] = [
    ("!=", Operator::Differs),
    ("==", Operator::Compares(&[Ordering::Equal])),
    ("<=", Operator::Compares(&[Ordering::Less, Ordering::Equal])),
    (">=", Operator::Compares(&[Ordering::Greater, Ordering::Equal])),
    ("=", Operator::Compares(&[Ordering::Equal])),
    ("<", Operator::Compares(&[Ordering::Less])),
    (">", Operator::Compares(&[Ordering::Greater])),
    ("~", Operator::Contains),
];

impl Condition {
    pub(super) fn parse(text: &str) -> Result<Self> {
        let invalid = |cause: &str| Error::setup(format!("the condition '{text}' is invalid: {cause}"));
        let (name, rest) = text.split_at(text.find(['!', '=', '<', '>', '~']).unwrap_or(text.len()));
        let name = name.trim();
        let reserved = ["system.", "sieva.", "{"].iter().any(|prefix| name.to_ascii_lowercase().starts_with(prefix));
        let subject = match name {
            "" => return Err(invalid("it names no property")),
            CONTENT_TYPE => Subject::ContentType,
            _ if reserved => Subject::Key(name.parse().map_err(|cause: String| invalid(&cause))?),
            _ => Subject::Custom(PropertyId::Name(name.strip_prefix("custom:").unwrap_or(name).into())),
        };
        let test = OPERATORS.iter().find_map(|&(sign, operator)| Some((operator, rest.strip_prefix(sign)?.trim())));
        let test = test.map(|(operator, operand)| (operator, operand.trim_matches('"').to_owned()));
        let value_type = if let Subject::Key(key) = &subject { key.value_type() } else { None };
        match (&test, value_type) {
            (None, _) if !rest.is_empty() => Err(invalid("the operators are = != < <= > >= ~")),
            (Some((_, operand)), _) if operand.is_empty() || operand.starts_with(['<', '>', '=']) => {
                Err(invalid("it has no value"))
            }
            (Some((Operator::Contains, _)), _) | (_, None | Some(ValueType::Text | ValueType::Texts)) | (None, _) => {
                Ok(())
            }
            (Some((_, operand)), Some(value_type)) => match Value::from(&**operand).convert(value_type) {
                None if value_type == ValueType::Date => Err(invalid("the value is not a date such as 2020-01-31")),
                None if operand.parse::<f64>().is_err() => Err(invalid("the value is not of the property's type")),
                _ => Ok(()),
            },
        }?;
        Ok(Self { text: text.into(), subject, test })
    }

    pub(super) fn holds_for(&self, property: &Property) -> bool {
        let applies = match &self.subject {
            Subject::Key(key) => *key == property.key,
            Subject::Custom(id) => *id == property.key.id,
            Subject::ContentType => false,
        };
        applies && self.accepts(&property.value)
    }

    pub(super) fn holds_for_type(&self, media_type: &str) -> bool {
        matches!(self.subject, Subject::ContentType) && self.accepts(&media_type.into())
    }

    /// A list passes a test if one of its values does, and differs if all of them do.
    fn accepts(&self, value: &Value) -> bool {
        let Some((operator, operand)) = &self.test else { return true };
        let values = match value {
            Value::Texts(texts) => texts.iter().map(|text| text.as_str().into()).collect(),
            single => vec![single.clone()],
        };
        let compares = |ways: &[Ordering]| {
            values.iter().any(|value| compare(value, operand).is_some_and(|way| ways.contains(&way)))
        };
        match operator {
            Operator::Contains => values.iter().any(|value| fold(&value.to_string()).0.contains(&fold(operand).0)),
            Operator::Differs => !compares(&[Ordering::Equal]),
            Operator::Compares(ways) => compares(ways),
        }
    }
}

fn compare(value: &Value, operand: &str) -> Option<Ordering> {
    let shown = value.to_string();
    match (value, shown.parse::<f64>(), operand.parse::<f64>()) {
        // A year, a month or a day stands for all of itself.
        (Value::Date(_), ..) if operand.len() <= "2020-01-31".len() => {
            DateTime::parse(operand).and_then(|_| Some(shown.get(..operand.len())?.cmp(operand)))
        }
        (Value::Date(date), ..) => Some(date.unix().cmp(&DateTime::parse(operand)?.unix())),
        (Value::Bool(_), ..) => Some(shown.cmp(&Value::from(operand).convert(ValueType::Bool)?.to_string())),
        (_, Ok(number), Ok(other)) if number.is_finite() && other.is_finite() => number.partial_cmp(&other),
        (Value::Integer(_) | Value::Float(_), ..) => None,
        _ => Some(fold(&shown).0.cmp(&fold(operand).0)),
    }
}
