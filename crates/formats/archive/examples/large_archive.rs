//! Writes an archive of many short texts for the benchmark: `large_archive zip|tar|tgz MEMBERS PATH`.

#[path = "../tests/all/build.rs"]
mod build;

use sieva_testkit::{Prose, write_large};

fn main() -> Result<(), String> {
    write_large(&["zip", "tar", "tgz"], "members", |format, count| {
        let mut prose = Prose::default();
        let members = (0..count).map(|index| (format!("notes/{}/{index}.txt", index / 1000), prose.words(200)));
        match format {
            "zip" => sieva_testkit::zip(members),
            "tar" => build::tar(members),
            _ => build::gzip(build::tar(members)),
        }
    })
}
