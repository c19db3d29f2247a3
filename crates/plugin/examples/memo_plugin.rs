//! A plug-in in Rust. A memo is `MEMO`, a title on the same line, and then one paragraph on each line. A line that
//! starts with `>` is an attached text.
//!
//! `cargo build -p sieva-plugin --example memo_plugin`

use std::io::{BufRead, BufReader};

use sieva_core::{Error, Filter, Format, Input, Label, Result, Role, Sink, keys};

struct Memo;

impl Filter for Memo {
    fn name(&self) -> &str {
        "memo"
    }

    /// The configuration file says which documents a plug-in gets.
    fn formats(&self) -> &[Format] {
        &[]
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        let mut lines = BufReader::new(input.source.reader()).lines();
        let first = lines.next().transpose()?.unwrap_or_default();
        sink.property(keys::TITLE, first.strip_prefix("MEMO ").ok_or_else(|| Error::damaged("the memo has no title"))?);
        for line in lines {
            let line = line?;
            match line.strip_prefix('>') {
                Some(attached) => sink.embed(Label::named("attachment"), attached.as_bytes().into())?,
                None => sink.paragraph_as(Role::Body, &line)?,
            }
        }
        Ok(())
    }
}

sieva_plugin::export!(Memo);
