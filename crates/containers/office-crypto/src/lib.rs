//! The passwords of office documents: [MS-OFFCRYPTO].
//!
//! The binary formats encrypt their streams in place, with an [`Rc4Key`] or an [`XorKey`]. Each is unlocked with the
//! user's passwords and then with those that Office itself uses unasked; if none fits, the error is
//! [`Encrypted`](sieva_core::ErrorKind::Encrypted). [`Decrypted`] is a stream with its encryption taken off.

mod hash;
mod header;
mod rc4;
mod stream;
mod xor;

use sieva_core::{Context, Result};

pub use rc4::{Keystream, Rc4Key};
pub use stream::{Decrypted, StreamKey};
pub use xor::XorKey;

/// Excel and PowerPoint encrypt with these when a document is only protected against changes.
const BUILT_IN_PASSWORDS: [&str; 2] = ["VelvetSweatshop", "/01Hannes Ruescher/01"];

/// The key that `unlock` gives for the first password that fits.
fn try_passwords<K>(context: &Context<'_>, mut unlock: impl FnMut(&str) -> Result<Option<K>>) -> Result<K> {
    let mut passwords = context.passwords().iter().map(String::as_str).chain(BUILT_IN_PASSWORDS);
    let found = passwords.find_map(|password| {
        context.tick();
        unlock(password).transpose()
    });
    found.unwrap_or_else(|| Err(context.password_error()))
}

fn utf16(password: &str) -> Vec<u8> {
    password.encode_utf16().flat_map(u16::to_le_bytes).collect()
}
