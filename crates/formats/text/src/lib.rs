//! Filters for plain text and delimited tables.
