//! The macros that a document defines, and what stands for each use of one.

use std::collections::HashMap;
use std::rc::Rc;

use super::scan::Scan;

/// Macros may call each other without end. Past this many bytes, they are given as they are written.
const MOST_EXPANDED: usize = 8 << 20;
/// What a macro costs besides its body.
const COST_OF_MACRO: usize = 64;
const MOST_PARAMETERS: usize = 9;

/// What a macro takes its arguments from.
pub(super) trait Arguments {
    fn read<T>(&mut self, read: impl FnOnce(&mut Scan<'_>) -> T) -> T;
}

impl Arguments for Scan<'_> {
    fn read<T>(&mut self, read: impl FnOnce(&mut Scan<'_>) -> T) -> T {
        read(self)
    }
}

#[derive(Clone)]
enum Parameter {
    Required,
    /// In square brackets, or else this.
    Optional(String),
    /// All before this delimiter.
    Until(String),
    Star,
}

#[derive(Default)]
pub(super) struct Macro {
    /// What must follow its name.
    prefix: String,
    parameters: Vec<Parameter>,
    pub body: String,
}

impl Macro {
    /// `[2][default]{body}`, as after `\newcommand` and a name.
    fn of_latex(scan: &mut Scan<'_>) -> Self {
        let count = scan.option().and_then(|count| count.trim().parse().ok()).unwrap_or(0);
        let mut parameters = Vec::from_iter(scan.option().map(|default| Parameter::Optional(default.into())));
        parameters.resize(MOST_PARAMETERS.min(count), Parameter::Required);
        Self { prefix: String::new(), parameters, body: scan.argument().into() }
    }

    /// `(#1,#2){body}`, as after `\def` and a name.
    fn of_tex(scan: &mut Scan<'_>) -> Self {
        scan.skip_blanks();
        let mut pieces = scan.take(scan.0.find(['{', '\n']).unwrap_or(scan.0.len())).split('#');
        let prefix = pieces.next().unwrap_or_default().into();
        let parameter = |piece: &str| match piece.get(1..) {
            None | Some("") => Parameter::Required,
            Some(delimiter) => Parameter::Until(delimiter.into()),
        };
        Self { prefix, parameters: pieces.take(MOST_PARAMETERS).map(parameter).collect(), body: scan.argument().into() }
    }

    /// `{s O{default} m}{body}`, as after `\NewDocumentCommand` and a name.
    fn of_specification(scan: &mut Scan<'_>) -> Self {
        let (mut specification, mut parameters) = (Scan(scan.argument()), Vec::new());
        while parameters.len() < MOST_PARAMETERS {
            parameters.push(match specification.character() {
                "" => break,
                "m" => Parameter::Required,
                "o" => Parameter::Optional(String::new()),
                "O" => Parameter::Optional(specification.argument().into()),
                "s" => Parameter::Star,
                _ => continue,
            });
        }
        Self { prefix: String::new(), parameters, body: scan.argument().into() }
    }
}

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<String, Rc<Macro>>,
    /// How many bytes have gone into defining macros, and have come out of them.
    spent: usize,
    /// Whether `@` may be part of a name, as after `\makeatletter`.
    pub at_is_letter: bool,
}

impl Macros {
    pub(super) fn is_exhausted(&self) -> bool {
        self.spent >= MOST_EXPANDED
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    /// The name after a backslash.
    pub(super) fn name<'t>(&self, scan: &mut Scan<'t>) -> &'t str {
        let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || *byte == b'@';
        let length = scan.0.bytes().take_while(is_letter).count();
        // A body keeps the names that it had when it was defined.
        if length > 0 && (self.at_is_letter || self.has(&scan.0[..length])) { scan.take(length) } else { scan.name() }
    }

    /// The name of a command, which may be in braces.
    fn command<'t>(&self, scan: &mut Scan<'t>) -> &'t str {
        scan.skip("*");
        scan.skip_blanks();
        if scan.skip("\\") { self.name(scan) } else { scan.argument().trim().trim_start_matches('\\') }
    }

    /// If `command` defines a macro, reads its name and what it stands for.
    pub(super) fn definition<'t>(&self, command: &str, scan: &mut Scan<'t>) -> Option<(&'t str, Macro)> {
        let read = match command {
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand" | "newrobustcmd" => {
                Macro::of_latex
            }
            "def" | "gdef" | "edef" | "xdef" => Macro::of_tex,
            "NewDocumentCommand" | "RenewDocumentCommand" | "ProvideDocumentCommand" | "DeclareDocumentCommand" => {
                Macro::of_specification
            }
            _ => return None,
        };
        Some((self.command(scan), read(scan)))
    }

    pub(super) fn define(&mut self, name: &str, definition: impl Into<Rc<Macro>>) {
        let definition = definition.into();
        self.spent += name.len() + definition.body.len() + COST_OF_MACRO;
        if !self.is_exhausted() {
            self.defined.insert(name.into(), definition);
        }
    }

    /// Reads what follows `\let`.
    pub(super) fn define_alias(&mut self, scan: &mut Scan<'_>) {
        let name = self.command(scan);
        scan.skip_blanks();
        scan.skip("=");
        scan.skip_blanks();
        let meaning = if scan.skip("\\") {
            self.defined.get(self.name(scan)).cloned()
        } else {
            Some(Rc::new(Macro { body: scan.character().into(), ..Macro::default() }))
        };
        match meaning {
            Some(meaning) => self.define(name, meaning),
            None => _ = self.defined.remove(name),
        }
    }

    /// Reads what follows `\newenvironment`. As in LaTeX, `x` becomes the macros `\x` and `\endx`.
    pub(super) fn define_environment(&mut self, scan: &mut Scan<'_>) {
        let name = self.command(scan);
        self.define(name, Macro::of_latex(scan));
        self.define(&format!("end{name}"), Macro { body: scan.argument().into(), ..Macro::default() });
    }

    /// The body of the macro `name`, with the arguments that follow in their places.
    pub(super) fn expand(&mut self, name: &str, input: &mut impl Arguments) -> Option<String> {
        let definition = self.defined.get(name)?;
        if !definition.prefix.is_empty() && !input.read(|scan| scan.skip(&definition.prefix)) {
            return None;
        }
        let argument = |parameter: &Parameter, scan: &mut Scan<'_>| match parameter {
            Parameter::Required => scan.argument().to_owned(),
            Parameter::Optional(default) => scan.option().unwrap_or(default).to_owned(),
            Parameter::Until(delimiter) => scan.delimited(delimiter).to_owned(),
            Parameter::Star => {
                scan.skip("*");
                String::new()
            }
        };
        let parameters = definition.parameters.iter();
        let arguments = Vec::from_iter(parameters.map(|parameter| input.read(|scan| argument(parameter, scan))));

        let (mut body, mut text) = (Scan(&definition.body), String::new());
        while !body.0.is_empty() && text.len() < MOST_EXPANDED {
            append(&mut text, body.take(body.0.find('#').unwrap_or(body.0.len())));
            // A definition inside it has `##` for its own parameters.
            if body.skip("##") {
                text.push('#');
            } else if body.skip("#") {
                let number = body.0.get(..1).and_then(|digit| digit.parse::<usize>().ok());
                match number.and_then(|number| arguments.get(number.checked_sub(1)?)) {
                    Some(argument) => {
                        body.character();
                        append(&mut text, argument);
                    }
                    None => text.push('#'),
                }
            }
        }
        // A long body or argument takes time even if little comes of it.
        let read = definition.body.len() + arguments.iter().map(String::len).sum::<usize>();
        self.spent += text.len().max(read) + COST_OF_MACRO;
        Some(text)
    }
}

/// Appends `more`, so that it does not become part of a command's name.
pub(super) fn append(text: &mut String, more: &str) {
    /// No command has a longer name, and a text of nothing but letters must not be gone through for each piece.
    const LONGEST_NAME: usize = 64;
    let is_letter = u8::is_ascii_alphabetic;
    let letters = text.bytes().rev().take(LONGEST_NAME).take_while(is_letter).count();
    let ends_in_name = letters > 0 && text[..text.len() - letters].ends_with('\\');
    if ends_in_name && more.as_bytes().first().is_some_and(is_letter) {
        text.push(' ');
    }
    text.push_str(more);
}
