//! Output that has to wait.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

/// Bytes that wait to be written: in memory up to a size, and beyond it in an unnamed file.
pub struct Spill {
    file: Option<File>,
    /// The bytes after those in the file.
    memory: Vec<u8>,
    most_in_memory: usize,
    in_file: u64,
}

impl Spill {
    /// An empty buffer.
    pub fn new(most_in_memory: usize) -> Self {
        Self { file: None, memory: Vec::new(), most_in_memory, in_file: 0 }
    }

    /// Whether nothing waits.
    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.memory.is_empty()
    }

    /// How many bytes wait.
    pub fn len(&self) -> u64 {
        self.in_file + self.memory.len() as u64
    }

    /// The bytes that wait, to be read once.
    pub fn into_reader(self) -> io::Result<impl Read> {
        let start: Box<dyn Read> = match self.file {
            Some(mut file) => file.rewind().map(|()| Box::new(file))?,
            None => Box::new(io::empty()),
        };
        Ok(start.chain(io::Cursor::new(self.memory)))
    }

    /// The memory it holds. An open file counts as a full buffer, since descriptors are scarce too.
    pub(super) fn weight(&self) -> usize {
        if self.file.is_some() { self.most_in_memory } else { self.memory.capacity() }
    }

    /// Writes all that waits to `out`, and forgets it.
    pub fn drain_into(&mut self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(mut file) = self.file.take() {
            self.in_file = 0;
            file.rewind()?;
            io::copy(&mut BufReader::with_capacity(256 << 10, file), out)?;
        }
        out.write_all(&std::mem::take(&mut self.memory))
    }
}

impl Write for Spill {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.memory.len() + bytes.len() > self.most_in_memory {
            let explain =
                |error: io::Error| io::Error::other(format!("cannot keep output in a temporary file: {error}"));
            let file = match &mut self.file {
                Some(file) => file,
                none => none.insert(tempfile::tempfile().map_err(explain)?),
            };
            file.write_all(&self.memory).map_err(explain)?;
            self.in_file += self.memory.len() as u64;
            self.memory.clear();
        }
        self.memory.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
