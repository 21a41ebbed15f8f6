//! Finds graphics adapters for Lantern, and fetches the software ones.
