//! All the installed filters as one filter of sieva's.

use sieva_core::pull::{Finding, check};
use sieva_core::{Error, Filter, Format, Input, Request, Result, Sink};
use sieva_ole::CompoundFile;
use sieva_registry::{INSTALLED_FILTER, Step, SystemFilters};

use crate::foreign::Foreign;
use crate::load::Class;
use crate::lookup::{self, Names, PLAIN_TEXT_FILTER, Server, Walk};
use crate::pump::pump;
use crate::registration::FILTER_CLASS;

/// Reads a document with the filter that the registry of Windows has for it.
pub struct Installed;

impl Filter for Installed {
    fn name(&self) -> &str {
        INSTALLED_FILTER
    }

    fn formats(&self) -> &[Format] {
        &[]
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let walk = walk(input);
        if let Some(media_type) = walk.media_type.as_deref().filter(|_| input.media_type == "application/octet-stream")
        {
            sink.set_media_type(media_type);
        }
        let (class, compound) = (load(&walk)?, CompoundFile::open(input.source).ok());
        let storage = compound.as_ref().map(|file| file.storage_of(input)).transpose()?;
        // A filter expects an embedded object to be a file of its own.
        let inner = storage.filter(|_| !input.label.storage.is_empty());
        let copy = inner.map(|storage| sieva_ole::storage_to_file(storage, sink)).transpose()?;
        let input = Input { source: copy.as_deref().map_or(input.source, Into::into), ..*input };
        let mut filter = Foreign::open(&class, &input)?;
        let result = pump(&mut filter, sink);
        storage
            .filter(|_| filter.leaves_properties)
            .map_or(Ok(()), |it| sieva_ole::give_properties(it, sink))
            .and(result)
    }
}

impl SystemFilters for Installed {
    fn covers(&self, input: &Input<'_>) -> bool {
        walk(input).server.is_some_and(|server| adds_something(&server))
    }

    fn explain(&self, input: &Input<'_>) -> Vec<Step> {
        let walk = walk(input);
        let finding = load(&walk).map_or_else(|error| error.to_string(), |_| "the DLL loads".into());
        [walk.steps, vec![Step { subject: "installed filter", finding }]].concat()
    }

    fn list(&self) -> Vec<(String, String)> {
        let with_library = |extension: String| {
            let server = Walk::from_extension(&extension).server.filter(adds_something)?;
            Some((extension[1..].to_lowercase(), server.library))
        };
        lookup::extensions().into_iter().filter_map(with_library).collect()
    }

    fn check(&self, input: &Input<'_>, request: &Request) -> Result<Vec<Finding>> {
        let class = load(&walk(input))?;
        // Refusing a document breaks no rule.
        let Ok(mut filter) = Foreign::open(&class, input) else { return Ok(Vec::new()) };
        let findings = check(&mut filter, request.flags, &request.attributes);
        Ok([filter.breaches, findings].concat())
    }
}

/// sieva reads plain text in more charsets than Windows does, and has no use for its own DLL.
fn adds_something(server: &Server) -> bool {
    ![PLAIN_TEXT_FILTER, FILTER_CLASS].contains(&server.class_id)
}

fn walk(input: &Input<'_>) -> Walk {
    let own_class = || CompoundFile::open(input.source).ok()?.storage_of(input).ok()?.class_id();
    Walk::new(&Names {
        extension: input.label.extension().map(|extension| format!(".{extension}")),
        class_id: input.label.class_id.or_else(own_class),
        media_type: input.label.media_type.clone(),
    })
}

fn load(walk: &Walk) -> Result<Class> {
    Class::load(walk.server.as_ref().ok_or_else(|| Error::unsupported("no filter is installed for this type"))?)
}
