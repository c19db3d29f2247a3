//! Presentations.

mod ppt;
mod ppt_build;
