//! Tests of the public interface, a module for each purpose.

mod decoding;
mod description;
mod diagnosis;
mod exr_files;
mod faults;
mod files;
mod folders;
mod metrics;
mod real_files;
mod scope;
mod strictness;
