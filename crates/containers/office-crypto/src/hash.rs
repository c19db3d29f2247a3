//! The hash functions that keys are derived with.

use sha1::Digest;
use sieva_core::{Error, Result};

/// The most rounds that [MS-OFFCRYPTO] 2.3.4.10 allows. Office uses a hundredth of that.
const MAX_ROUNDS: u32 = 10_000_000;

/// The hash of `parts`, one after the other.
pub(crate) fn hash<D: Digest>(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().fold(D::new(), D::chain_update).finalize().to_vec()
}

/// Hashes a password with its salt, and then again and again with a counter.
pub(crate) fn stretch<D: Digest>(salt: &[u8], password: &str, rounds: u32) -> Vec<u8> {
    let first = D::new().chain_update(salt).chain_update(crate::utf16(password)).finalize();
    (0..rounds)
        .fold(first, |last, round| D::new().chain_update(round.to_le_bytes()).chain_update(last).finalize())
        .to_vec()
}

/// A count of rounds that a document declares, unless it could only be meant to waste time.
pub(crate) fn checked_rounds(rounds: u32) -> Result<u32> {
    if rounds > MAX_ROUNDS {
        return Err(Error::damaged(format!("the key takes {rounds} rounds to derive, and {MAX_ROUNDS} are allowed")));
    }
    Ok(rounds)
}

/// A hash function that a document names.
#[derive(Clone, Copy)]
pub(crate) struct Algorithm {
    pub(crate) hash: fn(&[&[u8]]) -> Vec<u8>,
    pub(crate) stretch: fn(&[u8], &str, u32) -> Vec<u8>,
}

impl Algorithm {
    pub(crate) fn named(name: &str) -> Result<Self> {
        fn of<D: Digest>() -> Algorithm {
            Algorithm { hash: hash::<D>, stretch: stretch::<D> }
        }
        Ok(match name.replace('-', "").to_ascii_uppercase().as_str() {
            "MD5" => of::<md5::Md5>(),
            "SHA1" => of::<sha1::Sha1>(),
            "SHA256" => of::<sha2::Sha256>(),
            "SHA384" => of::<sha2::Sha384>(),
            "SHA512" => of::<sha2::Sha512>(),
            _ => return Err(crate::unknown_method(name)),
        })
    }
}
