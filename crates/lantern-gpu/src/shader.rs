//! Modules that are ready to be run.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use lantern_ir::inner_blocks_mut;
use naga::valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator};
use naga::{Block, EntryPoint, Module, Statement};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Error;
use crate::error::with_causes;

/// A valid module. Equal modules share their pipelines.
#[derive(Clone)]
pub struct Shader(Arc<Valid>);

struct Valid {
    module: Module,
    info: ModuleInfo,
    /// What tells modules apart, and what is sent to another process.
    encoded: Vec<u8>,
}

/// An entry point.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
        let encoded = postcard::to_allocvec(&module).map_err(|it| Error::Shader(it.to_string()))?;
        Ok(Self(Arc::new(Valid { module, info, encoded })))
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
        &self.0.module
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.encoded == other.0.encoded
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.encoded.hash(state);
    }
}

impl Serialize for Shader {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0.encoded)
    }
}

impl<'de> Deserialize<'de> for Shader {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let encoded = <&[u8]>::deserialize(deserializer)?;
        let mut module: Module = postcard::from_bytes(encoded).map_err(de::Error::custom)?;
        module.functions.iter_mut().for_each(|(_, function)| give_spans(&mut function.body));
        module.entry_points.iter_mut().for_each(|point| give_spans(&mut point.function.body));
        Self::new(module).map_err(de::Error::custom)
    }
}

/// naga reads a block back without spans, and then compiles no statement that lacks one.
fn give_spans(block: &mut Block) {
    let statements = block.iter_mut().map(|it| std::mem::replace(it, Statement::Kill)).collect();
    *block = Block::from_vec(statements);
    block.iter_mut().flat_map(inner_blocks_mut).for_each(give_spans);
}

impl Entry {
    pub(crate) fn find(&self) -> Result<(&EntryPoint, &FunctionInfo), Error> {
        let Valid { module, info, .. } = &*self.shader.0;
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
