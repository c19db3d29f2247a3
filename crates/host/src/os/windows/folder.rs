//! The one folder that a worker may write to. Some installed filters read only from a path, and others expect `TEMP`.

use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::PathBuf;

use windows::Win32::Security::SECURITY_ATTRIBUTES;
use windows::Win32::Storage::FileSystem::*;
use windows::core::HSTRING;

use super::token::Local;

pub(super) struct Folder {
    pub path: PathBuf,
    /// Removes the folder, if it is empty, even when the host is killed.
    _remover: File,
}

impl Folder {
    /// A new folder with this access list, open to low integrity.
    pub(super) fn create(access_list: &str) -> io::Result<Self> {
        let path = std::env::temp_dir().join(format!("sieva-{}", uuid::Uuid::new_v4().simple()));
        let descriptor = Local::descriptor(&format!("{access_list}S:(ML;OICI;NW;;;LW)"))?;
        let attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor.0,
            ..Default::default()
        };
        // SAFETY: the path is terminated, and the descriptor outlives the call.
        unsafe { CreateDirectoryW(&HSTRING::from(&*path), Some(&attributes)) }?;
        let flags = FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_DELETE_ON_CLOSE;
        Ok(Self { _remover: File::options().access_mode(DELETE.0).custom_flags(flags.0).open(&path)?, path })
    }
}

impl Drop for Folder {
    /// A worker that died has left its files.
    fn drop(&mut self) {
        _ = std::fs::remove_dir_all(&self.path);
    }
}
