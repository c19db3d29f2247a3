//! Workbooks in each of their forms.

mod build;
mod spreadsheetml;
mod xls;
mod xlsb;
mod xlsx;

use sieva_core::{Role, Section, Visibility};
use sieva_testkit::Outcome;

/// The sheet, cell, role and visibility of the chunk that has `needle`.
#[track_caller]
fn place(outcome: &Outcome, needle: &str) -> (String, Role, Visibility) {
    let chunk = outcome.chunk(needle);
    let Section::Sheet(sheet) = &chunk.location.section else { panic!("{needle} is on no sheet") };
    (
        format!("{sheet}!{}", chunk.location.cell.map(|cell| cell.to_string()).unwrap_or_default()),
        chunk.role,
        chunk.visibility,
    )
}
