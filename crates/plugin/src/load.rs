//! A plug-in as the configuration describes it, and as a filter.

use std::path::{Path, PathBuf};

use libloading::Library;
use serde::Deserialize;
use sieva_core::{Error, Filter, Format, Input, Result, Signature, Sink, Uuid};

use crate::abi::{Host, VERSION};

/// One `[[plugin]]` of the configuration file.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PluginConfig {
    name: String,
    library: PathBuf,
    /// Libraries that it needs, other than the system's.
    #[serde(default)]
    dependencies: Vec<PathBuf>,
    #[serde(default)]
    extensions: Vec<String>,
    #[serde(default)]
    media_types: Vec<String>,
    #[serde(default)]
    class_ids: Vec<Uuid>,
    #[serde(default)]
    signatures: Vec<Mark>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Mark {
    #[serde(default)]
    offset: usize,
    #[serde(default)]
    text: String,
    #[serde(default)]
    bytes: Vec<u8>,
}

/// The filter that stands for a plug-in. Until it is [loaded](Self::load), it only describes its format.
pub struct Plugin {
    name: String,
    /// The dependencies, and then the plug-in itself.
    libraries: Vec<PathBuf>,
    format: [Format; 1],
    extract: Option<unsafe extern "C" fn(&Host) -> u32>,
}

impl Plugin {
    /// The plug-in of `config`, whose paths start from `folder`.
    pub fn new(config: &PluginConfig, folder: &Path) -> Result<Self> {
        let invalid = |cause: String| Error::setup(format!("the plug-in '{}' is invalid: {cause}", config.name));
        let resolve = |path: &PathBuf| {
            folder.join(path).canonicalize().map_err(|error| invalid(format!("{}: {error}", path.display())))
        };
        let libraries = config.dependencies.iter().chain([&config.library]).map(resolve).collect::<Result<_>>()?;
        // A format's tables are static. These few bytes are made once for each engine.
        let names = |names: &[String]| {
            &*Vec::leak(names.iter().map(|name| &*name.trim_start_matches('.').to_lowercase().leak()).collect())
        };
        let signature = |mark: &Mark| match [mark.text.as_bytes(), &mark.bytes].concat() {
            bytes if bytes.is_empty() || mark.offset.saturating_add(bytes.len()) > Signature::HEAD => {
                Err(invalid(format!("a signature needs text or bytes, within the first {} bytes", Signature::HEAD)))
            }
            bytes => Ok(Signature::Magic(mark.offset, bytes.leak())),
        };
        let media_types = names(&config.media_types);
        let format = Format::new(media_types.first().unwrap_or(&"application/octet-stream"), names(&config.extensions))
            .aliases(media_types)
            .class_ids(config.class_ids.clone().leak())
            .signatures(config.signatures.iter().map(signature).collect::<Result<Vec<_>>>()?.leak());
        Ok(Self { name: config.name.clone(), libraries, format: [format], extract: None })
    }

    /// The files that [`load`](Self::load) opens.
    pub fn libraries(&self) -> &[PathBuf] {
        &self.libraries
    }

    /// Loads the libraries for good, which runs their code. Only a confined worker calls this.
    pub fn load(&mut self) -> Result<()> {
        let failed = |error: libloading::Error| {
            let cause = std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string);
            Error::setup(format!("cannot load the plug-in '{}': {cause}", self.name))
        };
        // SAFETY: a library can do anything to the process that loads it, which is why that is a confined worker.
        let opened = self.libraries.iter().map(|path| unsafe { Library::new(path) }).collect::<Result<Vec<_>, _>>();
        let Some(library) = opened.map_err(failed)?.leak().last() else { return Ok(()) };
        // SAFETY: these are the types that the header gives the two names.
        let (version, extract) = unsafe {
            let version = library.get::<unsafe extern "C" fn() -> u32>("sieva_plugin_version").map_err(failed)?();
            (version, *library.get("sieva_plugin_extract").map_err(failed)?)
        };
        if !(1..=VERSION).contains(&version) {
            return Err(Error::setup(format!(
                "the plug-in '{}' is of version {version}, and this release loads up to {VERSION}",
                self.name
            )));
        }
        self.extract = Some(extract);
        Ok(())
    }
}

impl Filter for Plugin {
    fn name(&self) -> &str {
        &self.name
    }

    fn formats(&self) -> &[Format] {
        &self.format
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let extract = self.extract.ok_or_else(|| Error::unsupported("plug-ins run only in isolated workers"))?;
        // SAFETY: the host keeps the header's promises for the length of the call.
        crate::serve::with_host(input, sink, |host| unsafe { extract(host) })
    }
}
