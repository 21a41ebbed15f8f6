//! Modules that are ready to be run.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{EntryPoint, Module};

use crate::Error;
use crate::error::with_causes;

/// A valid module. Its clones share their pipelines, so keep it for as long as it is run.
#[derive(Clone)]
pub struct Shader(Arc<(Module, ModuleInfo)>);

/// An entry point.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Entry {
    /// Its module.
    pub shader: Shader,
    /// Its name.
    pub name: String,
}

impl Shader {
    /// An adapter must have every feature that the module uses, in any of its functions.
    ///
    /// # Errors
    ///
    /// If the module is not valid.
    pub fn new(module: Module) -> Result<Self, Error> {
        let info = validate(&module).map_err(Error::Shader)?;
        Ok(Self(Arc::new((module, info))))
    }

    /// The same, from text.
    ///
    /// # Errors
    ///
    /// If it is not valid WGSL.
    pub fn from_wgsl(wgsl: &str) -> Result<Self, Error> {
        let module = naga::front::wgsl::parse_str(wgsl);
        Self::new(module.map_err(|error| Error::Shader(error.emit_to_string(wgsl)))?)
    }

    /// One of its entry points.
    pub fn entry(&self, name: impl Into<String>) -> Entry {
        Entry { shader: self.clone(), name: name.into() }
    }

    /// Its IR.
    pub fn module(&self) -> &Module {
        &self.0.0
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl Entry {
    pub(crate) fn find(&self) -> Result<(&EntryPoint, &FunctionInfo), Error> {
        let (module, info) = &*self.shader.0;
        let index = module.entry_points.iter().position(|point| point.name == self.name);
        let index =
            index.ok_or_else(|| Error::Shader(format!("it has no entry point `{}`", self.name)))?;
        Ok((&module.entry_points[index], info.get_entry_point(index)))
    }
}

/// Allows whatever any adapter does.
pub fn validate(module: &Module) -> Result<ModuleInfo, String> {
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(module).map_err(|error| with_causes(error.as_inner()))
}

/// A vertex shader whose one triangle covers the viewport, and gives only its position.
pub fn cover() -> Entry {
    static COVER: LazyLock<Shader> =
        LazyLock::new(|| Shader::from_wgsl(lantern_shaders::COVER).expect("cover.wgsl is valid"));
    COVER.entry("cover")
}
