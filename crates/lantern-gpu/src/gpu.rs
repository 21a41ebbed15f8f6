//! One device, and what it keeps from job to job.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use lantern_core::Pass;
use wgpu::Features;

use crate::error::with_causes;
use crate::pipeline::Pipelines;
use crate::target::Target;
use crate::upload::Uploads;
use crate::{Error, Program, Shader};

/// All that a job may use. A device gets those of them that its adapter has.
const FEATURES: &[Features] = &[
    Features::BGRA8UNORM_STORAGE,
    Features::BUFFER_BINDING_ARRAY,
    Features::CLIP_DISTANCES,
    Features::DUAL_SOURCE_BLENDING,
    Features::EXTERNAL_TEXTURE,
    Features::FLOAT32_BLENDABLE,
    Features::FLOAT32_FILTERABLE,
    Features::IMMEDIATES,
    Features::MEMORY_DECORATION_COHERENT,
    Features::MEMORY_DECORATION_VOLATILE,
    Features::MULTIVIEW,
    Features::PRIMITIVE_INDEX,
    Features::RG11B10UFLOAT_RENDERABLE,
    Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING,
    Features::SHADER_EARLY_DEPTH_TEST,
    Features::SHADER_F16,
    Features::SHADER_F64,
    Features::SHADER_FLOAT32_ATOMIC,
    Features::SHADER_INT64,
    Features::SHADER_INT64_ATOMIC_ALL_OPS,
    Features::SHADER_INT64_ATOMIC_MIN_MAX,
    Features::STORAGE_RESOURCE_BINDING_ARRAY,
    Features::STORAGE_TEXTURE_ARRAY_NON_UNIFORM_INDEXING,
    Features::SUBGROUP,
    Features::SUBGROUP_BARRIER,
    Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES,
    Features::TEXTURE_ATOMIC,
    Features::TEXTURE_BINDING_ARRAY,
    Features::TEXTURE_FORMAT_16BIT_NORM,
];

/// A device on one adapter. It keeps its pipelines, and its uploads while jobs use them.
pub struct Gpu {
    pub(crate) adapter: wgpu::Adapter,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) pipelines: Pipelines,
    pub(crate) passes: HashMap<(Program, Pass), Shader>,
    pub(crate) uploads: Uploads,
    /// Those of the last draw, since the next is likely to need the same.
    pub(crate) targets: Vec<Target>,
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
            required_features: adapter.features()
                & FEATURES.iter().fold(wgpu::Features::empty(), |all, &one| all | one),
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
        Ok(Self {
            adapter: adapter.clone(),
            device,
            queue,
            pipelines: Pipelines::default(),
            passes: HashMap::new(),
            uploads: Uploads::default(),
            targets: Vec::new(),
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
        let (result, error) = scoped(&self.device.clone(), || work(self));
        match (self.lost.get(), error) {
            (Some(why), _) => Err(Error::driver(why.trim_end())),
            (None, Some(error)) => Err(Error::driver(error)),
            (None, None) => result,
        }
    }

    /// Creates something, and lets `refused` say whose fault it is if wgpu will not.
    pub(crate) fn create<T>(
        &self,
        refused: impl FnOnce(String) -> Error,
        create: impl FnOnce(&wgpu::Device) -> T,
    ) -> Result<T, Error> {
        let is_gl = || self.adapter.get_info().backend == wgpu::Backend::Gl;
        match scoped(&self.device, || create(&self.device)) {
            (created, None) => Ok(created),
            (_, Some(wgpu::Error::Validation { source, .. })) => Err(refused(reason(&*source))),
            // GLSL cannot say all that WGSL can, such as one texture with two samplers.
            (_, Some(wgpu::Error::Internal { source, .. })) if is_gl() => {
                Err(Error::Unsupported(format!("a way to say it in GLSL ({})", reason(&*source))))
            }
            (_, Some(error)) => Err(Error::driver(error)),
        }
    }

    pub(crate) fn wait(&self) -> Result<(), Error> {
        self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop).map_err(Error::driver)
    }
}

/// The causes of one of wgpu's errors, which itself only names the call that failed.
fn reason(error: &dyn std::error::Error) -> String {
    with_causes(error.source().unwrap_or(error))
}

/// What `work` gives, and the gravest error that wgpu met on the way.
fn scoped<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> (T, Option<wgpu::Error>) {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> =
        scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    (result, errors.into_iter().next())
}
