//! Builtins, and the locations of inputs and outputs.

use naga::{AddressSpace, Binding, BuiltIn as Naga, Interpolation, Sampling, ScalarKind, Span};
use spirv::{BuiltIn, Decoration, Word};

use super::Body;
use super::values::Num;
use crate::spirv::COMPONENT;
use crate::spirv::index::{Index, Target};
use crate::spirv::refusal::{Result, named, unsupported};
use crate::spirv::types::{Numbers, Type};

/// naga's builtin for an input, and its type there.
pub(super) fn input_builtin(builtin: BuiltIn) -> Result<(Naga, Numbers)> {
    let ids = Numbers::U32.times(3);
    let word = match builtin {
        BuiltIn::FragCoord => {
            return Ok((Naga::Position { invariant: false }, Numbers::F32.times(4)));
        }
        BuiltIn::PointCoord => return Ok((Naga::PointCoord, Numbers::F32.times(2))),
        BuiltIn::FrontFacing => return Ok((Naga::FrontFacing, Numbers::BOOL)),
        BuiltIn::GlobalInvocationId => return Ok((Naga::GlobalInvocationId, ids)),
        BuiltIn::LocalInvocationId => return Ok((Naga::LocalInvocationId, ids)),
        BuiltIn::WorkgroupId => return Ok((Naga::WorkGroupId, ids)),
        BuiltIn::NumWorkgroups => return Ok((Naga::NumWorkGroups, ids)),
        BuiltIn::LocalInvocationIndex => Naga::LocalInvocationIndex,
        BuiltIn::NumSubgroups => Naga::NumSubgroups,
        BuiltIn::SubgroupId => Naga::SubgroupId,
        BuiltIn::SubgroupSize => Naga::SubgroupSize,
        BuiltIn::SubgroupLocalInvocationId => Naga::SubgroupInvocationId,
        BuiltIn::VertexIndex | BuiltIn::VertexId => Naga::VertexIndex,
        BuiltIn::InstanceIndex | BuiltIn::InstanceId => Naga::InstanceIndex,
        BuiltIn::BaseVertex => Naga::BaseVertex,
        BuiltIn::BaseInstance => Naga::BaseInstance,
        BuiltIn::DrawIndex => Naga::DrawIndex,
        BuiltIn::ViewIndex => Naga::ViewIndex,
        BuiltIn::PrimitiveId => Naga::PrimitiveIndex,
        BuiltIn::SampleId => Naga::SampleIndex,
        BuiltIn::SampleMask => Naga::SampleMask,
        other => return Err(unsupported(named("builtin", other as Word, Some(other)))),
    };
    Ok((word, Numbers::U32))
}

pub(super) fn builtin_of(index: &Index, target: Target) -> Result<Option<BuiltIn>> {
    let known = |number| {
        BuiltIn::from_u32(number).ok_or_else(|| unsupported(format!("the builtin {number}")))
    };
    index.decoration(target, Decoration::BuiltIn).map(known).transpose()
}

/// The binding of what is no builtin. The decorations of a block hold for its members too.
pub(super) fn located(
    index: &Index,
    targets: &[Target],
    location: Word,
    ty: &Type,
    is_varying: bool,
) -> Binding {
    let has = |decoration| targets.iter().any(|&target| index.has(target, decoration));
    let is_whole = matches!(ty.innermost(), Type::Numbers(numbers) if numbers.scalar.kind != ScalarKind::Float);
    let interpolation = match () {
        () if has(Decoration::Flat) || is_whole => Interpolation::Flat,
        () if has(Decoration::NoPerspective) => Interpolation::Linear,
        () => Interpolation::Perspective,
    };
    let sampling =
        [(Decoration::Centroid, Sampling::Centroid), (Decoration::Sample, Sampling::Sample)];
    let sampling =
        sampling.into_iter().find(|&(it, _)| has(it) && interpolation != Interpolation::Flat);
    let (interpolation, sampling) =
        (is_varying.then_some(interpolation), sampling.filter(|_| is_varying).map(|(_, it)| it));
    let component = targets.iter().find_map(|&it| index.decoration(it, Decoration::Component));
    let skipped = component.filter(|_| is_varying).map_or(0, |it| it.min(3) * COMPONENT);
    lantern_ir::location(location.saturating_add(skipped), interpolation, sampling)
}

impl Body<'_, '_> {
    /// A builtin that an instruction needs, whether the shader declares it or not.
    pub(super) fn builtin(&mut self, builtin: BuiltIn) -> Result<Num> {
        let (_, ty) = input_builtin(builtin)?;
        let known = self
            .reader
            .builtins
            .iter()
            .find(|(known, _)| *known == builtin)
            .map(|&(_, global)| global);
        let global = known.unwrap_or_else(|| {
            let placed = self.reader.numbers_type(ty);
            let global =
                self.reader.add_global(None, AddressSpace::Private, placed, Span::UNDEFINED);
            self.reader.builtins.push((builtin, global));
            global
        });
        let pointer = self.global(global);
        Ok(Num { handle: self.load(pointer), ty })
    }
}
