//! Many files at once: finding them, and writing their output in order from several threads.

mod ordered;
mod spill;
mod walk;

pub use ordered::write_in_order;
pub use spill::Spill;
pub use walk::{Found, Walk};

/// The number of cores that this process may use.
pub fn all_cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
