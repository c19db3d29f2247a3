//! AES with a key of any of its sizes.

use aes::cipher::{BlockCipherDecrypt, BlockModeDecrypt, InnerIvInit, KeyInit};
use aes::{Aes128, Aes192, Aes256, Block};
use sieva_core::{Error, Result};

pub(crate) enum Aes {
    Short(Box<Aes128>),
    Medium(Box<Aes192>),
    Long(Box<Aes256>),
}

macro_rules! with_cipher {
    ($aes:expr, $cipher:ident => $action:expr) => {
        match $aes {
            Aes::Short($cipher) => $action,
            Aes::Medium($cipher) => $action,
            Aes::Long($cipher) => $action,
        }
    };
}

impl Aes {
    pub(crate) fn new(key: &[u8]) -> Result<Self> {
        match key.len() {
            16 => Aes128::new_from_slice(key).map(Box::new).map(Self::Short),
            24 => Aes192::new_from_slice(key).map(Box::new).map(Self::Medium),
            _ => Aes256::new_from_slice(key).map(Box::new).map(Self::Long),
        }
        .map_err(|_| Error::damaged("the encryption key has an impossible size"))
    }

    /// Decrypts the whole blocks of `bytes`, each on its own.
    pub(crate) fn decrypt_ecb(&self, bytes: &mut [u8]) {
        with_cipher!(self, cipher => cipher.decrypt_blocks(Block::slice_as_chunks_mut(bytes).0));
    }

    /// Decrypts the whole blocks of `bytes` as a chain.
    pub(crate) fn decrypt_cbc(&self, initial: [u8; 16], bytes: &mut [u8]) {
        let (initial, blocks) = (Block::from(initial), Block::slice_as_chunks_mut(bytes).0);
        with_cipher!(self, cipher => cbc::Decryptor::inner_iv_init(&**cipher, &initial).decrypt_blocks(blocks));
    }
}
