//! Takes the pieces of LaTeX off the front of a text.

/// A bracket that is not closed within this many bytes is text, and a delimiter that does not come is missing.
const LONGEST_OPTION: usize = 1000;

/// The unread part of a text.
#[derive(Clone, Copy)]
pub(super) struct Scan<'t>(pub &'t str);

impl<'t> Scan<'t> {
    pub(super) fn take(&mut self, length: usize) -> &'t str {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    pub(super) fn character(&mut self) -> &'t str {
        self.take(self.0.chars().next().map_or(0, char::len_utf8))
    }

    pub(super) fn skip(&mut self, prefix: &str) -> bool {
        self.0.strip_prefix(prefix).inspect(|rest| self.0 = rest).is_some()
    }

    /// Passes over blanks, and one line end unless a paragraph ends there.
    pub(super) fn skip_blanks(&mut self) {
        self.0 = self.0.trim_start_matches([' ', '\t']);
        if let Some(next_line) = self.0.strip_prefix('\n').map(|rest| rest.trim_start_matches([' ', '\t']))
            && !next_line.starts_with('\n')
        {
            self.0 = next_line;
        }
    }

    /// What stands before `end`, which is passed over. Without one, all that is left.
    pub(super) fn until(&mut self, end: &str) -> &'t str {
        let before;
        (before, self.0) = self.0.split_once(end).unwrap_or((self.0, ""));
        before
    }

    /// What stands before `delimiter`, which is passed over. If that is not near, nothing.
    pub(super) fn delimited(&mut self, delimiter: &str) -> &'t str {
        if self.near().contains(delimiter) { self.until(delimiter) } else { "" }
    }

    /// The parameters and the body of a macro, as they are written.
    pub(super) fn definition(&mut self) -> &'t str {
        let start = self.0;
        if let Some(brace) = self.near().find('{') {
            self.take(brace);
            self.argument();
        }
        &start[..start.len() - self.0.len()]
    }

    fn near(&self) -> &'t str {
        &self.0[..self.0.floor_char_boundary(LONGEST_OPTION)]
    }

    /// The name after a backslash: letters, or any one other character.
    pub(super) fn name(&mut self) -> &'t str {
        match self.0.bytes().take_while(u8::is_ascii_alphabetic).count() {
            0 => self.character(),
            length => self.take(length),
        }
    }

    /// What stands before the first `closer` that is not escaped, within braces or in a line that is a comment, and
    /// passes over that. Elsewhere a `%` may be part of an address or of code.
    pub(super) fn balanced(&mut self, closer: u8) -> &'t str {
        let (bytes, mut at, mut depth) = (self.0.as_bytes(), 0, 0usize);
        while let Some(&byte) = bytes.get(at) {
            match byte {
                _ if byte == closer && depth == 0 => return &self.take(at + 1)[..at],
                b'\\' => at += 1,
                b'\n' if self.0[at + 1..].trim_start_matches([' ', '\t']).starts_with('%') => {
                    at += self.0[at + 1..].find('\n').unwrap_or(bytes.len());
                }
                b'{' => depth += 1,
                b'}' => depth = depth.saturating_sub(1),
                _ => {}
            }
            at += 1;
        }
        self.take(bytes.len())
    }

    /// An argument in braces, or else the next command or character.
    pub(super) fn argument(&mut self) -> &'t str {
        self.skip_blanks();
        if self.skip("{") {
            return self.balanced(b'}');
        }
        let start = self.0;
        if self.character() == "\\" {
            self.name();
        }
        &start[..start.len() - self.0.len()]
    }

    /// An argument in square brackets.
    pub(super) fn option(&mut self) -> Option<&'t str> {
        let rest = self.0.trim_start_matches(' ').strip_prefix('[')?;
        let near = Scan(rest).near();
        let option = Scan(near).balanced(b']');
        self.0 = rest[option.len()..].strip_prefix(']').filter(|_| option.len() < near.len())?;
        Some(option)
    }
}
