//! Draws Lantern's scenes through wgpu.
