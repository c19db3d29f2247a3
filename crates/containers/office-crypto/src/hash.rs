//! The hash functions that keys are derived with.

use sha1::Digest;

/// The hash of `parts`, one after the other.
pub(crate) fn hash<D: Digest>(parts: &[&[u8]]) -> Vec<u8> {
    parts.iter().fold(D::new(), D::chain_update).finalize().to_vec()
}
