//! The WGSL of Lantern's passes.
