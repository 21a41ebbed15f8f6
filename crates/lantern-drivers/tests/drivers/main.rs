//! Loading and fetching drivers, which is done on Linux alone.
#![cfg(target_os = "linux")]

mod fetching;
mod loading;
mod machine;
