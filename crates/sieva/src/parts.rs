//! Documents that lie in several files of one folder: split archives, and dBase tables with their memos. A worker can
//! open nothing, so they reach it joined, with their lengths in the label.

use std::fs::File;
use std::io;
use std::sync::Arc;

use sieva_core::{Error, Joined, Part};
use sieva_host::Data;

use crate::Document;

/// How the files of a set are named.
struct Set {
    /// The file through which the set is read.
    lead: String,
    /// The others have this, a number of `digits` digits, and then `suffix`.
    prefix: String,
    digits: usize,
    suffix: String,
    first_number: usize,
    is_lead_last: bool,
}

/// `text` in the letter case of `model`.
fn cased(text: &str, model: &str) -> String {
    if model.contains(char::is_uppercase) { text.to_uppercase() } else { text.into() }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

impl Set {
    /// The set of volumes that a file of this name would belong to.
    fn of(name: &str) -> Option<Self> {
        let (stem, extension) = name.rsplit_once('.')?;
        let inner = stem.rsplit_once('.').map_or("", |(_, inner)| inner);
        let (lower, lower_inner) = (extension.to_ascii_lowercase(), inner.to_ascii_lowercase());
        let numbered = |prefix: &str, digits: usize, suffix: String| Self {
            lead: format!("{prefix}{:0digits$}{suffix}", 1),
            prefix: prefix.into(),
            digits,
            suffix,
            first_number: 2,
            is_lead_last: false,
        };
        // `a.7z.001`, and `a.part1.rar`.
        if is_number(extension) && extension.len() >= 3 && matches!(&*lower_inner, "7z" | "zip") {
            return Some(numbered(&name[..=stem.len()], 3, String::new()));
        }
        if let Some(number) = lower_inner.strip_prefix("part").filter(|number| is_number(number) && lower == "rar") {
            return Some(numbered(&stem[..stem.len() - number.len()], number.len(), format!(".{extension}")));
        }
        // `a.z01` up to `a.zip`, and `a.rar` and then `a.r00`.
        let is_of =
            |lead: &str| lower == lead || (lower.len() >= 3 && lower.strip_prefix(&lead[..1]).is_some_and(is_number));
        let lead = ["zip", "rar"].into_iter().find(|lead| is_of(lead))?;
        Some(Self {
            lead: format!("{stem}.{}", if lower == lead { extension.into() } else { cased(lead, extension) }),
            prefix: name[..stem.len() + 2].into(),
            digits: 2,
            suffix: String::new(),
            first_number: usize::from(lead == "zip"),
            is_lead_last: lead == "zip",
        })
    }

    fn others(&self) -> impl Iterator<Item = String> {
        (self.first_number..).map(|number| format!("{}{number:02$}{}", self.prefix, self.suffix, self.digits))
    }
}

/// Whether a file says that it is one of several volumes: a name alone proves nothing.
fn leads_volumes(file: File, name: &str) -> Option<bool> {
    const ZIP_END_SEARCH: u64 = 66 << 10;
    let whole = sieva_core::Source::new(&file, file.metadata().ok()?.len());
    let head = whole.bytes(0, 8).ok()?;
    if name.rsplit_once('.')?.1.eq_ignore_ascii_case("zip") {
        let tail = whole.bytes(whole.len().saturating_sub(ZIP_END_SEARCH), ZIP_END_SEARCH as usize).ok()?;
        let disk = memchr::memmem::rfind(&tail, b"PK\x05\x06")? + 4;
        return Some(tail.get(disk..disk + 2)? != [0, 0]);
    }
    Some([&b"7z\xBC\xAF"[..], b"Rar!", b"PK"].iter().any(|mark| head.starts_with(mark)))
}

/// Adds to the document in the file `name` the files that go with it. See [`Document::with_parts`].
pub(crate) fn join(document: &mut Document, name: &str, open: &dyn Fn(&str) -> io::Result<File>) {
    let Ok(Data::File(own, length)) = &document.data else { return };
    let exists = |name: &String| !open(name).is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
    let (mut others, mut own_place) = (Vec::new(), 0);
    if let Some((stem, _)) = name.rsplit_once('.').filter(|(_, extension)| extension.eq_ignore_ascii_case("dbf")) {
        let memos = ["dbt", "fpt", "DBT", "FPT"].map(|extension| format!("{stem}.{extension}"));
        others.extend(memos.into_iter().find(exists));
    } else if let Some(set) = Set::of(name) {
        others.extend(set.others().take_while(exists));
        if others.is_empty() || open(&set.lead).ok().and_then(|lead| leads_volumes(lead, &set.lead)) != Some(true) {
            return;
        }
        if name != set.lead {
            if others.iter().any(|other| other == name) {
                document.data =
                    Err(Error::unsupported(format!("it is a volume of {}, and is read with that", set.lead)));
            }
            return;
        }
        own_place = if set.is_lead_last { others.len() } else { 0 };
    }
    if others.is_empty() {
        return;
    }

    let opened = others.iter().map(|other| {
        let file = open(other)?;
        file.metadata().map(|metadata| (Data::File(file.into(), metadata.len()), metadata.len()))
    });
    match opened.collect::<io::Result<Vec<_>>>() {
        Ok(mut files) => {
            files.insert(own_place, (Data::File(Arc::clone(own), *length), *length));
            let parts =
                files.iter().enumerate().map(|(place, file)| Part { len: file.1, is_named: place == own_place });
            document.label.parts = parts.collect();
            let joined = Joined::new(files.into_iter().map(|(data, length)| (Whole(data), length)));
            let size = joined.size();
            document.data = Ok(Data::Reader(Arc::new(joined), size));
        }
        Err(error) => document.data = Document::unreadable(format!("one of its parts: {error}")).data,
    }
}

struct Whole(Data);

impl sieva_core::ReadAt for Whole {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.source().read_at(offset, buffer)
    }
}
