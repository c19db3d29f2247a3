//! 7z archives. The members of a block share one compressed stream, so damage costs the rest of that block.

use std::io::{BufReader, Read};

use sevenz_rust2::{Archive, ArchiveEntry, BlockDecoder, Password};
use sieva_core::{Context, DateTime, Error, ErrorKind, Filter, Format, Input, Result, Signature, Sink};

use crate::member::{Member, drain};

/// Reads 7z archives.
pub struct SevenZipFilter;

impl Filter for SevenZipFilter {
    fn name(&self) -> &str {
        "7z"
    }

    fn formats(&self) -> &[Format] {
        const { &[crate::format("application/x-7z-compressed", &["7z"], &[Signature::Magic(0, b"7z\xBC\xAF\x27\x1C")])] }
    }

    fn extract(&self, input: &Input<'_>, sink: &mut Sink<'_>) -> Result<()> {
        if !sink.wants_text() {
            return Ok(());
        }
        let archive = open(input)?;
        let mut blocks = vec![Vec::new(); archive.blocks.len()];
        for (index, (entry, block)) in archive.files.iter().zip(&archive.stream_map.file_block_index).enumerate() {
            match block.filter(|_| entry.has_stream).and_then(|block| blocks.get_mut(block)) {
                Some(files) => files.push(index),
                None => member(entry).list(sink)?,
            }
        }
        let mut reader = Blocks { archive: &archive, input, password: None };
        blocks.iter().enumerate().try_for_each(|(block, files)| reader.give(block, files, sink))
    }
}

fn open(input: &Input<'_>) -> Result<Archive> {
    let context = input.context;
    let read = |password: &Password| {
        let mut reader = BufReader::new(input.source.reader());
        Archive::read_with_memory_limit(&mut reader, password, memory_in_kb(context))
            .map_err(|error| convert(error, context))
    };
    match read(&Password::empty()) {
        Err(error) if error.kind() == ErrorKind::Encrypted => {
            with_a_password(context, read).map(|(archive, _)| archive)
        }
        result => result,
    }
}

/// The format has no check for passwords: a wrong one only makes the data corrupt.
fn with_a_password<T>(context: &Context<'_>, attempt: impl Fn(&Password) -> Result<T>) -> Result<(T, Password)> {
    for password in context.passwords().iter().map(|password| Password::new(password)) {
        match attempt(&password) {
            Ok(value) => return Ok((value, password)),
            Err(error) if error.is_fatal() || error.kind() == ErrorKind::Unsupported => return Err(error),
            Err(_) => context.tick(),
        }
    }
    Err(context.password_error())
}

fn memory_in_kb(context: &Context<'_>) -> usize {
    (context.limits().memory / 2 / 1024) as usize
}

fn member(entry: &ArchiveEntry) -> Member {
    let modified = DateTime::from_filetime(entry.last_modified_date.into()).filter(|_| entry.has_last_modified_date);
    Member::new(entry.name.replace('\\', "/"), modified)
}

struct Blocks<'a> {
    archive: &'a Archive,
    input: &'a Input<'a>,
    /// The password that opened an earlier block.
    password: Option<Password>,
}

impl Blocks<'_> {
    fn give(&mut self, block: usize, files: &[usize], sink: &mut Sink<'_>) -> Result<()> {
        let (archive, mut given) = (self.archive, 0);
        let outcome = match files.first() {
            Some(&first) if sink.wants_embedded() => self.unlock(block, first).and_then(|()| {
                self.decode(block, self.password.as_ref().unwrap_or(&Password::empty()), |entry, content| {
                    given += 1;
                    member(entry).stream(sink, || Ok(&mut *content))?;
                    // The member has its own status for any damage here.
                    drain(content).or_else(|error| if error.is_fatal() { Err(error) } else { Ok(()) })?;
                    Ok(true)
                })
            }),
            _ => Ok(()),
        };
        let error = match outcome {
            Err(error) if error.is_fatal() || given >= files.len() => return sink.attempt("a block", |_| Err(error)),
            Err(error) => error,
            Ok(()) => Error::damaged("the member has no data"),
        };
        files.iter().skip(given).try_for_each(|&file| member(&archive.files[file]).failed(sink, error.clone()))
    }

    /// Finds the password with which the block's first member has the right checksum.
    fn unlock(&mut self, block: usize, first_file: usize) -> Result<()> {
        if self.archive.is_file_encrypted(first_file)
            && (self.password.is_none() || self.input.context.passwords().len() > 1)
        {
            let check = |password: &Password| self.decode(block, password, |_, content| drain(content).map(|()| false));
            self.password = Some(with_a_password(self.input.context, check)?.1);
        }
        Ok(())
    }

    /// Visits the members of a block for as long as `each` says so.
    fn decode(
        &self,
        block: usize,
        password: &Password,
        mut each: impl FnMut(&ArchiveEntry, &mut dyn Read) -> Result<bool>,
    ) -> Result<()> {
        let (context, mut reader, mut failure) = (self.input.context, BufReader::new(self.input.source.reader()), None);
        let decoder =
            BlockDecoder::new_with_memory_limit(1, memory_in_kb(context), block, self.archive, password, &mut reader);
        let outcome = decoder.for_each_entries(&mut |entry: &ArchiveEntry, content: &mut dyn Read| {
            if !entry.has_stream {
                return Ok(true);
            }
            Ok(each(entry, &mut context.metered(content)).unwrap_or_else(|error| {
                failure = Some(error);
                false
            }))
        });
        failure.map_or_else(|| outcome.map(drop).map_err(|error| convert(error, context)), Err)
    }
}

fn convert(error: sevenz_rust2::Error, context: &Context<'_>) -> Error {
    use sevenz_rust2::Error as Cause;
    match error {
        Cause::Io(error, _) => error.into(),
        Cause::PasswordRequired => context.password_error(),
        Cause::MaxMemLimited { actaul_kb, .. } => {
            crate::member::needs_memory(context, (actaul_kb as u64).saturating_mul(1024))
        }
        Cause::UnsupportedCompressionMethod(method) => {
            Error::unsupported(format!("7z compression method {method} is not supported"))
        }
        Cause::Unsupported(feature) => Error::unsupported(feature),
        Cause::Other(cause) => Error::damaged(cause),
        _ => Error::damaged("the archive is corrupt"),
    }
}
