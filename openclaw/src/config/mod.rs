//! The config as a lossless document: JSON5 with its comments, layout and `$include` files.
//!
//! [`Document`] reads; [`Draft`] edits a copy in memory and records each [`Edit`]. Nothing here writes.

mod document;
mod draft;
mod error;
mod items;
mod layers;
mod layout;
mod parse;
mod path;
mod path_set;
mod source;
mod surgery;
mod token;
mod tree;
mod trivia;

pub use document::{Document, Duplicate, Rewrite};
pub use draft::{Draft, Edit, Parked};
pub use error::{Error, Problem};
pub use parse::{SyntaxError, parse_value};
pub use path::{KeyPath, Segment};
pub use path_set::PathSet;
pub use source::{Location, Source};
pub use trivia::{LINE_ENDS, comment_length, is_space};

/// The largest config, counting an included file as often as it is included.
pub const SIZE_LIMIT: u64 = 8 * crate::files::MIB;
/// The deepest nesting of objects and lists in one file.
pub const NESTING_LIMIT: usize = 100;
/// The longest chain of includes that OpenClaw follows.
pub const INCLUDE_LIMIT: usize = 10;

const INCLUDE: &str = "$include";
