//! Names under which embedded documents can be saved.

use std::collections::HashMap;
use std::hash::BuildHasher;

/// File systems allow 255 bytes, and a number may have to be added.
const LONGEST_STEM: usize = 200;
const LONGEST_EXTENSION: usize = 16;

/// Turns the names that a document chose into file names that are safe on any system and differ from each other.
#[derive(Default)]
pub struct SafeNames {
    /// How often each name has been given, by its hash: an archive may have millions.
    given: HashMap<u64, u32>,
}

impl SafeNames {
    /// `name` without its folders and anything unsafe, with a number if it has been given before.
    pub fn next_for(&mut self, name: &str) -> String {
        let (stem, extension) = safe_name(name);
        let mut candidate = format!("{stem}{extension}");
        let mut number = self.count(&candidate);
        while number > 1 {
            candidate = format!("{stem}-{number}{extension}");
            number = if self.count(&candidate) == 1 { 1 } else { self.count(&format!("{stem}{extension}")) };
        }
        candidate
    }

    fn count(&mut self, name: &str) -> u32 {
        let count = self.given.entry(self.given.hasher().hash_one(name.to_lowercase())).or_default();
        *count += 1;
        *count
    }
}

/// A stem and an extension, with its dot, that no system takes for a path, a device, an option or a hidden file.
fn safe_name(name: &str) -> (String, String) {
    let is_unsafe = |c: char| {
        c.is_control() || "<>:\"|?*".contains(c) || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
    };
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_unsafe, "_");
    let name = name.trim_start_matches(['.', ' ', '-']).trim_end_matches(['.', ' ']);
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= LONGEST_EXTENSION).unwrap_or(name.len());
    let (stem, extension) = name.split_at(dot);
    let stem = &stem[..stem.floor_char_boundary(LONGEST_STEM)];
    let device = stem.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let is_device =
        matches!(device.trim_end_matches(|c: char| c.is_ascii_digit()), "CON" | "PRN" | "AUX" | "NUL" | "COM" | "LPT");
    let stem = if stem.is_empty() {
        "embedded".into()
    } else if is_device {
        format!("_{stem}")
    } else {
        stem.into()
    };
    (stem, extension.into())
}
