//! From prefixes to the caller's small namespace ids.

/// A namespace, by the id that the caller's [table](Namespaces) gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ns(u8);

impl Ns {
    /// No namespace.
    pub const NONE: Self = Self(255);
    /// A namespace that is not in the table, or an undeclared prefix.
    pub const OTHER: Self = Self(254);
    /// The namespace of `xml:lang` and `xml:space`.
    pub const XML: Self = Self(253);

    /// An id of the caller's choosing, below 250.
    pub const fn new(id: u8) -> Self {
        assert!(id < 250);
        Self(id)
    }
}

/// Namespace URIs and their ids. Several URIs may share an id.
pub type Namespaces<'a> = &'a [(&'a str, Ns)];

/// Further declarations in scope are ignored, which bounds the cost of looking one up.
const MAX_BINDINGS: usize = 1024;
const MAX_URI: usize = 2048;

/// A prefix as a number: its bytes if they fit, and otherwise a hash of them.
#[inline]
pub(crate) fn prefix_key(prefix: &[u8]) -> u64 {
    prefix.iter().rev().fold(0, |key: u64, &byte| key.rotate_left(8) ^ u64::from(byte))
}

struct Binding {
    key: u64,
    ns: Ns,
    depth: usize,
    /// Where its URI lies in [`Scope::uris`].
    uri: (usize, usize),
}

/// The declarations in force.
pub(crate) struct Scope<'a> {
    table: Namespaces<'a>,
    bindings: Vec<Binding>,
    uris: String,
    /// The depth of the innermost element that declares anything.
    pub(crate) depth: usize,
    /// The prefix last looked up. Neighbouring elements nearly always share theirs.
    recent: (u64, Ns),
}

const XML_PREFIX: (u64, Ns) = (u64::from_le_bytes(*b"xml\0\0\0\0\0"), Ns::XML);

impl<'a> Scope<'a> {
    pub(crate) fn new(table: Namespaces<'a>) -> Self {
        Self { table, bindings: Vec::new(), uris: String::new(), depth: 0, recent: XML_PREFIX }
    }

    pub(crate) fn bind(&mut self, prefix: &[u8], uri: &str, depth: usize) {
        let key = prefix_key(prefix);
        if self.bindings.len() == MAX_BINDINGS || (depth > 1 && self.uri(key) == uri) {
            return;
        }
        if self.bindings.is_empty() {
            self.bindings.reserve(40);
            self.uris.reserve(1000);
        }
        let known = self.table.iter().find(|(known, _)| *known == uri);
        let ns = known.map_or(if uri.is_empty() { Ns::NONE } else { Ns::OTHER }, |&(_, ns)| ns);
        let start = self.uris.len();
        self.uris.push_str(&uri[..uri.floor_char_boundary(MAX_URI)]);
        self.bindings.push(Binding { key, ns, depth, uri: (start, self.uris.len()) });
        (self.depth, self.recent) = (depth, XML_PREFIX);
    }

    /// Forgets the declarations of elements deeper than `depth`.
    #[cold]
    pub(crate) fn leave(&mut self, depth: usize) {
        while let Some(binding) = self.bindings.pop_if(|binding| binding.depth > depth) {
            self.uris.truncate(binding.uri.0);
        }
        (self.depth, self.recent) = (self.bindings.last().map_or(0, |binding| binding.depth), XML_PREFIX);
    }

    #[inline(always)]
    pub(crate) fn resolve_and_remember(&mut self, key: u64) -> Ns {
        if self.recent.0 != key {
            self.recent = (key, self.resolve(key));
        }
        self.recent.1
    }

    #[inline(never)]
    pub(crate) fn resolve(&self, key: u64) -> Ns {
        match self.binding(key) {
            _ if key == XML_PREFIX.0 => Ns::XML,
            Some(binding) => binding.ns,
            None if key == 0 => Ns::NONE,
            None => Ns::OTHER,
        }
    }

    pub(crate) fn uri(&self, key: u64) -> &str {
        self.binding(key).map_or("", |binding| &self.uris[binding.uri.0..binding.uri.1])
    }

    fn binding(&self, key: u64) -> Option<&Binding> {
        self.bindings.iter().rfind(|binding| binding.key == key)
    }
}
