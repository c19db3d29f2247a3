//! The PDF filter, on files that the tests build.

mod beyond_pages;
mod builder;
mod characters;
mod encryption;
mod files;
mod layout;
mod letters;
mod outlines;
mod stored;
mod visibility;
