//! The walk through the registry from a type to the DLL of its filter.
//!
//! Only the machine's classes count, as for Windows Search. A user's own would not be readable by a worker.

use sieva_core::Uuid;
use sieva_registry::Step;
use windows_registry::LOCAL_MACHINE;

pub(crate) const CLASSES: &str = r"SOFTWARE\Classes";
pub(crate) const FILTER_ADD_IN: &str = r"PersistentAddinsRegistered\{89BCB740-6119-101A-BCB7-00DD010655AF}";
pub(crate) const NULL_FILTER: Uuid = sieva_core::uuid!("C3278E90-BEA7-11CD-B579-08002B30BFEB");
pub(crate) const NULL_HANDLER: Uuid = sieva_core::uuid!("098F2470-BAE0-11CD-B579-08002B30BFEB");
pub(crate) const PLAIN_TEXT_FILTER: Uuid = sieva_core::uuid!("C1243CA0-BF96-11CD-B579-08002B30BFEB");

/// `KEY_WOW64_32KEY` or `KEY_WOW64_64KEY`: the classes of the programs whose bitness this one has not.
const OTHER_BITNESS: u32 = if usize::BITS == 64 { 0x200 } else { 0x100 };

/// The names of a document's type, in the order in which they are tried.
#[derive(Default)]
pub(crate) struct Names {
    /// With its dot.
    pub extension: Option<String>,
    pub class_id: Option<Uuid>,
    pub media_type: Option<String>,
}

/// A filter as the registry describes it.
pub(crate) struct Server {
    pub class_id: Uuid,
    pub library: String,
    pub threading_model: Option<String>,
    pub is_of_other_bitness: bool,
}

#[derive(Default)]
pub(crate) struct Walk {
    pub steps: Vec<Step>,
    /// The media type that the registry gives the extension.
    pub media_type: Option<String>,
    /// None for the null filter too.
    pub server: Option<Server>,
}

impl Walk {
    pub(crate) fn from_extension(extension: &str) -> Self {
        Self::new(&Names { extension: Some(extension.into()), ..Names::default() })
    }

    pub(crate) fn new(names: &Names) -> Self {
        let media_type = names.extension.as_deref().and_then(|extension| value(extension, "Content Type", 0));
        let mut walk = Self { media_type: media_type.clone(), ..Self::default() };
        let handler = (names.extension.as_deref().and_then(|extension| walk.handler_of_extension(extension)))
            .or_else(|| walk.handler_of_media_type(&media_type?))
            .or_else(|| walk.handler_of_class(names.class_id?))
            .or_else(|| walk.handler_of_media_type(names.media_type.as_deref()?));
        walk.server = handler.filter(|&handler| handler != NULL_HANDLER).and_then(|handler| walk.server_of(handler));
        walk
    }

    fn handler_of_extension(&mut self, extension: &str) -> Option<Uuid> {
        self.read_id("persistent handler", &format!(r"{extension}\PersistentHandler")).or_else(|| {
            let prog_id = self.read("ProgID", extension, "")?;
            let class_id = self.read_id("document class", &format!(r"{prog_id}\CLSID"))?;
            self.handler_of_class(class_id)
        })
    }

    fn handler_of_class(&mut self, class_id: Uuid) -> Option<Uuid> {
        self.read_id("persistent handler", &format!(r"{}\PersistentHandler", class_key(class_id)))
    }

    fn handler_of_media_type(&mut self, media_type: &str) -> Option<Uuid> {
        let extension = self.read("content type", &format!(r"MIME\Database\Content Type\{media_type}"), "Extension")?;
        self.handler_of_extension(&extension)
    }

    fn server_of(&mut self, handler: Uuid) -> Option<Server> {
        let class_id = self.read_id("add-in", &format!(r"{}\{FILTER_ADD_IN}", class_key(handler)));
        let class_id = class_id.filter(|&class_id| class_id != NULL_FILTER)?;
        let key = format!(r"{}\InprocServer32", class_key(class_id));
        let (library, threading_model) =
            (self.read("DLL", &key, "")?, self.read("threading model", &key, "ThreadingModel"));
        Some(Server { class_id, library, threading_model, is_of_other_bitness: value(&key, "", 0).is_none() })
    }

    fn read_id(&mut self, subject: &'static str, key: &str) -> Option<Uuid> {
        Uuid::try_parse(&self.read(subject, key, "")?).ok()
    }

    /// One step. A filter of the other bitness is followed too, so that the user can be told about it.
    fn read(&mut self, subject: &'static str, key: &str, name: &str) -> Option<String> {
        let found = value(key, name, 0).or_else(|| value(key, name, OTHER_BITNESS));
        self.steps.push(Step { subject, finding: format!("{key}: {}", found.as_deref().unwrap_or("none")) });
        found
    }
}

/// The extensions that the registry knows, each with its dot.
pub(crate) fn extensions() -> Vec<String> {
    let names = |classes: windows_registry::Key| Ok(classes.keys()?.filter(|name| name.starts_with('.')).collect());
    LOCAL_MACHINE.open(CLASSES).and_then(names).unwrap_or_default()
}

pub(crate) fn class_key(class_id: Uuid) -> String {
    format!(r"CLSID\{:X}", class_id.braced())
}

fn value(key: &str, name: &str, view: u32) -> Option<String> {
    let key = LOCAL_MACHINE.options().read().access(view).open(format!(r"{CLASSES}\{key}")).ok()?;
    Some(key.get_string(name).ok()?.trim().trim_matches('"').to_owned()).filter(|value| !value.is_empty())
}
