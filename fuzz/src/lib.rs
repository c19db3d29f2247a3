//! What the fuzz targets share. `scripts/fuzz` builds and runs them.
//!
//! Each program in `targets/` is a table of [`Target`]s, and `SIEVA_FUZZ_TARGET` picks one. A finding is a panic, even
//! one that the sink would catch, an overflow of a number or of the stack, a hang, or holding more memory than a worker
//! has. An input is always a plain file, so the `sieva` command can read one that was found.

mod memory;
pub mod mutate;
pub mod reading;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

/// Larger seeds are slow to run, and most changes to them fall on pictures and fonts.
const SMALL: usize = 64 << 10;
/// A target with fewer small seeds than this takes larger ones too.
const FEWEST_SEEDS: usize = 12;

static CHOSEN: OnceLock<&Target> = OnceLock::new();

/// One parser, and how to feed it.
pub struct Target {
    /// Its name for `scripts/fuzz`.
    pub name: &'static str,
    /// Runs the parser.
    pub run: fn(&[u8]),
    /// The inputs that a sample document gives, from its name and its content.
    pub seeds: fn(&str, &[u8]) -> Vec<Vec<u8>>,
    /// Changes an input.
    pub mutate: mutate::Mutator,
}

/// Makes a program of a table of targets.
#[macro_export]
macro_rules! program {
    ($targets:expr) => {
        libfuzzer_sys::fuzz_target!(init: $crate::choose($targets), |input: &[u8]| $crate::run(input));
        libfuzzer_sys::fuzz_mutator!(|buffer: &mut [u8], size: usize, most: usize, seed: u32| {
            $crate::mutate_in(buffer, size, most, seed)
        });
    };
}

/// Picks the target that the environment names, and seeds its corpus.
pub fn choose(targets: &'static [Target]) {
    let name = env::var("SIEVA_FUZZ_TARGET").expect("SIEVA_FUZZ_TARGET names a target");
    let target = CHOSEN.get_or_init(|| targets.iter().find(|target| target.name == name).expect("a known target"));
    let folder = |variable| env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    if let (Some(samples), Some(corpus)) = (folder("SIEVA_FUZZ_SAMPLES"), folder("SIEVA_FUZZ_CORPUS")) {
        seed(target, &samples, &corpus);
    }
}

fn chosen() -> &'static Target {
    CHOSEN.get().expect("a chosen target")
}

fn seed(target: &Target, samples: &Path, corpus: &Path) {
    let mut seeds = Vec::new();
    for entry in walkdir::WalkDir::new(samples).sort_by_file_name() {
        let entry = entry.expect("a readable folder of samples");
        if entry.file_type().is_file() && entry.metadata().is_ok_and(|file| file.len() <= 8 * SMALL as u64) {
            let content = fs::read(entry.path()).expect("a readable sample");
            seeds.extend((target.seeds)(&entry.file_name().to_string_lossy(), &content));
        }
    }
    seeds.sort_by_key(Vec::len);
    seeds.dedup();
    for (number, seed) in
        seeds.iter().enumerate().filter(|(number, seed)| *number < FEWEST_SEEDS || seed.len() <= SMALL)
    {
        fs::write(corpus.join(format!("seed-{number}")), seed).expect("a writable corpus");
    }
}

/// Runs the chosen target on one input.
pub fn run(input: &[u8]) {
    memory::limited(|| (chosen().run)(input));
}

/// Changes the first `size` bytes of `buffer` into at most `most`, and says how many.
pub fn mutate_in(buffer: &mut [u8], size: usize, most: usize, seed: u32) -> usize {
    let mut input = buffer[..size].to_vec();
    (chosen().mutate)(&mut input, &mut fastrand::Rng::with_seed(seed.into()));
    input.truncate(most);
    buffer[..input.len()].copy_from_slice(&input);
    input.len()
}

/// The seeds of a target that takes whole files: `content`, if it `fits`.
pub fn whole(content: &[u8], fits: bool) -> Vec<Vec<u8>> {
    Vec::from_iter(fits.then(|| content.to_vec()))
}
