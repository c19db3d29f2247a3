//! What each element means for the text.

use sieva_core::Gap;

/// An element's name in lower case, cut to a length that tells all standard names apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Name {
    bytes: [u8; 15],
    length: u8,
}

impl Name {
    #[inline]
    pub(super) fn new(name: &str) -> Self {
        let mut bytes = [0; 15];
        bytes.iter_mut().zip(name.bytes()).for_each(|(slot, byte)| *slot = byte.to_ascii_lowercase());
        Self { bytes, length: name.len().min(15) as u8 }
    }

    #[inline]
    pub(super) fn kind(&self) -> Kind {
        match &self.bytes[..usize::from(self.length)] {
            b"a" => Kind::Anchor,
            b"p" => Kind::Paragraph,
            b"div" | b"address" | b"article" | b"aside" | b"blockquote" | b"body" | b"caption" | b"center"
            | b"details" | b"dialog" | b"dl" | b"fieldset" | b"figcaption" | b"figure" | b"footer" | b"form"
            | b"header" | b"hgroup" | b"legend" | b"main" | b"nav" | b"noscript" | b"section" | b"summary" => {
                Kind::Block
            }
            b"html" => Kind::Root,
            &[b'h', level @ b'1'..=b'6'] => Kind::Heading(level - b'0'),
            b"pre" | b"listing" => Kind::Preformatted,
            b"ul" | b"menu" | b"dir" => Kind::List { ordered: false },
            b"ol" => Kind::List { ordered: true },
            b"li" => Kind::Item,
            b"dt" | b"dd" => Kind::Definition,
            b"option" => Kind::Option,
            b"button" | b"select" | b"optgroup" | b"rt" | b"text" | b"annotation" => Kind::Apart,
            b"table" => Kind::Table,
            b"tr" => Kind::Row,
            b"td" | b"th" => Kind::Cell,
            b"template" | b"rp" | b"noembed" | b"desc" => Kind::Hidden,
            b"svg" | b"math" => Kind::Foreign,
            b"script" => Kind::Code("script"),
            b"style" => Kind::Code("style"),
            b"title" => Kind::Title,
            b"textarea" => Kind::Literal("textarea"),
            b"xmp" => Kind::Literal("xmp"),
            b"plaintext" => Kind::Literal("plaintext"),
            b"iframe" => Kind::Frame,
            b"br" => Kind::Break,
            b"hr" => Kind::Rule,
            b"img" | b"area" => Kind::Picture,
            b"input" => Kind::Input,
            b"meta" => Kind::Meta,
            b"base" | b"col" | b"embed" | b"frame" | b"link" | b"param" | b"source" | b"track" | b"wbr" => Kind::Void,
            _ => Kind::Inline,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Inline,
    Anchor,
    /// Inline, but drawn apart from its neighbours.
    Apart,
    Hidden,
    Foreign,
    Root,
    Block,
    Paragraph,
    Heading(u8),
    Preformatted,
    List {
        ordered: bool,
    },
    Item,
    Definition,
    Option,
    Table,
    Row,
    Cell,
    Code(&'static str),
    Title,
    Literal(&'static str),
    Frame,
    Break,
    Rule,
    Picture,
    Input,
    Meta,
    Void,
}

impl Kind {
    /// The gap at the element's start and at its end.
    pub(super) fn gap(self) -> Gap {
        use Kind::*;
        match self {
            Inline | Anchor | Hidden | Code(_) | Meta | Void | Root | Picture => Gap::None,
            Apart | Foreign | Input | Cell => Gap::Word,
            Break => Gap::Line,
            Block
            | Paragraph
            | Heading(_)
            | Preformatted
            | List { .. }
            | Item
            | Definition
            | Option
            | Table
            | Row
            | Title
            | Literal(_)
            | Frame
            | Rule => Gap::Paragraph,
        }
    }

    pub(super) fn is_void(self) -> bool {
        matches!(self, Self::Break | Self::Rule | Self::Picture | Self::Input | Self::Meta | Self::Void)
    }

    /// Whether this element's start ends an `open` one whose end tag was left out.
    pub(super) fn closes(self, open: Self) -> bool {
        match (self, open) {
            (Self::Row, Self::Cell) | (Self::Heading(_), Self::Heading(_)) => true,
            (Self::Item | Self::Definition | Self::Option | Self::Row | Self::Cell, _) if self == open => true,
            (Self::Title | Self::Literal(_) | Self::Frame | Self::Option, _) => false,
            (_, Self::Paragraph) => self.gap() == Gap::Paragraph,
            _ => false,
        }
    }

    /// Whether an `open` element keeps this one's tags from ending anything further out.
    pub(super) fn is_stopped_by(self, open: Self) -> bool {
        match open {
            Self::Table => self != Self::Table,
            Self::Cell => !matches!(self, Self::Table | Self::Row | Self::Cell),
            Self::List { .. } => self == Self::Item,
            _ => false,
        }
    }
}
