//! The `lantern` command, run as its users run it.

#![cfg(test)]

mod accuracy;
mod adapters;
mod bad_cases;
mod bad_drivers;
mod bad_files;
mod baselines;
mod blame;
mod check;
mod completions;
mod data_files;
mod diff;
mod evidence;
mod explain;
mod folders;
mod goldens;
mod guards;
mod hazards;
mod init;
mod interruptions;
mod kernels;
mod limits;
mod manual;
mod models;
mod own_shader;
mod pipelines;
mod precision;
mod references;
mod render;
mod run;
mod sampled;
mod saved_files;
mod search;
mod shader_commands;
mod shaders;
mod shadow_passes;
mod shards;
mod study;
mod support;
