//! How a command ends.

use std::io::{self, Write};
use std::process::ExitCode;

use sieva::render::Printable;

/// The end of a command: its exit code, or why it could not go on.
pub type Outcome = Result<ExitCode, Failure>;

/// Why a command could not go on.
#[derive(Debug)]
pub enum Failure {
    /// The arguments, or a file that they name, are wrong. Exit code 2.
    Usage(String),
    /// Anything else. Exit code 1.
    Other(String),
    /// Whoever read the output has all they want.
    ClosedPipe,
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::ClosedPipe } else { Self::Other(error.to_string()) }
    }
}

impl From<sieva::Error> for Failure {
    fn from(error: sieva::Error) -> Self {
        Self::Other(error.to_string())
    }
}

pub fn exit_code(outcome: Outcome) -> ExitCode {
    let (code, message) = match outcome {
        Ok(code) => return code,
        Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Usage(message)) => (2, message),
        Err(Failure::Other(message)) => (1, message),
    };
    _ = sieva::render::write_printable(&format!("sieva: {}\n", message.trim_end()), &mut io::stderr());
    code.into()
}

/// Exit code 0 if `success`, otherwise 1.
pub fn success_if(success: bool) -> Outcome {
    Ok(if success { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints a line on standard error. Unlike `eprintln!`, it does not mind if no one is listening.
pub fn tell(message: impl std::fmt::Display) {
    _ = io::stderr().write_all(format!("sieva: {}\n", Printable(message)).as_bytes());
}
