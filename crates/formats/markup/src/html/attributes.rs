//! The attributes that any element may have, and the style that they and the page's rules give it.

use sieva_core::{Gap, Holds, Locale, Result, Visibility};
use sieva_flow::Numeral;

use super::elements::Kind;
use super::look::{Display, Look};
use super::page::{Element, Page, Route, Style};
use super::tag::Tag;

/// Their values are no words of the author's, or are given in another way.
const WORDLESS: &str = "class style width height colspan rowspan align valign border cellpadding cellspacing d points \
    transform viewbox xmlns lang type rel alt srcdoc";

/// What is left for the kind of element to act on.
#[derive(Default)]
pub(super) struct Attributes<'t> {
    /// Whether the content has the style of the element around it.
    pub is_inert: bool,
    pub id: &'t str,
    pub classes: &'t str,
    /// The `role`, and EPUB's `type`.
    pub roles: [&'t str; 2],
    pub numeral: Option<Numeral>,
}

impl Attributes<'_> {
    /// Whether it has one of these roles, which DPUB-ARIA writes after `doc-`.
    #[inline]
    pub(super) fn has_role(&self, wanted: &[&str]) -> bool {
        if self.roles.iter().all(|roles| roles.is_empty()) {
            return false;
        }
        let mut roles = self.roles.iter().flat_map(|roles| roles.split_ascii_whitespace());
        roles.any(|role| wanted.contains(&role.trim_start_matches("doc-")))
    }
}

impl Page<'_, '_> {
    pub(super) fn read_attributes<'t>(
        &mut self,
        tag: &Tag<'t>,
        element: &mut Element,
        style: &mut Style,
    ) -> Result<Attributes<'t>> {
        let mut found = Attributes { is_inert: true, ..Attributes::default() };
        let mut look = Look::default();
        let mut is_decoration = false;
        let is_covered = self.rules.may_cover(tag.name, tag.may_be_named);
        if tag.may_restyle || is_covered || style.has_no_size || style.in_notes {
            for (name, value) in tag.attributes() {
                let is = |wanted: &str| name.eq_ignore_ascii_case(wanted);
                if is("class") {
                    found.classes = value;
                } else if is("id") {
                    found.id = value;
                } else if !tag.may_restyle {
                    continue;
                } else if is("style") {
                    look = Look::parse(&htmlize::unescape_attribute(value), self.wants_blocks).over(look);
                } else if is("lang") || is("xml:lang") {
                    style.locale = Some(Locale::from_tag(value));
                    found.is_inert = false;
                } else if is("hidden") {
                    look.display.get_or_insert(Display::None);
                } else if is("aria-hidden") {
                    is_decoration = value == "true";
                } else if is("role") || is("epub:type") {
                    found.roles[usize::from(is("role"))] = value;
                    found.is_inert &= !value.contains("note");
                } else if name.get(..2).is_some_and(|start| start.eq_ignore_ascii_case("on")) {
                    self.sink.holds(Holds::SCRIPTS);
                }
            }
        }
        if self.stored.is_wanted() {
            self.store_attributes(tag)?;
        }
        if is_covered && let Some(ruled) = self.rules.look_of(tag.name, found.id, found.classes) {
            look = look.over(ruled);
        }

        // KaTeX, MathJax and Wikipedia draw a formula beside its MathML, and hide the drawing from screen readers.
        let is_drawn_formula = || tag.name.is("nobr") || tag.name.is("mjx-math") || found.classes.contains("mjx-math");
        if is_decoration && (self.follows_formula || is_drawn_formula()) {
            style.route = Route::Stored;
            found.is_inert = false;
        }
        // A page that hides all of itself shows itself by script, and hidden MathML stands for what is drawn.
        let wraps_formula =
            || tag.name.is("mjx-assistive-mml") || ["mathml", "MathML"].iter().any(|word| found.classes.contains(word));
        if look.hides() && (element.kind == Kind::Root || tag.name.is("body")) {
            look = look.revealing();
        } else if (look.hides() || look.display == Some(Display::Block)) && wraps_formula() {
            look = Look::default();
        }
        // A class may have a size in a sheet that is not at hand.
        if style.has_no_size && (!found.classes.is_empty() || element.kind == Kind::Font) {
            look.has_no_size.get_or_insert(false);
        }
        if style.boxes_at == Some(self.open.len() as u16) {
            element.gap = element.gap.max(Gap::Word);
        }
        style.marks |= element.kind.marks();
        if look != Look::default() {
            found.is_inert &= !self.apply(look, element, style);
            found.numeral = look.numeral;
        }
        Ok(found)
    }

    /// Says whether that changed the style.
    fn apply(&self, look: Look, element: &mut Element, style: &mut Style) -> bool {
        let state = |style: &Style| (style.shown_as(), style.marks, style.font, style.preformatted, style.boxes_at);
        match look.display {
            Some(Display::Block) if element.kind.gap() == Gap::None => element.gap = Gap::Line,
            Some(Display::Cell) => element.gap = element.gap.max(Gap::Word),
            Some(Display::Boxes) => {
                element.gap = element.gap.max(Gap::Word);
                style.boxes_at = Some(self.open.len() as u16 + 1);
            }
            _ => {}
        }
        style.visibility = style.visibility.max(Visibility::hidden_if(look.hides()));
        style.is_invisible = look.is_invisible.unwrap_or(style.is_invisible);
        style.has_no_size = look.has_no_size.unwrap_or(style.has_no_size);
        style.preformatted = look.keeps_spaces.unwrap_or(style.preformatted);
        style.font = look.font.unwrap_or(style.font);
        style.marks = style.marks.difference(look.declared) | look.marks;
        state(style) != state(&self.style)
    }

    fn store_attributes(&mut self, tag: &Tag<'_>) -> Result<()> {
        for (name, value) in tag.attributes() {
            let is_wordless = WORDLESS.split_ascii_whitespace().any(|known| name.eq_ignore_ascii_case(known));
            if !is_wordless && !value.is_empty() {
                self.objects.store_value(&htmlize::unescape_attribute(value), &mut self.stored)?;
            }
        }
        Ok(())
    }
}
