//! Bookmarks (12.3.3), written as a list after the pages.

use rustc_hash::FxHashSet;
use sieva_core::{Result, Role, Sink, WarningKind};

use crate::syntax::Dict;

pub fn write(catalog: &Dict<'_>, sink: &mut Sink<'_>) -> Result<()> {
    let first = catalog.get("Outlines").dict().reference("First");
    let (mut waiting, mut seen) = (Vec::from_iter(first.map(|id| (id, 1u8))), FxHashSet::default());
    while let Some((id, level)) = waiting.pop() {
        if !seen.insert(id) {
            sink.warn(WarningKind::Damaged, "the bookmarks loop; each was read once");
            continue;
        }
        let item = catalog.file().object(id).dict();
        sink.paragraph_as(Role::ListItem(level), item.get("Title").text().unwrap_or_default().trim())?;
        waiting.extend(item.reference("Next").map(|next| (next, level)));
        waiting.extend(item.reference("First").map(|child| (child, level.saturating_add(1))));
    }
    Ok(())
}
