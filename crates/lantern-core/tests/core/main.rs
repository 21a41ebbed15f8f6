//! The reference against two separate calculations, against laws, and under strain.

mod classic;
mod determinism;
mod extremes;
mod in_integers;
mod in_reals;
mod laws;
mod precise;
mod raster;
mod scenes;
mod textures;
