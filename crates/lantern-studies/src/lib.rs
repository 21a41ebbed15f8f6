//! Lantern's four studies of fixed-point shading.
