//! What a caller asks of a filter: the arguments of `IFilter::Init`, and sieva's own choices.

use serde::{Deserialize, Serialize};

use crate::{PropertyKey, keys};

bitflags::bitflags! {
    /// `IFILTER_INIT`, with the same names and values.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
    pub struct InitFlags: u32 {
        /// Paragraphs end with U+2029. In plain text, a blank line ends a paragraph.
        const CANON_PARAGRAPHS = 0x1;
        /// Lines within a paragraph end with U+2028.
        const HARD_LINE_BREAKS = 0x2;
        /// Optional hyphens are removed, and non-breaking ones become `-`.
        const CANON_HYPHENS = 0x4;
        /// Special spaces become U+0020.
        const CANON_SPACES = 0x8;
        /// Also give the document's own properties.
        const APPLY_INDEX_ATTRIBUTES = 0x10;
        /// Also give the file's name, size and dates.
        const APPLY_OTHER_ATTRIBUTES = 0x20;
        /// The caller promises to initialise only once.
        const INDEXING_ONLY = 0x40;
        /// Report each linked object as unavailable. None is ever fetched.
        const SEARCH_LINKS = 0x80;
        /// Also give the targets of hyperlinks.
        const APPLY_CRAWL_ATTRIBUTES = 0x100;
        /// The caller accepts values that the filter owns. Ours never are, so this changes nothing.
        const FILTER_OWNED_VALUE_OK = 0x200;
        /// Start a chunk at every paragraph and table row.
        const FILTER_AGGRESSIVE_BREAK = 0x400;
        /// Leave out embedded documents.
        const DISABLE_EMBEDDED = 0x800;
        /// Give formatting. Chunks always carry their role, so this changes nothing.
        const EMIT_FORMATTING = 0x1000;
    }
}

impl InitFlags {
    /// Parses names or numbers, separated by commas, bars or spaces, in any letter case.
    pub fn parse(text: &str) -> Result<Self, String> {
        let flag = |word: &str| {
            let name = word.to_ascii_uppercase().replace('-', "_");
            let number = name.strip_prefix("0X").map_or_else(|| name.parse(), |digits| u32::from_str_radix(digits, 16));
            let named = || Self::from_name(name.strip_prefix("IFILTER_INIT_").unwrap_or(&name));
            number.ok().and_then(Self::from_bits).or_else(named).ok_or_else(|| {
                let names: Vec<_> = Self::all().iter_names().map(|(name, _)| name).collect();
                format!("'{word}' is no flag; the flags are {}", names.join(", "))
            })
        };
        text.split([',', '|', ' '])
            .filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("none"))
            .map(flag)
            .collect()
    }
}

/// What to extract. The default is the text alone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// The init flags.
    pub flags: InitFlags,
    /// If not empty, only these are given, whatever the `APPLY` flags say. Text is [`keys::CONTENTS`].
    pub attributes: Vec<PropertyKey>,
    /// Leave out the text, and so the embedded documents.
    pub properties_only: bool,
    /// Leave out hidden text.
    pub exclude_hidden: bool,
    /// Bring in tracked deletions.
    pub include_deleted: bool,
    /// Bring in [stored](crate::Visibility::Stored) text.
    pub include_stored: bool,
    /// Among that, give what is more likely chance than text, such as two ideographs in binary data. A scan must see it.
    pub include_doubtful: bool,
    /// Give the bytes of the documents embedded directly in the file, in place of their text.
    pub unpack: bool,
    /// Give [`keys::SHA256`] of each document of up to this many bytes.
    pub hash_up_to: Option<u64>,
    /// The form that the text comes in.
    pub view: View,
    /// With [`View::Blocks`], give the bytes of pictures.
    pub pictures: bool,
    /// Keep only the article of a web page.
    pub main_content: bool,
    /// Which pictures count as text.
    pub ocr: Ocr,
    /// How messages name options.
    pub spelling: Spelling,
}

/// The form that text comes in. Properties are chunks in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// As [chunks](crate::Chunk), which is the quickest.
    #[default]
    Chunks,
    /// As [steps](crate::Step) through blocks.
    Blocks,
    /// As both, from one read.
    Both,
}

/// Which pictures count as text. One that counts and is not read gives the warning `needs_ocr`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ocr {
    /// As `Auto`, but none is ever read.
    Never,
    /// A scanned page, a picture that fills a third of a page or slide or most of a body, and one that is a document.
    #[default]
    Auto,
    /// Every picture that is larger than an icon.
    All,
}

/// How the interface that was called writes the names of options. Messages are made with the first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    /// `` `max_depth` ``
    #[default]
    Field,
    /// `--max-depth`
    Flag,
    /// `` `MaxDepth` ``
    Pascal,
}

impl Spelling {
    /// The options that messages name.
    const NAMED: [&str; 9] = [
        "password",
        "memory_limit",
        "scratch_limit",
        "output_limit",
        "max_depth",
        "timeout",
        "ocr_memory_limit",
        "ocr_pixel_limit",
        "ocr_timeout",
    ];

    /// `message` with the options that it names written this way.
    pub fn apply(self, mut message: String) -> String {
        if self == Self::Field || !message.contains('`') {
            return message;
        }
        for name in Self::NAMED {
            let capitalised = |word: &str| word[..1].to_uppercase() + &word[1..];
            let spelled = match self {
                Self::Flag => format!("--{}", name.replace('_', "-")),
                _ => format!("`{}`", name.split('_').map(capitalised).collect::<String>()),
            };
            message = message.replace(&format!("`{name}`"), &spelled);
        }
        message
    }
}

impl Request {
    /// The text and all properties.
    pub fn everything() -> Self {
        Self { flags: InitFlags::APPLY_INDEX_ATTRIBUTES | InitFlags::APPLY_OTHER_ATTRIBUTES, ..Self::default() }
    }

    /// All properties and no text.
    pub fn properties() -> Self {
        Self { properties_only: true, ..Self::everything() }
    }

    /// Whether text is asked for.
    pub fn wants_text(&self) -> bool {
        !self.properties_only && (self.attributes.is_empty() || self.attributes.contains(&keys::CONTENTS))
    }

    /// Whether the body must be read: for its text, or to see what it holds.
    pub fn reads_body(&self) -> bool {
        self.wants_text() || self.attributes.contains(&keys::HOLDS)
    }

    /// Whether any of the document's own properties may be asked for.
    pub fn wants_properties(&self) -> bool {
        match self.attributes.as_slice() {
            [] => self.flags.contains(InitFlags::APPLY_INDEX_ATTRIBUTES),
            listed => listed.iter().any(|key| *key != keys::CONTENTS),
        }
    }

    /// Whether this attribute is asked for.
    pub fn wants(&self, key: &PropertyKey) -> bool {
        if *key == keys::CONTENTS {
            self.wants_text()
        } else if !self.attributes.is_empty() {
            self.attributes.contains(key)
        } else if *key == keys::LINKS {
            self.flags.contains(InitFlags::APPLY_CRAWL_ATTRIBUTES)
        } else if key.set == keys::STORAGE_SET || *key == keys::FILE_NAME {
            self.flags.contains(InitFlags::APPLY_OTHER_ATTRIBUTES)
        } else {
            self.flags.contains(InitFlags::APPLY_INDEX_ATTRIBUTES)
        }
    }
}
