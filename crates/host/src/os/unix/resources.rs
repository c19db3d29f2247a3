//! What every Unix limits in the same way.

use std::io;

use rustix::process::{Resource, Rlimit};
use sieva_core::Limits;

/// Limits the size of files, and forbids core dumps.
pub(super) fn limit_files(limits: &Limits) -> io::Result<()> {
    limit(Resource::Fsize, limits.scratch.max(Limits::default().scratch))?;
    limit(Resource::Core, 0)
}

/// Lowers a limit for good.
pub(super) fn limit(resource: Resource, most: u64) -> io::Result<()> {
    let most = Some(most.min(rustix::process::getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Ok(rustix::process::setrlimit(resource, Rlimit { current: most, maximum: most })?)
}

/// Closes whatever the host had open without close-on-exec.
#[allow(unsafe_code)]
pub(super) fn close_listed_files() -> io::Result<()> {
    let open: Vec<_> = std::fs::read_dir("/dev/fd")?.collect::<io::Result<Vec<_>>>()?;
    let numbers: Vec<i32> = open.into_iter().filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
    for number in numbers.into_iter().filter(|&number| number > 2) {
        // SAFETY: this runs first in a worker's `main`, before anything owns a descriptor above the standard three.
        unsafe { libc::close(number) };
    }
    Ok(())
}
