//! The `lantern` command, run as its users run it.

mod adapters;
mod bad_cases;
mod bad_drivers;
mod bad_files;
mod baselines;
mod check;
mod diff;
mod explain;
mod goldens;
mod init;
mod interruptions;
mod limits;
mod models;
mod own_shader;
mod render;
mod run;
mod saved_files;
mod shards;
mod study;
mod support;
