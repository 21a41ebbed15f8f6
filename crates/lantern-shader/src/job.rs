//! A launch as an adapter's job.

use std::sync::Arc;

use bytes::Bytes;
use itertools::iproduct;
use lantern_gpu::{Bindings, Draw, Job, Resource, Shader};
use lantern_interp::{self as interp, Argument, Inputs, Work};
use lantern_sampling::Compare;
use naga::compact::{KeepUnused, compact};
use naga::valid::ModuleInfo;
use naga::{
    AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, Module, ResourceBinding, TypeInner,
};

use crate::draw::parts;
use crate::harness::{calls, elements, precise, targets, varyings};
use crate::{Launch, Run};

/// The first of the two groups that a draw's vertex shader has to itself.
pub(crate) const VERTEX_GROUPS: u32 = 2;

impl Launch {
    /// What an adapter runs: the same code on the same inputs as the CPU.
    pub fn job(&self) -> Job {
        self.job_for(Run::default())
    }

    /// The same, for a mutant or a window.
    pub fn job_for(&self, run @ Run { mutant, window, workgroups: fewer }: Run) -> Job {
        let (own, mutant) =
            (&self.code, mutant.and_then(|index| self.mutants().into_iter().nth(index)));
        let mut bindings = Bindings::new();
        let immediates = self.bind(&own.module, 0, &mut bindings);
        let entry = match mutant
            .as_ref()
            .filter(|it| !it.is_in_vertex)
            .and_then(|it| it.apply(&own.module))
        {
            Some((module, info)) => self.entry((module, &info), 0, &mut bindings),
            None => self.entry((own.module.clone(), &own.info), 0, &mut bindings),
        };
        if let Some(stage) = &self.vertex {
            let (work, feeds) = stage.work(
                self,
                entry,
                (run, mutant.as_ref().filter(|it| it.is_in_vertex)),
                &mut bindings,
            );
            return Job { work, bindings, immediates, feeds };
        }
        let work = match &self.inputs.work {
            &Work::Dispatch { workgroups, .. } => {
                lantern_gpu::Work::Dispatch { entry, workgroups: fewer.unwrap_or(workgroups) }
            }
            Work::Draw { size, arguments, .. } => {
                let draw = self.draw(entry, *size, arguments);
                lantern_gpu::Work::Draw(window.into_iter().fold(draw, Draw::within))
            }
            Work::Calls { count, arguments } => {
                bindings.extend(self.call_buffers(*count as usize, arguments));
                let workgroups = [count.div_ceil(calls::WORKGROUP_SIZE), 1, 1];
                let size = [calls::QUAD_ROW, 2 * count.div_ceil(2 * calls::QUAD_ROW)];
                match self.takes_derivatives() {
                    true => lantern_gpu::Work::Draw(Draw { size, ..self.draw(entry, size, &[]) }),
                    false => lantern_gpu::Work::Dispatch { entry, workgroups },
                }
            }
        };
        Job { immediates, ..Job::new(work, bindings) }
    }

    /// Adds its resources as `module` declares them, from the group `first` on. Gives its immediates.
    pub(crate) fn bind(&self, module: &Module, first: u32, bindings: &mut Bindings) -> Vec<u8> {
        let mut immediates = Vec::new();
        for (&global, resource) in &self.inputs.resources {
            match (module.global_variables[global].space, resource) {
                (AddressSpace::Immediate, interp::Resource::Buffer(bytes)) => {
                    immediates.clone_from(bytes);
                }
                (_, interp::Resource::Buffer(_)) => {
                    let bytes = Bytes::from_owner(InputBuffer(self.inputs.clone(), global));
                    bindings.insert(slot(module, first, global), Resource::Buffer(bytes));
                }
                _ => _ = bindings.insert(slot(module, first, global), bound(resource)),
            }
        }
        immediates
    }

    pub(crate) fn slot(&self, global: Handle<GlobalVariable>) -> (u32, u32) {
        slot(&self.code.module, 0, global)
    }

    pub(crate) fn entry(
        &self,
        (mut module, info): (Module, &ModuleInfo),
        first: u32,
        bindings: &mut Bindings,
    ) -> lantern_gpu::Entry {
        let resource = |global| self.inputs.resources.get(&global);
        let separated = elements::separate(&mut module, info, resource);
        bindings.extend(
            separated.into_iter().map(|(global, it)| (slot(&module, first, global), bound(it))),
        );
        let zero = precise::protect(&mut module);
        bindings.extend(
            zero.map(|zero| (slot(&module, first, zero), Resource::Buffer(vec![0; 4].into()))),
        );
        let slots: Vec<_> =
            module.global_variables.iter().map(|(it, _)| slot(&module, first, it)).collect();
        for ((_, global), (group, binding)) in module.global_variables.iter_mut().zip(slots) {
            global.binding = global.binding.map(|_| ResourceBinding { group, binding });
        }
        // An adapter must have the features of all that is left.
        compact(&mut module, KeepUnused::No);
        let name = module.entry_points[0].name.clone();
        Shader::new(module).expect("neither step makes a module invalid").entry(name)
    }

    fn draw(&self, fragment: lantern_gpu::Entry, size: [u32; 2], arguments: &[Argument]) -> Draw {
        let interface = &self.setup.interface;
        let inputs = parts(interface)
            .map(|it| (it.binding, it.shape, &arguments[it.start..][..it.shape.scalars()]));
        let vertex = Shader::from_wgsl(&varyings::wgsl(inputs, size));
        let vertex = vertex.expect("what a fragment shader takes, a vertex shader can give");
        let vertex = vertex.entry(varyings::ENTRY);
        let outputs = targets::outputs(&self.code.module);
        let has_depth = outputs.iter().any(|(_, it)| *it == Binding::BuiltIn(BuiltIn::FragDepth));
        let draw = Draw::new(vertex, fragment, self.drawn_size(), interface.targets.clone());
        // A draw needs some target, even if the shader only stores.
        let draw = if has_depth || interface.targets.is_empty() {
            draw.testing_depth(Compare::Always)
        } else {
            draw
        };
        Draw { reads_depth: has_depth, viewport: varyings::viewport(size), ..draw }
    }

    /// Whole quads, unless the pixels that this adds could store something, or it has a geometry of its own.
    pub(crate) fn drawn_size(&self) -> [u32; 2] {
        let stores = self.inputs.resources.keys().any(|&global| self.program().writes(global));
        self.size().map(|side| {
            if stores || self.vertex.is_some() { side } else { side.next_multiple_of(2) }
        })
    }

    /// The harness's buffer of arguments, and its empty one of results.
    fn call_buffers(&self, count: usize, arguments: &[Argument]) -> Bindings {
        let types = self.argument_types();
        let words = iproduct!(0..count, types.iter().zip(arguments))
            .map(|(call, (ty, it))| ty.bits(calls::argument(it, call)));
        let mut given: Vec<_> = words.flat_map(u32::to_le_bytes).collect();
        given.resize(given.len().max(4), 0);
        let module = &self.code.module;
        let results = vec![0; 4 * count * calls::result_words(module)];
        let buffers = [(calls::ARGUMENTS, given), (calls::RESULTS, results)].into_iter();
        let bind = |(name, bytes)| {
            Some((self.slot(calls::buffer(module, name)?), Resource::Buffer(Bytes::from(bytes))))
        };
        buffers.filter_map(bind).collect()
    }
}

/// The very bytes that the CPU reads for a variable, so that a job needs no copy of them.
struct InputBuffer(Arc<Inputs>, Handle<GlobalVariable>);

impl AsRef<[u8]> for InputBuffer {
    fn as_ref(&self) -> &[u8] {
        match &self.0.resources[&self.1] {
            interp::Resource::Buffer(bytes) => bytes,
            _ => &[],
        }
    }
}

/// Where a variable is bound. The engine's own numbers change no value, and may be past an adapter's
/// limits. wgpu keeps binding arrays out of a group that has a uniform buffer.
fn slot(module: &Module, first: u32, global: Handle<GlobalVariable>) -> (u32, u32) {
    let ty = &module.types[module.global_variables[global].ty].inner;
    (first + u32::from(matches!(ty, TypeInner::BindingArray { .. })), global.index() as u32)
}

fn bound(resource: &interp::Resource) -> Resource {
    match resource {
        interp::Resource::Buffer(bytes) => Resource::Buffer(Bytes::copy_from_slice(bytes)),
        interp::Resource::Texture(texture) => Resource::Texture(texture.clone()),
        interp::Resource::Sampler(sampler) => Resource::Sampler(*sampler),
        interp::Resource::Array(elements) => Resource::Array(elements.iter().map(bound).collect()),
    }
}
