//! The reference pictures of Lantern's built-in cases.
