//! A filter for a format of your own, run in a confined worker like any other and tested against the contract.
//!
//! `cargo run -p sieva --example own_filter`

use std::io::{BufRead, BufReader};

use sieva::filter::{Filter, Format, Input, Signature, Sink};
use sieva::{Document, Engine, InitFlags, Options, Registry, Result, keys};

/// `MEMO`, then a title on the same line, then one paragraph on each line.
struct Memo;

impl Filter for Memo {
    fn name(&self) -> &str {
        "memo"
    }

    fn formats(&self) -> &[Format] {
        const { &[Format::new("application/x-memo", &["memo"]).signatures(&[Signature::Magic(0, b"MEMO ")])] }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut lines = BufReader::new(input.source.skip(5).reader()).lines();
        sink.optional_property(keys::TITLE, lines.next().transpose()?);
        for line in lines {
            sink.text(&line?)?;
            sink.paragraph();
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    sieva::worker_main(Registry::builtin().register(Memo));

    let engine = Engine::new(Options::default())?;
    let memo = Document::from_bytes("MEMO Lunch\nSoup is at noon.\nBring a spoon.");
    let record = engine.extract(memo.clone())?;
    println!("{}: {:?}\n{}", record.filter, record.properties.get(&keys::TITLE), record.text);

    let findings = sieva::session::check(&mut engine.load(memo), InitFlags::APPLY_INDEX_ATTRIBUTES, &[]);
    println!("{} rules broken", findings.len());
    Ok(())
}
