//! The places that adapters come from.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use serde::{Deserialize, Serialize};
use wgpu::{Backends, DownlevelFlags, InstanceFlags};

use crate::software::{SOFTWARE_DRIVERS, SoftwareDriver};
use crate::{Adapter, Kind, icd, manifest};

/// No validation and no debugging. A driver that is not certified is all the more worth testing.
const FLAGS: InstanceFlags = InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER;

/// One place that adapters come from: a graphics API of the system, or a single Vulkan driver.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Source(Place);

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Place {
    Vulkan,
    Gl,
    Metal,
    Dx12,
    /// The manifest of a Vulkan driver.
    Manifest(PathBuf),
    /// The library of a Vulkan driver in the cache.
    Fetched(PathBuf),
}

/// The adapters of a source that has been loaded.
pub type Opened = Vec<(Adapter, wgpu::Adapter)>;

/// A driver is there, but does not load.
#[derive(Debug, thiserror::Error)]
#[error("cannot load {driver}: {cause}")]
pub struct LoadError {
    driver: Source,
    /// What the system or the driver said.
    pub cause: String,
}

/// The sources of this machine, single drivers first. This loads no driver.
///
/// If `VK_DRIVER_FILES` or `VK_ICD_FILENAMES` is set, its drivers are the only Vulkan ones.
pub fn sources() -> Vec<Source> {
    let places = if cfg!(target_os = "linux") {
        let vulkan: Vec<Place> = match chosen_manifests() {
            Some((manifests, _)) => manifests.into_iter().map(Place::Manifest).collect(),
            None => SOFTWARE_DRIVERS.iter().filter_map(locate).chain([Place::Vulkan]).collect(),
        };
        [vulkan, vec![Place::Gl]].concat()
    } else if cfg!(target_vendor = "apple") {
        vec![Place::Metal]
    } else if cfg!(windows) {
        vec![Place::Dx12, Place::Vulkan, Place::Gl]
    } else {
        vec![Place::Vulkan, Place::Gl]
    };
    places.into_iter().map(Source).collect()
}

/// Those of [`sources`] in which to look first for the adapters that `selectors` name. Loading a
/// driver takes longer than judging a small shader.
pub fn likely_sources(selectors: &[String]) -> Vec<Source> {
    let homes: Option<Vec<_>> = selectors.iter().map(|selector| homes(selector)).collect();
    let homes = homes.filter(|homes| !homes.is_empty()).map(|homes| homes.concat());
    let is_likely = |source: &Source| homes.as_ref().is_none_or(|it| it.contains(&source.0));
    sources().into_iter().filter(is_likely).collect()
}

/// Where the software adapter lives that `selector` names by its kind, family or id.
fn homes(selector: &str) -> Option<Vec<Place>> {
    let names = |kind: Kind| selector.split('-').any(|word| word.eq_ignore_ascii_case(kind.name()));
    if names(Kind::Llvmpipe) {
        return Some(vec![Place::Gl]);
    }
    let driver = SOFTWARE_DRIVERS.iter().find(|driver| names(driver.kind))?;
    match chosen_manifests() {
        Some((manifests, _)) => Some(manifests.into_iter().map(Place::Manifest).collect()),
        None => locate(driver).map(|place| vec![place]),
    }
}

/// A note on each driver that the user has listed and [`sources`] leaves out.
pub fn skipped_sources() -> Vec<String> {
    let (_, skipped) = chosen_manifests().unwrap_or_default();
    let note =
        |file| format!("skipping {}: it is for another processor", Source(Place::Manifest(file)));
    skipped.into_iter().map(note).collect()
}

/// The user's manifests to load, and those to skip.
fn chosen_manifests() -> Option<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (foreign, native): (Vec<_>, Vec<_>) =
        manifest::chosen()?.into_iter().partition(|file| manifest::is_foreign(file));
    // Foreign drivers alone are what was asked for, and must fail with their cause.
    Some(if native.is_empty() { (foreign, native) } else { (native, foreign) })
}

fn locate(driver: &SoftwareDriver) -> Option<Place> {
    driver.installed().map(Place::Manifest).or_else(|| {
        let library =
            lantern_apt::cache_folder().ok()?.join(driver.kind.name()).join(driver.library);
        library.exists().then_some(Place::Fetched(library))
    })
}

impl Source {
    /// Loads the driver into this process, for good, and lists its adapters. An API that the system
    /// lacks has none.
    ///
    /// # Errors
    ///
    /// If a single driver does not load.
    pub fn open(&self) -> Result<Opened, LoadError> {
        let instance = self
            .instance()
            .map_err(|cause| LoadError { driver: self.clone(), cause: cause.to_string() })?;
        let adapters = pollster::block_on(instance.enumerate_adapters(Backends::all()));
        let infos: Vec<_> = adapters.iter().map(info).collect();
        let described = Adapter::describe(self, &infos).into_iter().zip(adapters);
        Ok(described
            .map(|(adapter, handle)| (Adapter { lacks: lacks(&handle), ..adapter }, handle))
            .collect())
    }

    /// Variables that some drivers need, for a child process. A library cannot set its own.
    pub fn child_environment(&self) -> Vec<(&'static str, OsString)> {
        // Mesa's device selection layer warns without that folder, and conda-forge's lavapipe, which
        // keeps its memory in a file there, crashes.
        let variable = "XDG_RUNTIME_DIR";
        match env::var_os(variable) {
            Some(folder) if Path::new(&folder).is_dir() => Vec::new(),
            _ => vec![(variable, env::temp_dir().into())],
        }
    }

    fn instance(&self) -> Result<wgpu::Instance, Box<dyn std::error::Error>> {
        let system = |backends| {
            let defaults = wgpu::InstanceDescriptor::new_without_display_handle();
            Ok(wgpu::Instance::new(wgpu::InstanceDescriptor { backends, flags: FLAGS, ..defaults }))
        };
        match &self.0 {
            Place::Vulkan => system(Backends::VULKAN),
            Place::Gl => system(Backends::GL),
            Place::Metal => system(Backends::METAL),
            Place::Dx12 => system(Backends::DX12),
            Place::Manifest(file) => icd::instance(&manifest::library(file)?, Vec::new(), FLAGS),
            Place::Fetched(library) => {
                let dependencies = fs::read_dir(library.with_file_name(lantern_apt::LIBRARIES))?;
                let dependencies = dependencies.flatten().map(|entry| entry.path()).collect();
                icd::instance(library, dependencies, FLAGS)
            }
        }
    }
}

fn lacks(adapter: &wgpu::Adapter) -> Option<String> {
    let flags = adapter.get_downlevel_capabilities().flags;
    let has_storage = flags.contains(DownlevelFlags::FRAGMENT_STORAGE)
        && adapter.limits().max_storage_buffers_per_shader_stage > 0;
    (!has_storage).then(|| "storage buffers".to_owned())
}

/// What wgpu knows of an adapter, with a version even for SwiftShader, which gives none in words.
fn info(adapter: &wgpu::Adapter) -> wgpu::AdapterInfo {
    let mut info = adapter.get_info();
    if info.driver_info.is_empty() {
        info.driver_info = icd::driver_version(adapter).unwrap_or_default();
    }
    info
}

impl fmt::Display for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Vulkan => formatter.write_str("the system's Vulkan"),
            Place::Gl => formatter.write_str("the system's GL"),
            Place::Metal => formatter.write_str("Metal"),
            Place::Dx12 => formatter.write_str("Direct3D 12"),
            Place::Manifest(file) | Place::Fetched(file) => {
                write!(formatter, "the Vulkan driver {}", file.display())
            }
        }
    }
}
