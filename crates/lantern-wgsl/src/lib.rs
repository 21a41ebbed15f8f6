//! Links a user's WGSL into Lantern's passes, and sweeps its inputs.
