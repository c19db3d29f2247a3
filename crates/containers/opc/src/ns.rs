//! The namespaces of OOXML. The transitional and the strict URI of each share an id. Ids from 100 are free for
//! callers who need a table of their own.

use sieva_xml::{Namespaces, Ns};

/// WordprocessingML, and its forerunner in Word 2003.
pub const W: Ns = Ns::new(0);
/// DrawingML.
pub const A: Ns = Ns::new(1);
/// Attributes that name a relationship.
pub const R: Ns = Ns::new(2);
/// PresentationML.
pub const P: Ns = Ns::new(3);
/// SpreadsheetML.
pub const S: Ns = Ns::new(4);
/// Markup compatibility.
pub const MC: Ns = Ns::new(5);
/// Equations.
pub const M: Ns = Ns::new(6);
/// Charts.
pub const C: Ns = Ns::new(7);
/// The chart types added in Office 2016.
pub const CX: Ns = Ns::new(8);
/// Diagrams.
pub const DGM: Ns = Ns::new(9);
/// The anchors of drawings in text.
pub const WP: Ns = Ns::new(10);
/// The shapes of sheets and charts.
pub const XDR: Ns = Ns::new(11);
/// VML.
pub const V: Ns = Ns::new(12);
/// Office's additions to VML, and the properties of its 2003 formats.
pub const O: Ns = Ns::new(13);
/// Excel's additions to VML.
pub const X: Ns = Ns::new(14);
/// The revisions and comments of Word 2003.
pub const AML: Ns = Ns::new(15);
/// The hints of Word 2003.
pub const WX: Ns = Ns::new(16);
/// Later additions that hold ordinary text, so that a [choice](crate::mc) that requires one is taken.
pub const EXTENSION: Ns = Ns::new(17);

/// The URI of the root element of a flat package.
pub const FLAT_PACKAGE: &str = "http://schemas.microsoft.com/office/2006/xmlPackage";

/// The table that [`Package::xml`](crate::Package::xml) reads with.
pub const OOXML: Namespaces<'static> = &[
    ("http://schemas.openxmlformats.org/wordprocessingml/2006/main", W),
    ("http://purl.oclc.org/ooxml/wordprocessingml/main", W),
    ("http://schemas.microsoft.com/office/word/2003/wordml", W),
    ("http://schemas.openxmlformats.org/wordprocessingml/2006/3/main", W),
    ("http://schemas.openxmlformats.org/drawingml/2006/main", A),
    ("http://purl.oclc.org/ooxml/drawingml/main", A),
    ("http://schemas.openxmlformats.org/officeDocument/2006/relationships", R),
    ("http://purl.oclc.org/ooxml/officeDocument/relationships", R),
    ("http://schemas.openxmlformats.org/presentationml/2006/main", P),
    ("http://purl.oclc.org/ooxml/presentationml/main", P),
    ("http://schemas.openxmlformats.org/spreadsheetml/2006/main", S),
    ("http://purl.oclc.org/ooxml/spreadsheetml/main", S),
    ("http://schemas.openxmlformats.org/markup-compatibility/2006", MC),
    ("http://schemas.openxmlformats.org/officeDocument/2006/math", M),
    ("http://purl.oclc.org/ooxml/officeDocument/math", M),
    ("http://schemas.openxmlformats.org/drawingml/2006/chart", C),
    ("http://purl.oclc.org/ooxml/drawingml/chart", C),
    ("http://schemas.microsoft.com/office/drawing/2014/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2015/9/8/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2015/10/21/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/9/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/10/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/11/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/12/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/13/chartex", CX),
    ("http://schemas.microsoft.com/office/drawing/2016/5/14/chartex", CX),
    ("http://schemas.openxmlformats.org/drawingml/2006/diagram", DGM),
    ("http://purl.oclc.org/ooxml/drawingml/diagram", DGM),
    ("http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing", WP),
    ("http://purl.oclc.org/ooxml/drawingml/wordprocessingDrawing", WP),
    ("http://schemas.openxmlformats.org/drawingml/2006/spreadsheetDrawing", XDR),
    ("http://purl.oclc.org/ooxml/drawingml/spreadsheetDrawing", XDR),
    ("http://schemas.openxmlformats.org/drawingml/2006/chartDrawing", XDR),
    ("http://purl.oclc.org/ooxml/drawingml/chartDrawing", XDR),
    ("urn:schemas-microsoft-com:vml", V),
    ("urn:schemas-microsoft-com:office:office", O),
    ("urn:schemas-microsoft-com:office:excel", X),
    ("http://schemas.microsoft.com/aml/2001/core", AML),
    ("http://schemas.microsoft.com/office/word/2003/auxHint", WX),
    ("http://schemas.microsoft.com/office/word/2010/wordprocessingShape", EXTENSION),
    ("http://schemas.microsoft.com/office/word/2010/wordprocessingGroup", EXTENSION),
    ("http://schemas.microsoft.com/office/word/2010/wordprocessingCanvas", EXTENSION),
    ("http://schemas.microsoft.com/office/drawing/2010/main", EXTENSION),
    ("http://schemas.microsoft.com/office/powerpoint/2010/main", EXTENSION),
    ("http://schemas.microsoft.com/office/drawing/2007/8/2/chart", EXTENSION),
];
