//! Filters in native shared libraries.
//!
//! [`abi`] is the C interface, which `include/sieva_plugin.h` documents. [`export!`] makes a plug-in from a
//! [`Filter`](sieva_core::Filter), and [`Plugin`] is the filter that stands for a plug-in in the registry.
#![allow(unsafe_code)]

pub mod abi;
mod export;
mod load;
mod serve;

#[doc(hidden)]
pub use export::run_exported;
pub use load::{Plugin, PluginConfig};

/// Makes this library a plug-in that runs the given filter: `sieva_plugin::export!(MyFilter);`
#[macro_export]
macro_rules! export {
    ($filter:expr) => {
        #[allow(unsafe_code)]
        const _: () = {
            #[unsafe(no_mangle)]
            extern "C" fn sieva_plugin_version() -> u32 {
                $crate::abi::VERSION
            }

            #[unsafe(no_mangle)]
            unsafe extern "C" fn sieva_plugin_extract(host: &$crate::abi::Host) -> u32 {
                // SAFETY: only sieva calls this, with a host that keeps the header's promises.
                unsafe { $crate::run_exported(&$filter, host) }
            }
        };
    };
}
