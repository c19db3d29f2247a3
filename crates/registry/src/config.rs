//! The configuration file.

use std::collections::BTreeMap;

use serde::Deserialize;
use sieva_core::{Error, Result, Uuid};

/// Changes to the registry, read from TOML.
///
/// A *type* is written as `.extension`, `media/type`, `{class-id}` or `perceived:kind`.
///
/// ```toml
/// disable = ["zip", ".log", "application/rtf"]   # filters or types that are never read
///
/// [map]                # for documents whose content does not decide
/// ".memo" = "xml"
///
/// [override]           # whatever the content
/// "text/html" = "text"
/// ```
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    disable: Vec<String>,
    map: BTreeMap<String, String>,
    #[serde(rename = "override")]
    overrides: BTreeMap<String, String>,
    /// The plug-ins. Whoever makes the registry registers them.
    #[serde(rename = "plugin")]
    pub plugins: Vec<sieva_plugin::PluginConfig>,
}

/// A type, as the configuration names it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Selector {
    Extension(String),
    MediaType(String),
    ClassId(Uuid),
    Perceived(String),
    Filter(String),
}

/// A [`Config`] whose names have been checked.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub disabled: Vec<Selector>,
    pub mapped: Vec<(Selector, String)>,
    pub overridden: Vec<(Selector, String)>,
}

impl Config {
    /// Parses the text of a configuration file.
    pub fn parse(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| Error::setup(format!("the configuration is invalid: {error}")))
    }

    pub(crate) fn rules(&self, filters: &[&str]) -> Result<Rules> {
        let filter = |name: &str| match filters.iter().find(|filter| filter.eq_ignore_ascii_case(name)) {
            Some(&filter) => Ok(filter.to_owned()),
            None => Err(Error::setup(format!(
                "the configuration names '{name}', which is no filter; the filters are: {}",
                filters.join(", ")
            ))),
        };
        let pairs = |table: &BTreeMap<String, String>| -> Result<Vec<_>> {
            table.iter().map(|(kind, name)| Ok((parse_type(kind)?, filter(name)?))).collect()
        };
        let disabled = self.disable.iter().map(|name| parse_type(name).or_else(|_| filter(name).map(Selector::Filter)));
        Ok(Rules {
            disabled: disabled.collect::<Result<_>>()?,
            mapped: pairs(&self.map)?,
            overridden: pairs(&self.overrides)?,
        })
    }
}

fn parse_type(text: &str) -> Result<Selector> {
    const KINDS: [&str; 7] = ["text", "document", "image", "audio", "video", "compressed", "application"];
    let lower = text.to_ascii_lowercase();
    if let Some(extension) = lower.strip_prefix('.') {
        Ok(Selector::Extension(extension.into()))
    } else if let Some(kind) = lower.strip_prefix("perceived:").filter(|kind| KINDS.contains(kind)) {
        Ok(Selector::Perceived(kind.into()))
    } else if let Ok(class_id) = Uuid::try_parse(text) {
        Ok(Selector::ClassId(class_id))
    } else if lower.contains('/') {
        Ok(Selector::MediaType(lower))
    } else {
        Err(Error::setup(format!(
            "the configuration names '{text}', which is no type; write .extension, media/type, {{class-id}} or \
             perceived:kind, the kinds being {}",
            KINDS.join(", ")
        )))
    }
}
