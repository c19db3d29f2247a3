//! What Word's formats have in common.

mod fields;
mod flow;
mod format;
mod lists;

pub(crate) use flow::Flow;
pub(crate) use format::{Locales, ParagraphFormat, RunFormat, Style, Styles, heading_level, symbol_font};
pub(crate) use lists::{LEVELS, Level, Lists, numeral_of_code, numeral_of_name};
