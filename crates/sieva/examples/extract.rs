//! Prints the title, the status and the text of each file named.
//!
//! `cargo run -p sieva --example extract -- samples/report.docx`

use sieva::keys;

fn main() -> sieva::Result<()> {
    sieva::worker_main(sieva::Registry::builtin());

    for path in std::env::args().skip(1) {
        for record in sieva::extract(&path)?.walk() {
            let title = record.properties.get(&keys::TITLE).map(ToString::to_string).unwrap_or_default();
            println!("{path} {:?}: {title:?}, {}", record.inner, record.status);
            sieva::render::write_printable(&record.text, &mut std::io::stdout())?;
        }
    }
    Ok(())
}
