//! Presentations.

mod ppt;
mod ppt4;
mod ppt95;
mod ppt_build;
mod pptx;
mod pptx_build;
