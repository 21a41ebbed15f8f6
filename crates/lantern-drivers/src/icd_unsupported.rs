//! Stands in for `icd.rs` outside Linux, where every Vulkan driver is left to the system's loader.

use std::error::Error;
use std::path::{Path, PathBuf};

pub(crate) fn instance(
    _library: &Path,
    _dependencies: Vec<PathBuf>,
    _flags: wgpu::InstanceFlags,
) -> Result<wgpu::Instance, Box<dyn Error>> {
    Err("a single Vulkan driver can be loaded only on Linux".into())
}

pub(crate) fn driver_version(_adapter: &wgpu::Adapter) -> Option<String> {
    None
}
