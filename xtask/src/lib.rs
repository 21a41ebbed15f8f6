//! Development commands for Lantern.
