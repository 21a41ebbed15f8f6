//! Reads, measures and compares images for Lantern.
