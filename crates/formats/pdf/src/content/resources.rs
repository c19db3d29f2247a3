//! Named resources (7.8.3), opened when they are first used and shared between pages.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graphics::Parameters;
use super::lettering::Repeat;
use crate::font::Font;
use crate::syntax::{Dict, Object};

/// The memory that fonts may hold from one page to the next.
const FONT_BUDGET: usize = 32 << 20;
const MAX_KEPT: usize = 2048;

#[derive(Clone, Copy)]
pub enum Category {
    Font,
    XObject,
    ExtGState,
    Properties,
    Pattern,
}

/// The resources of a page or form.
pub struct Resources<'a> {
    dict: Dict<'a>,
    categories: [OnceCell<Dict<'a>>; 5],
    /// Viewers look here for what a form's own resources lack.
    outer: Option<Rc<Self>>,
    /// Fonts that are written in place, and so have no number to be stored by.
    direct_fonts: RefCell<FxHashMap<Vec<u8>, Rc<Font<'a>>>>,
}

impl<'a> Resources<'a> {
    pub fn new(object: &Object<'a>, outer: Option<Rc<Self>>) -> Self {
        Self { dict: object.dict(), categories: Default::default(), outer, direct_fonts: RefCell::default() }
    }

    pub fn id(&self) -> u32 {
        self.dict.id()
    }

    fn category(&self, category: Category) -> &Dict<'a> {
        let key = ["Font", "XObject", "ExtGState", "Properties", "Pattern"][category as usize];
        self.categories[category as usize].get_or_init(|| self.dict.get(key).dict())
    }

    /// The number of a resource, which is not loaded.
    pub fn reference(&self, category: Category, name: &[u8]) -> Option<u32> {
        self.category(category).reference(name)
    }

    pub fn get(&self, category: Category, name: &[u8]) -> Object<'a> {
        let own = self.category(category).get(name);
        match &self.outer {
            Some(outer) if own.is_null() => outer.get(category, name),
            _ => own,
        }
    }
}

/// What has been learnt about indirect resources, by object number.
#[derive(Default)]
pub struct Store<'a> {
    fonts: FxHashMap<u32, Rc<Font<'a>>>,
    has_new_fonts: bool,
    pages: usize,
    pub parameters: FxHashMap<u32, Parameters>,
    /// Forms that show neither text nor pictures, and so need not be run again, with their number of path segments.
    pub drawings: FxHashMap<u32, usize>,
    /// What the forms that have curved paths add to the search for outlined text.
    pub lettering: FxHashMap<u32, Repeat>,
    /// The patterns used so far.
    pub patterns: FxHashSet<u32>,
}

impl<'a> Store<'a> {
    pub fn font(&mut self, resources: &Resources<'a>, name: &[u8]) -> Rc<Font<'a>> {
        if let Some(font) = resources.reference(Category::Font, name).and_then(|id| self.fonts.get(&id)) {
            return font.clone();
        }
        let object = resources.get(Category::Font, name);
        if object.id != 0 {
            return self.indirect_font(&object);
        }
        let mut direct = resources.direct_fonts.borrow_mut();
        if direct.len() > MAX_KEPT {
            direct.clear();
        }
        direct.entry(name.to_vec()).or_insert_with(|| Rc::new(Font::new(object.dict()))).clone()
    }

    pub fn indirect_font(&mut self, object: &Object<'a>) -> Rc<Font<'a>> {
        if self.fonts.len() > MAX_KEPT {
            let mut is_kept = false;
            self.fonts.retain(|_, _| {
                is_kept = !is_kept;
                is_kept
            });
        }
        self.has_new_fonts = true;
        self.fonts.entry(object.id).or_insert_with(|| Rc::new(Font::new(object.dict()))).clone()
    }

    pub fn form_resources(&self, form: &Dict<'a>, outer: &Rc<Resources<'a>>) -> Rc<Resources<'a>> {
        match form.get("Resources") {
            own if own.is_dict() && (own.id == 0 || own.id != outer.id()) => {
                Rc::new(Resources::new(&own, Some(outer.clone())))
            }
            _ => outer.clone(),
        }
    }

    /// Keeps the fonts within their budget, as when each page brings its own. What is quick to learn again goes first,
    /// and then only as many fonts as must, so that a document with a few too many does not lose all on every page.
    pub fn trim(&mut self) {
        /// Fonts grow as they are used, so they are weighed after this many pages even if none is new.
        const EVERY: usize = 16;
        self.pages += 1;
        if !std::mem::take(&mut self.has_new_fonts) && !self.pages.is_multiple_of(EVERY) {
            return;
        }
        let mut size: usize = self.fonts.values().map(|font| font.size()).sum();
        for font in self.fonts.values() {
            if size > FONT_BUDGET {
                size -= font.forget_glyphs();
            }
        }
        self.fonts.retain(|_, font| {
            let is_kept = size <= FONT_BUDGET;
            size -= if is_kept { 0 } else { font.size() };
            is_kept
        });
    }
}
