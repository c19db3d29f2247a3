//! Writers for the formats that are simple enough to build in a test.

use std::io::Write;

pub fn tar<N: AsRef<str>, C: AsRef<[u8]>>(members: impl IntoIterator<Item = (N, C)>) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, content) in members {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.as_ref().len() as u64);
        header.set_mtime(1_580_461_200);
        builder.append_data(&mut header, name.as_ref(), content.as_ref()).expect("writing to memory");
    }
    builder.into_inner().expect("writing to memory")
}

pub fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).and_then(|()| encoder.finish()).expect("writing to memory")
}
