//! The `sieva` command. Each subcommand is one module in `commands`, and a thin consumer of the `sieva` library.

mod commands;
mod detect;
mod failure;
mod inputs;
mod options;
mod report;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{check, chunks, extract, filters, grep, index, mcp, passages, props, scan, search, serve, unpack};
use failure::Outcome;

/// Keeps a worker's memory cap where the system does not. On macOS the library installs it.
#[cfg(not(target_os = "macos"))]
#[global_allocator]
static ALLOCATOR: sieva::CappedAllocator<std::alloc::System> = sieva::CappedAllocator(std::alloc::System);

/// Gets the text and the properties out of any document, safely.
///
/// Documents are read in a confined worker process. On Linux it can open no files, reach no network and start no
/// programs.
#[derive(Parser)]
#[command(name = "sieva", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "Examples:
  sieva text report.docx              the text
  sieva text --markdown slides.pptx   with headings, lists, tables and links
  sieva extract folder > all.jsonl    a line of JSON for each document
  sieva props budget.xlsx             the properties";

// Only the options of the command that was named are built.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Print the text of documents
    Text(extract::Text),
    /// Print a line of JSON for each document: text, properties, status and warnings
    Extract(extract::Extract),
    /// Print a line of JSON for each passage: Markdown of bounded size, with its headings and places
    Passages(passages::Passages),
    /// Print the lines that match a pattern, inside documents, attachments and archives
    Grep(grep::Grep),
    /// Save the documents embedded in files
    Unpack(unpack::Unpack),
    /// Print the stream of chunks, like filtdump
    Chunks(chunks::Chunks),
    /// Print or edit the properties of documents
    Props(props::Props),
    /// List the filters, or show how one is chosen for a file
    Filters(filters::Filters),
    /// Test that filters keep the IFilter contract on these files, like ifilttst
    Check(check::Check),
    /// Look for phrases, patterns and properties, also in hidden text and attachments
    Scan(scan::Scan),
    /// Build or update a search index
    Index(index::Index),
    /// Search an index
    Search(search::Search),
    /// Install the models that read scans and pictures, or say which engine does
    Ocr(commands::ocr::Ocr),
    /// Serve web pages, a JSON API and the Tika protocol
    Serve(serve::Serve),
    /// Serve a folder to a language model's client, by the Model Context Protocol
    Mcp(mcp::Mcp),
    /// Make sieva the filter that Windows Search and SQL Server use for some types
    #[cfg(windows)]
    Register(commands::register::Register),
    /// Give types back to the filters that they had
    #[cfg(windows)]
    Unregister(commands::register::Unregister),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write the pages for `man` into a folder
    Manual {
        /// The folder
        folder: std::path::PathBuf,
    },
}

/// The commands that are often run for one small file, for which starting the worker is most of the time.
const QUICK: &[&str] = &["text", "extract", "props", "passages", "grep", "scan"];

fn main() -> ExitCode {
    sieva::fork_first_worker(QUICK);
    sieva::worker_main(sieva::Registry::builtin());
    sieva::batch::raise_open_file_limit();
    // The shells of Windows leave wildcards to the program.
    failure::exit_code(run(Cli::parse_from(wild::args_os()).command))
}

fn run(command: Command) -> Outcome {
    match command {
        Command::Text(command) => command.run(),
        Command::Extract(command) => command.run(),
        Command::Passages(command) => command.run(),
        Command::Grep(command) => command.run(),
        Command::Mcp(command) => command.run(),
        Command::Unpack(command) => command.run(),
        Command::Chunks(command) => command.run(),
        Command::Props(command) => command.run(),
        Command::Filters(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Scan(command) => command.run(),
        Command::Index(command) => command.run(),
        Command::Search(command) => command.run(),
        Command::Ocr(command) => command.run(),
        Command::Serve(command) => command.run(),
        #[cfg(windows)]
        Command::Register(command) => command.run(),
        #[cfg(windows)]
        Command::Unregister(command) => command.run(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "sieva", &mut script);
            std::io::Write::write_all(&mut std::io::stdout(), &script)?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Manual { folder } => {
            std::fs::create_dir_all(&folder)?;
            clap_mangen::generate_to(Cli::command(), &folder)?;
            Ok(ExitCode::SUCCESS)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn building_a_command_keeps_its_summary() {
        for command in Cli::command().get_subcommands() {
            let mut built = command.clone();
            built.build();
            assert_eq!(built.get_about(), command.get_about());
        }
    }
}
