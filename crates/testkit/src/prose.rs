//! Endless varied text, and the arguments of the programs that write large documents with it.

const WORDS: &str = "the of and to in for with from by at a is was will has report budget quarter harbour invoice \
    delivery northern schedule revised supplier contract estimate warehouse customer balance approved pending review \
    meeting forecast timber copper freight insurance committee engineer survey bridge orchard vessel ledger payment \
    overdue annual regional training safety inspection catalogue shipment warranty proposal maintenance Lisbon Oslo \
    Nairobi Quito Perth café Zürich";

/// A source of words and numbers that is the same on every run.
pub struct Prose {
    state: u64,
    words: Vec<&'static str>,
}

impl Default for Prose {
    fn default() -> Self {
        Self { state: 0x9E37_79B9_7F4A_7C15, words: WORDS.split(' ').collect() }
    }
}

impl Prose {
    /// A number from 0 up to `limit`.
    pub fn below(&mut self, limit: u32) -> u32 {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.state >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// Between `count` and twice as many words.
    pub fn words(&mut self, count: u32) -> String {
        let (count, known) = (count + self.below(count + 1), self.words.len() as u32);
        let picks: Vec<_> = (0..count).map(|_| self.below(known)).collect();
        picks.into_iter().map(|pick| self.words[pick as usize]).collect::<Vec<_>>().join(" ")
    }
}

/// The `main` of a program that takes `FORMAT SIZE PATH`. `build` gets the format, which is one of `formats`, and the
/// size, which counts `unit`s.
pub fn write_large(formats: &[&str], unit: &str, build: impl FnOnce(&str, u32) -> Vec<u8>) -> Result<(), String> {
    let usage = || format!("usage: {} SIZE PATH, where SIZE counts {unit}", formats.join("|"));
    let [format, size, path] =
        <[String; 3]>::try_from(Vec::from_iter(std::env::args().skip(1))).map_err(|_| usage())?;
    let size = size.parse().ok().filter(|_| formats.contains(&format.as_str())).ok_or_else(usage)?;
    std::fs::write(&path, build(&format, size)).map_err(|error| format!("{path}: {error}"))
}
