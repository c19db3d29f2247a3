//! Compound files, from a writer that is independent of the reader under test.

use std::io::{Cursor, Write};
use std::path::Path;

use sieva_core::Uuid;

/// A compound file of these streams. A `/` in a name puts the stream in a storage.
pub fn compound<N: AsRef<str>, C: AsRef<[u8]>>(streams: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    compound_with_classes(streams, &[])
}

/// Like [`compound`], with a class for some of the storages. The root is `/`.
pub fn compound_with_classes<N: AsRef<str>, C: AsRef<[u8]>>(
    streams: impl IntoIterator<Item = (N, C)>,
    classes: &[(&str, Uuid)],
) -> Vec<u8> {
    let build = || {
        let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()))?;
        for (name, content) in streams {
            let path = Path::new("/").join(name.as_ref());
            file.create_storage_all(path.parent().unwrap_or(&path))?;
            file.create_stream(&path)?.write_all(content.as_ref())?;
        }
        classes.iter().try_for_each(|&(storage, class)| file.set_storage_clsid(storage, class))?;
        file.flush().map(|()| file.into_inner().into_inner())
    };
    build().expect("valid names")
}
