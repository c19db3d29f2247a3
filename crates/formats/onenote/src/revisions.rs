//! What pages said before. Each change is saved as a revision, whose objects stay in the file when later ones replace
//! them.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use sieva_core::{Context, Holds, Result, Sink, Visibility, WarningKind};

use crate::space::{MAX_PROPERTIES, Properties, Store};
use crate::text;

/// The hashes of the texts that have been given.
#[derive(Default)]
pub(crate) struct Given(HashSet<u64>);

impl Given {
    /// Notes a text, and says whether it is new.
    pub fn insert(&mut self, text: &str) -> bool {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        self.0.insert(hasher.finish())
    }
}

/// Gives as stored text each paragraph of any revision that has not been given.
pub(crate) fn read<'a>(
    store: &impl Store<'a>,
    mut given: Given,
    context: &Context<'_>,
    sink: &mut Sink<'_>,
) -> Result<()> {
    let wants_stored = sink.wants_visibility(Visibility::Stored);
    if !wants_stored && !sink.wants_holds() {
        return Ok(());
    }
    let mut has_any = false;
    let read = store.for_each_group(&mut |group| {
        if has_any && !wants_stored {
            return Ok(());
        }
        let mut objects = Vec::from_iter(group.objects);
        objects.sort_unstable_by_key(|(id, _)| *id);
        for (_, object) in objects {
            let Some(source) = object.properties else { continue };
            let bytes = source.bytes(0, MAX_PROPERTIES)?;
            context.charge(bytes.len() as u64)?;
            let Ok(properties) = Properties::parse(&bytes, &object.references) else { continue };
            let words = text::words_of(&properties);
            if !words.is_empty() && given.insert(&words) {
                has_any = true;
                sink.holds(Holds::EARLIER_REVISIONS);
                sink.stored(&words)?;
            }
        }
        Ok(())
    });
    // Only a caller who asked for stored text has lost something.
    if wants_stored || read.as_ref().is_err_and(|error| error.is_fatal()) {
        sink.recover("an earlier version", read)?;
    }
    sink.omission(
        Visibility::Stored,
        WarningKind::Unsupported,
        "of earlier versions of the pages, only the text is read",
    );
    Ok(())
}
