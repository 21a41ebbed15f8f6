//! The reference pictures of Lantern's built-in cases, and their hashes. `lantern bless` writes them.
//!
//! This crate is a part of Lantern's insides. Tests of one's own shaders use `lantern-parity`.

use include_dir::{Dir, include_dir};

static REFERENCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/references");

/// The contents of a file of the `references` folder, as it was when this was built.
pub fn file(name: &str) -> Option<&'static [u8]> {
    REFERENCES.get_file(name).map(include_dir::File::contents)
}
