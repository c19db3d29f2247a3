//! An index holds the text of its documents, whoever may read those.

use std::io;
use std::path::Path;

#[cfg(unix)]
pub(super) fn restrict_to_owner(folder: &Path) -> io::Result<()> {
    std::fs::set_permissions(folder, std::os::unix::fs::PermissionsExt::from_mode(0o700))
}

/// The system and the administrators stay too, and what is made in the folder inherits the list.
#[cfg(windows)]
#[allow(unsafe_code)]
pub(super) fn restrict_to_owner(folder: &Path) -> io::Result<()> {
    use windows::Win32::Foundation::{HLOCAL, LocalFree};
    use windows::Win32::Security::Authorization::*;
    use windows::Win32::Security::{DACL_SECURITY_INFORMATION, PSECURITY_DESCRIPTOR, SetFileSecurityW};
    use windows::core::{HSTRING, w};

    let (folder, mut descriptor) = (HSTRING::from(&*folder.canonicalize()?), PSECURITY_DESCRIPTOR::default());
    let list = w!("D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)");
    // SAFETY: the strings are terminated, and the descriptor is freed once, after its use.
    unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(list, SDDL_REVISION_1, &mut descriptor, None)?;
        let result = SetFileSecurityW(&folder, DACL_SECURITY_INFORMATION, descriptor).ok();
        LocalFree(Some(HLOCAL(descriptor.0)));
        Ok(result?)
    }
}
