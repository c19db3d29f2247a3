//! Presentations.

mod ppt;
mod ppt_build;
mod pptx;
mod pptx_build;
