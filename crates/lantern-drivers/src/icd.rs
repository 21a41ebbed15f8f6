//! Loads one Vulkan driver (an "installable client driver") without the Vulkan loader.
//!
//! A fresh machine has no loader. Nor would one help: it learns of other drivers only through the
//! environment, which a library cannot change while other threads read it. A driver offers the
//! whole API through `vk_icdGetInstanceProcAddr`, so Lantern calls that as the loader would.
//!
//! A driver is native code, and is trusted as the loader trusts it. All `unsafe` is in this file.
#![expect(unsafe_code, reason = "a driver is a C library")]

use std::error::Error;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use ash::vk;
use libloading::Library;
use wgpu::hal;

/// From this version of the loader's interface on, a driver accepts any Vulkan version.
const INTERFACE_VERSION: u32 = 5;

type Negotiate = unsafe extern "system" fn(version: *mut u32) -> vk::Result;

/// An instance with the adapters of the driver `library`, which needs `dependencies` loaded first.
pub(crate) fn instance(
    library: &Path,
    dependencies: Vec<PathBuf>,
    flags: wgpu::InstanceFlags,
) -> Result<wgpu::Instance, Box<dyn Error>> {
    preload(dependencies);
    let library = load(library)?;

    // SAFETY: the loader's interface gives the two symbols these signatures, and requires them to
    // be used in this order. The library is never unloaded, so its functions stay valid.
    let entry = unsafe {
        if let Ok(negotiate) = library.get::<Negotiate>(b"vk_icdNegotiateLoaderICDInterfaceVersion")
        {
            let mut version = INTERFACE_VERSION;
            negotiate(&mut version).result()?;
        }
        let get_instance_proc_addr = *library.get(b"vk_icdGetInstanceProcAddr")?;
        ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr })
    };

    // SAFETY: this call has no preconditions.
    let version = unsafe { entry.try_enumerate_instance_version() }?.unwrap_or(vk::API_VERSION_1_0);
    let extensions = hal::vulkan::Instance::desired_extensions(&entry, version, flags)?;
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    // The same versions as wgpu asks of the loader.
    let wanted = if version < vk::API_VERSION_1_1 { version } else { vk::API_VERSION_1_3 };
    let application =
        vk::ApplicationInfo::default().application_name(c"lantern").api_version(wanted);
    let request = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_extension_names(&names);

    // SAFETY: all that `request` points at outlives the call. The instance is made from `entry`
    // with exactly the extensions that wgpu desires, and wgpu becomes its only owner.
    unsafe {
        let raw = entry.create_instance(&request, None)?;
        let instance = hal::vulkan::Instance::from_raw(
            entry,
            raw,
            version,
            0,
            None,
            extensions,
            flags,
            wgpu::MemoryBudgetThresholds::default(),
            false,
            wgpu::VulkanSwapchainKind::Native,
            None,
            None,
        )?;
        Ok(wgpu::Instance::from_hal::<hal::api::Vulkan>(instance))
    }
}

/// The version number that every Vulkan driver gives, and wgpu does not pass on.
pub(crate) fn driver_version(adapter: &wgpu::Adapter) -> Option<String> {
    // SAFETY: the adapter is only read.
    let adapter = unsafe { adapter.as_hal::<hal::api::Vulkan>() }?;
    let version = adapter.physical_device_capabilities().properties().driver_version;
    let parts = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch];
    Some(parts.map(|part| part(version).to_string()).join("."))
}

/// Loads libraries that the dynamic linker would not find; it then knows them by name. One loads
/// only after those that it needs, hence the rounds. One that never loads is named in the driver's
/// own error.
fn preload(mut libraries: Vec<PathBuf>) {
    for _ in 0..libraries.len() {
        libraries.retain(|library| load(library).is_err());
    }
}

/// Loads a library for good: drivers leave threads and exit handlers that point into them.
fn load(library: &Path) -> Result<ManuallyDrop<Library>, libloading::Error> {
    // SAFETY: this runs the library's initialisers, which are trusted with the driver.
    unsafe { Library::new(library) }.map(ManuallyDrop::new)
}
