//! Optional content (8.11): which layers are off when the document is opened.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use crate::syntax::{Dict, Object};

pub struct Layers<'a> {
    catalog: Dict<'a>,
    off: OnceCell<FxHashSet<u32>>,
}

impl<'a> Layers<'a> {
    pub fn new(catalog: &Dict<'a>) -> Self {
        Self { catalog: catalog.clone(), off: OnceCell::new() }
    }

    fn is_group_on(&self, id: u32) -> bool {
        let off = self.off.get_or_init(|| {
            let properties = self.catalog.get("OCProperties");
            let default = properties.get("D").dict();
            let listed = if default.get("BaseState").is("OFF") { properties.get("OCGs") } else { default.get("OFF") };
            let mut off: FxHashSet<_> = listed.items().ids().collect();
            default.get("ON").items().ids().for_each(|id| _ = off.remove(&id));
            off
        });
        !off.contains(&id)
    }

    /// Whether content that belongs to this group or membership dictionary is off.
    pub fn is_off(&self, owner: &Object<'_>) -> bool {
        if !owner.is_dict() {
            return false;
        } else if !owner.get("Type").is("OCMD") {
            return !self.is_group_on(owner.id) || owner.get("Usage").get("View").get("ViewState").is("OFF");
        } else if owner.get("VE").is_array() {
            return !self.evaluate(&owner.get("VE"), &mut 256);
        }
        let states: Vec<_> = owner.get("OCGs").items().ids().map(|id| self.is_group_on(id)).collect();
        match &*owner.get("P").name() {
            _ if states.is_empty() => false,
            b"AllOn" => states.contains(&false),
            b"AnyOff" => !states.contains(&false),
            b"AllOff" => states.contains(&true),
            _ => !states.contains(&true),
        }
    }

    /// Evaluates a visibility expression in at most `steps` steps.
    fn evaluate(&self, expression: &Object<'_>, steps: &mut usize) -> bool {
        if !expression.is_array() || *steps == 0 {
            return self.is_group_on(expression.id);
        }
        *steps -= 1;
        let mut items = expression.items();
        let Some(operator) = items.next() else { return true };
        match &*operator.name() {
            b"And" => items.all(|item| self.evaluate(&item, steps)),
            b"Not" => !items.any(|item| self.evaluate(&item, steps)),
            _ => items.any(|item| self.evaluate(&item, steps)),
        }
    }
}
