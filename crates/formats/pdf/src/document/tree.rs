//! Trees whose nodes list their `/Kids`: names and numbers (7.9.6, 7.9.7), and form fields.

use rustc_hash::FxHashSet;

use crate::syntax::{Dict, Object};

/// The `/Names` or `/Nums` array of each node, in order.
pub fn leaves<'a>(root: Object<'a>, key: &'static str) -> impl Iterator<Item = Object<'a>> {
    walk(root).map(move |node| node.get(key)).filter(Object::is_array)
}

/// The nodes of a tree, each before its children. One that is met again is passed over.
pub fn walk(roots: Object<'_>) -> impl Iterator<Item = Dict<'_>> {
    let (mut open, mut seen) = (vec![roots.items()], FxHashSet::default());
    std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(node) if node.id == 0 || seen.insert(node.id) => {
                    let node = node.dict();
                    let kids = node.get("Kids");
                    open.extend((kids.id == 0 || seen.insert(kids.id)).then(|| kids.items()));
                    return Some(node);
                }
                Some(_) => {}
                None => _ = open.pop(),
            }
        }
    })
}
