//! One device, and what it keeps from scene to scene.

use std::sync::{Arc, OnceLock};

use crate::Error;
use crate::bindings::Layouts;
use crate::pipeline::Pipelines;
use crate::target::Target;
use crate::upload::Uploads;

/// A device on one adapter. It keeps its pipelines, and its uploads while their scenes live.
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) layouts: Layouts,
    pub(crate) pipelines: Pipelines,
    pub(crate) uploads: Uploads,
    pub(crate) target: Option<Target>,
    /// Why the device was lost, once it is.
    lost: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens a device with the adapter's own limits.
    ///
    /// # Errors
    ///
    /// If the driver gives no device.
    pub fn new(adapter: &wgpu::Adapter) -> Result<Self, Error> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SHADER_F16,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&descriptor)).map_err(Error::driver)?;
        let lost = Arc::new(OnceLock::new());
        let note = lost.clone();
        device.set_device_lost_callback(move |reason, message| {
            note.get_or_init(|| format!("the device was lost ({reason:?}) {message}"));
        });
        let layouts = caught(&device, Error::Driver, || Ok(Layouts::new(&device, &queue)))?;
        Ok(Self {
            device,
            queue,
            layouts,
            pipelines: Pipelines::default(),
            uploads: Uploads::default(),
            target: None,
            lost,
        })
    }

    /// Destroys the device, as a driver's reset does. Every later call fails.
    pub fn lose_device(&self) {
        self.device.destroy();
    }

    /// Runs `work`, and turns whatever wgpu would panic over into an error.
    pub(crate) fn guarded<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = caught(&self.device.clone(), Error::Driver, || work(self));
        self.lost.get().map_or(result, |why| Err(Error::driver(why.trim_end())))
    }
}

/// Runs `work` in error scopes. `invalid` says whose fault a validation error is.
pub(crate) fn caught<T>(
    device: &wgpu::Device,
    invalid: fn(String) -> Error,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    match errors.first() {
        None => result,
        Some(error @ wgpu::Error::Validation { .. }) => Err(invalid(error.to_string())),
        Some(error) => Err(Error::driver(error)),
    }
}
