//! How much work there is: the size, the dispatch, and the items that it is meant to cover.

use std::collections::BTreeMap;

use naga::BuiltIn::{GlobalInvocationId, WorkGroupId};
use naga::{AddressSpace, GlobalVariable, Handle, ImageClass, ImageDimension};

use super::integers::limited_axes;
use crate::error::Key;
use crate::read::{self, Files};
use crate::reflect::{Code, Interface, Kind, Port};
use crate::shape::{Form, Shape};
use crate::usage::{Root, Usage};
use crate::{Description, Error, Input, Stage, limits};

pub(crate) const TARGET_SIZE: [u32; 2] = [256, 256];
const KERNEL_SIZE: [u32; 2] = [32, 32];
const SWEEP_SIZE: [u32; 2] = [64, 64];

/// The invocations at the end of a made-up dispatch that have no item, so that its guard is tested.
const IDLE: u32 = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Extent {
    pub(crate) size: [u32; 2],
    pub(crate) workgroups: [u32; 3],
    pub(crate) workgroup_size: [u32; 3],
    /// What the dispatch is meant to cover, along each axis.
    pub(crate) items: [u32; 3],
    /// Whether the shader works on a target or on textures of `size`.
    pub(crate) has_pictures: bool,
    /// The lengths that the case gives to runtime-sized arrays.
    pub(crate) lengths: BTreeMap<Handle<GlobalVariable>, usize>,
}

/// What the case and the shader's types say of the extent.
struct Evidence<'a> {
    code: &'a Code,
    usage: &'a Usage,
    ports: Vec<(&'a Port, Option<&'a Input>)>,
}

impl Extent {
    pub(super) fn of(
        (code, interface, usage): (&Code, &Interface, &Usage),
        description: &Description,
        given: &[Option<Input>],
        files: &Files,
    ) -> Result<Self, Error> {
        let ports = interface.ports.iter().zip(given.iter().map(Option::as_ref)).collect();
        let evidence = Evidence { code, usage, ports };
        let usual = match interface.stage {
            Stage::Fragment => TARGET_SIZE,
            Stage::Compute => evidence.picture_size(files).unwrap_or(KERNEL_SIZE),
            Stage::Vertex | Stage::Function => SWEEP_SIZE,
        };
        let given_size = description.resized.or(description.size);
        let size = given_size.unwrap_or(usual);
        limits::check_extent(&size, "pixels").map_err(|it| Error::new(it).at_key(&["size"]))?;
        let has_textures = interface.ports.iter().any(|port| matches!(port.kind, Kind::Texture(_)));
        let mut extent = Self {
            size,
            workgroups: [1; 3],
            workgroup_size: [1; 3],
            items: [256, 1, 1],
            has_pictures: has_textures || interface.stage != Stage::Compute || given_size.is_some(),
            lengths: evidence.lengths(files)?,
        };
        if interface.stage == Stage::Compute {
            extent.workgroup_size = code.workgroup_size();
            for axis in 0..3 {
                let across = extent.workgroup_size[axis];
                let given = description.dispatch.map(|groups| groups[axis]);
                let items = evidence.counted(axis).or_else(|| evidence.indexed(axis, &extent));
                let items = match (given, items) {
                    (Some(groups), None) => groups.saturating_mul(across),
                    (_, Some(items)) => items,
                    (None, None) => evidence.guessed(axis, &extent),
                };
                extent.items[axis] = items.max(1);
                extent.workgroups[axis] = given.unwrap_or(items.div_ceil(across).max(1));
            }
            extent.check_dispatch().map_err(|it| Error::new(it).at_key(&["shader", "dispatch"]))?;
        }
        Ok(extent)
    }

    pub(crate) fn invocations(&self) -> u64 {
        let sides = self.workgroups.into_iter().chain(self.workgroup_size);
        sides.map(u64::from).fold(1, u64::saturating_mul)
    }

    fn check_dispatch(&self) -> Result<(), String> {
        if self.workgroups.contains(&0) {
            return Err("a dispatch of 0 workgroups runs nothing".into());
        }
        for groups in self.workgroups {
            limits::check(groups.into(), "workgroups along one axis", limits::WORKGROUPS)?;
        }
        limits::check(self.invocations(), "invocations", limits::INVOCATIONS)
    }
}

impl Evidence<'_> {
    fn lengths(&self, files: &Files) -> Result<BTreeMap<Handle<GlobalVariable>, usize>, Error> {
        let mut lengths = BTreeMap::new();
        for &(port, given) in &self.ports {
            if let (Some(global), Some(shape), Some(given)) = (port.global(), port.shape(), given) {
                let length = read::given_length(shape, given, &Key::of(&port.name), files)?;
                lengths.extend(length.map(|length| (global, length)));
            }
        }
        Ok(lengths)
    }

    /// The size that the case gives a texture, one that is written before one that is read.
    fn picture_size(&self, files: &Files) -> Option<[u32; 2]> {
        let sized = |&(port, given): &(&Port, Option<&Input>)| match port.kind {
            Kind::Texture(ty) => Some((
                !matches!(ty.class, ImageClass::Storage { .. }),
                read::given_size(given?, files)?,
            )),
            _ => None,
        };
        self.ports.iter().filter_map(sized).min().map(|(_, size)| size)
    }

    fn is_used(&self, axis: usize) -> bool {
        [GlobalInvocationId, WorkGroupId].into_iter().any(|id| self.usage.uses_axis(id, axis))
    }

    /// The value that the case gives to a uniform that the ids along an axis are held below.
    fn counted(&self, axis: usize) -> Option<u32> {
        self.ports
            .iter()
            .find_map(|&(port, given)| self.count_in(port.root, &[], port.shape()?, given?, axis))
    }

    fn count_in(
        &self,
        root: Root,
        path: &[usize],
        shape: &Shape,
        given: &Input,
        axis: usize,
    ) -> Option<u32> {
        let Some(count) = given.number() else {
            return shape.members().iter().enumerate().find_map(|(index, member)| {
                let path = [path, &[index]].concat();
                self.count_in(root, &path, &member.shape, given.get(&member.name)?, axis)
            });
        };
        let uses = self.usage.at(root, path);
        let limits = |builtin| limited_axes(&uses, builtin) == [axis];
        let is_local = !limited_axes(&uses, naga::BuiltIn::LocalInvocationId).is_empty();
        match (limits(GlobalInvocationId), limits(WorkGroupId)) {
            (false, false) => None,
            (false, true) if !is_local => {
                Some((count as u32).saturating_mul(self.code.workgroup_size()[axis]))
            }
            _ => Some(count as u32),
        }
    }

    /// The length of the shortest array that the ids along an axis index as they are.
    fn indexed(&self, axis: usize, extent: &Extent) -> Option<u32> {
        let shortest = |builtin| {
            let uses = self.usage.at(Root::Builtin(builtin), &[axis]);
            let given = uses.indexes.iter().filter_map(|buffer| extent.lengths.get(buffer));
            given.copied().chain(uses.fixed_length).min().map(|length| length as u32)
        };
        let of_groups = || Some(shortest(WorkGroupId)?.saturating_mul(extent.workgroup_size[axis]));
        shortest(GlobalInvocationId).or_else(of_groups)
    }

    fn guessed(&self, axis: usize, extent: &Extent) -> u32 {
        let across = extent.workgroup_size[axis];
        let axes = (0..3).filter(|&axis| self.is_used(axis)).count();
        // Every workgroup would do the same, and race with the others.
        if !self.is_used(axis) {
            return across;
        }
        let is_volume = |(port, _): &(&Port, _)| {
            matches!(port.kind, Kind::Texture(ty) if ty.dimension == ImageDimension::D3
                && matches!(ty.class, ImageClass::Storage { .. }))
        };
        if self.ports.iter().any(is_volume) {
            return super::VOLUME_SIDE;
        }
        let is_by_pixel = across > 1 || self.usage.uses_axis(GlobalInvocationId, axis);
        if extent.has_pictures && axes > 1 && axis < 2 && is_by_pixel {
            return extent.size[axis];
        }
        match (self.longest_buffer(extent), axes) {
            (Some(length), 1) => return length,
            (Some(length), 2) => return length.isqrt(),
            _ => {}
        }
        let groups = match (axes, axis) {
            (1, _) => (256 / across).clamp(2, 64),
            (_, 2) => 2,
            _ => (32 / across).clamp(2, 4),
        };
        let is_guarded = self.usage.at(Root::Builtin(GlobalInvocationId), &[axis]).guards;
        groups * across - if is_guarded && across > IDLE { IDLE } else { 0 }
    }

    /// The longest storage array whose length is known, if that can be the measure of the work.
    fn longest_buffer(&self, extent: &Extent) -> Option<u32> {
        fn longest(shape: &Shape) -> Option<usize> {
            match &shape.form {
                Form::Array { length, .. } => *length,
                _ => shape.members().iter().filter_map(|member| longest(&member.shape)).max(),
            }
        }
        let buffers = self.ports.iter().filter_map(|(port, _)| {
            let space = self.code.module.global_variables[port.global()?].space;
            matches!(space, AddressSpace::Storage { .. }).then_some(port.shape()?)
        });
        // Beside a runtime-sized array, a fixed one is a table or a histogram.
        let fixed = match buffers.clone().any(|shape| shape.tail().is_some()) {
            true => None,
            false => buffers.filter_map(longest).max(),
        };
        let most = limits::WORKGROUPS as usize;
        extent.lengths.values().copied().chain(fixed).max().map(|length| length.min(most) as u32)
    }
}
