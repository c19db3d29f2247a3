//! How a member of any archive is given: its name as the archive's text, and its bytes as an embedded document.

use std::io::{self, Read};

use sieva_core::{Context, DateTime, Error, Label, Result, Role, Sink, Source, keys};

pub struct Member(pub Label);

impl Member {
    pub fn new(name: impl Into<String>, modified: Option<DateTime>) -> Self {
        let label = Label::named(name);
        Self(match modified {
            Some(modified) => label.with_property(keys::FILE_MODIFIED, modified),
            None => label,
        })
    }

    /// Gives only the name, as for a folder or a link.
    pub fn list(&self, sink: &mut Sink<'_>) -> Result<()> {
        sink.paragraph_as(Role::Body, &self.0.name)
    }

    /// Gives a member that has to be decoded. `open` runs only if its bytes are wanted.
    pub fn stream<R: Read>(self, sink: &mut Sink<'_>, open: impl FnOnce() -> Result<R>) -> Result<()> {
        self.list(sink)?;
        sink.embed_stream(self.0, open)
    }

    /// Gives a member whose bytes are at hand, with the error that ended them early if one did.
    pub fn stored(self, sink: &mut Sink<'_>, content: Source<'_>, failure: Option<Error>) -> Result<()> {
        self.list(sink)?;
        sink.embed_with(self.0, |sink, label| match failure {
            None => sink.embedded_content(content, label),
            Some(error) if error.is_fatal() || content.is_empty() => Err(error),
            Some(error) => match sink.embedded_content(content, label) {
                Err(worse) if worse.is_fatal() => Err(worse),
                _ => Err(error),
            },
        })
    }

    /// Gives a member that cannot be read.
    pub fn failed(self, sink: &mut Sink<'_>, error: Error) -> Result<()> {
        self.stored(sink, Source::from(&[][..]), Some(error))
    }
}

pub fn cut_short() -> Error {
    Error::damaged("the archive is cut short")
}

/// Exactly as many bytes as the limit says, or else an error.
pub struct Exact<R>(pub io::Take<R>);

impl<R: Read> Read for Exact<R> {
    fn read(&mut self, output: &mut [u8]) -> io::Result<usize> {
        match self.0.read(output)? {
            0 if self.0.limit() > 0 && !output.is_empty() => Err(cut_short().into()),
            count => Ok(count),
        }
    }
}

/// Reads to the end, for the checks that doing so makes.
pub fn drain(mut reader: impl Read) -> Result<()> {
    io::copy(&mut reader, &mut io::sink())?;
    Ok(())
}

/// A date and time as MS-DOS packs them, the date in the upper half.
pub fn dos_time(stamp: u32) -> Option<DateTime> {
    let field = |shift: u32, bits: u32| (stamp >> shift & ((1 << bits) - 1)) as i32;
    DateTime::from_civil(
        [1980 + field(25, 7), field(21, 4), field(16, 5), field(11, 5), field(5, 6), field(0, 5) * 2],
        0,
    )
}

/// Seconds since 1970, where 0 stands for no date.
pub fn unix_time(seconds: u64) -> Option<DateTime> {
    DateTime::from_unix(i64::try_from(seconds).ok().filter(|&seconds| seconds > 0)?)
}

/// The error for a library that has refused to use `bytes` of memory.
pub fn needs_memory(context: &Context<'_>, bytes: u64) -> Error {
    context.require_memory(bytes).err().unwrap_or_else(|| sieva_core::Limit::Memory(context.limits().memory).into())
}
