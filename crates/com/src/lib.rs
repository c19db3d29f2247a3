//! The IFilters of Windows. On other platforms this crate is empty.
//!
//! [`Installed`] makes them filters of sieva's. It finds one by walking the registry (`lookup`), loads it and gives it the
//! document (`load`, `stream`), calls its five methods (`foreign`), and pushes what it pulls into the sink (`pump`).
//!
//! For the other direction, [`registration`] enters sieva's own DLL in the registry. [`convert`] serves both.
#![cfg(windows)]

pub mod convert;
mod foreign;
mod installed;
mod load;
mod lookup;
mod pump;
pub mod registration;
mod stream;

pub use installed::Installed;
