//! Pulls chunks as a host of `IFilter` does, through a small buffer.
//!
//! `cargo run -p sieva --example session -- samples/report.docx`

use sieva::session::{ChunkKind, FilterError, PullFilter};
use sieva::{Engine, InitFlags, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    sieva::worker_main(sieva::Registry::builtin());

    let path = std::env::args().nth(1).ok_or("name a file")?;
    let mut session = Engine::new(Options::default())?.load(path);
    session.init(InitFlags::APPLY_INDEX_ATTRIBUTES | InitFlags::CANON_SPACES, &[])?;
    let mut buffer = [0; 64];
    loop {
        match session.get_chunk() {
            Ok(chunk) if chunk.kind == ChunkKind::Value => println!("{} = {:?}", chunk.attribute, session.get_value()?),
            Ok(chunk) => {
                while let Ok(piece) = session.get_text(&mut buffer) {
                    println!("{:?} {:?}: {:?}", chunk.locale, chunk.role, String::from_utf16(&buffer[..piece.length])?);
                }
            }
            Err(FilterError::EndOfChunks) => return Ok(()),
            Err(skipped) => eprintln!("{skipped}"),
        }
    }
}
