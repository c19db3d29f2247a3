//! The one error type.

use std::borrow::Cow;
use std::{fmt, io};

use crate::{Status, WarningKind};

/// The result of anything that reads a document.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why reading stopped, with a message for the user. One pointer wide, so hot loops can return it.
#[derive(Clone)]
pub struct Error(Box<(ErrorKind, Cow<'static, str>)>);

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// The bytes break their format.
    Damaged,
    /// A valid document, or a part of one, that no filter reads.
    Unsupported,
    /// A password is missing or wrong.
    Encrypted,
    /// One of the [`Limits`](crate::Limits) was reached.
    Limit,
    /// The operating system would not give the bytes.
    Unreadable,
    /// Not this filter's format. Returned before any output, it makes the registry try its next candidate.
    WrongFormat,
    /// A decompressor needs this many bytes, more than the worker has. The host may try again with more.
    NeedsMemory(u64),
    /// The caller stopped listening.
    Stopped,
    /// The engine itself could not be set up: its worker, its confinement or its configuration.
    Setup,
}

impl Error {
    /// An error of any kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// See [`ErrorKind::Damaged`].
    pub fn damaged(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Damaged, message)
    }

    /// See [`ErrorKind::Unsupported`].
    pub fn unsupported(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// See [`ErrorKind::Encrypted`]. [`Context::password_error`](crate::Context::password_error) words the usual case.
    pub fn encrypted(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Encrypted, message)
    }

    /// See [`ErrorKind::WrongFormat`].
    pub fn wrong_format(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::WrongFormat, message)
    }

    /// See [`ErrorKind::Setup`].
    pub fn setup(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorKind::Setup, message)
    }

    /// The class of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// Whether the whole document must stop. Other errors cost only the part they arose in.
    pub fn is_fatal(&self) -> bool {
        use ErrorKind::*;
        matches!(self.kind(), Limit | Unreadable | NeedsMemory(_) | Stopped | Setup)
    }

    /// The same error, its message prefixed with where it arose.
    pub fn within(self, part: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{part}: {self}"))
    }

    /// The status of a document that ends with this error.
    pub fn status(&self) -> Status {
        match self.kind() {
            ErrorKind::Damaged | ErrorKind::WrongFormat => Status::Damaged,
            ErrorKind::Unsupported => Status::Unsupported,
            ErrorKind::Encrypted => Status::Encrypted,
            ErrorKind::Limit | ErrorKind::NeedsMemory(_) => Status::Limit,
            ErrorKind::Unreadable | ErrorKind::Stopped | ErrorKind::Setup => Status::Unreadable,
        }
    }

    /// The kind of warning that reports this error.
    pub fn warning_kind(&self) -> WarningKind {
        self.status().into()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

/// An [`Error`] that travelled through a reader comes back as itself. Decoders report bad data as I/O errors too, so
/// only an error with an operating system's code counts as unreadable.
impl From<io::Error> for Error {
    #[cold]
    fn from(error: io::Error) -> Self {
        match error.downcast::<Self>() {
            Ok(ours) => ours,
            Err(error) if error.raw_os_error().is_some() => Self::new(ErrorKind::Unreadable, error.to_string()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::damaged("the data is cut short"),
            Err(error) => Self::damaged(error.to_string()),
        }
    }
}

impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
