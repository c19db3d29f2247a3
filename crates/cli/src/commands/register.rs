//! `sieva register` and `sieva unregister`.

use std::io::Write;
use std::path::PathBuf;

use clap::Args;
use sieva_com::registration;

use crate::failure::{Failure, Outcome, success_if};

#[derive(Args)]
#[command(after_help = "Needs an administrator. The filters that are replaced are saved, and `sieva unregister` \
restores them.")]
pub struct Register {
    /// Extensions to take over, such as .pdf [default: those that sieva reads and that have no filter]
    #[arg(value_name = "TYPE", value_parser = extension)]
    types: Vec<String>,

    /// Take over every type that sieva reads
    #[arg(long, conflicts_with = "types")]
    all: bool,

    /// The filter DLL [default: sieva_ifilter.dll beside this program]
    #[arg(long, value_name = "FILE")]
    dll: Option<PathBuf>,
}

#[derive(Args)]
pub struct Unregister {
    /// Extensions to give back [default: all]
    #[arg(value_name = "TYPE", value_parser = extension)]
    types: Vec<String>,
}

impl Register {
    pub fn run(self) -> Outcome {
        let beside = || std::env::current_exe().map(|program| program.with_file_name("sieva_ifilter.dll"));
        let library = self.dll.map_or_else(beside, Ok)?;
        if !library.is_file() {
            return Err(Failure::Usage(format!("{} does not exist; name the DLL with --dll", library.display())));
        }
        let types = match self.types {
            _ if self.all => registration::readable_types(),
            chosen if chosen.is_empty() => registration::vacant_types(),
            chosen => chosen,
        };
        registration::register(&library, &types)?;
        report("registered", &types)
    }
}

impl Unregister {
    pub fn run(self) -> Outcome {
        let registered = registration::registered_types();
        if let Some(stranger) = self.types.iter().find(|chosen| !registered.contains(chosen)) {
            return Err(Failure::Usage(format!("sieva is not registered for {stranger}")));
        }
        let types = if self.types.is_empty() { registered } else { self.types };
        registration::unregister(&types)?;
        report("unregistered", &types)
    }
}

fn report(verb: &str, types: &[String]) -> Outcome {
    writeln!(std::io::stdout(), "{verb}: {}", if types.is_empty() { "nothing".into() } else { types.join(" ") })?;
    success_if(true)
}

fn extension(text: &str) -> Result<String, String> {
    let name = text.strip_prefix('.').unwrap_or(text);
    if name.is_empty() || !name.chars().all(|character| character.is_alphanumeric() || "-_+".contains(character)) {
        return Err("expected an extension such as .pdf".into());
    }
    Ok(format!(".{}", name.to_lowercase()))
}
