//! Splits each combined sampler, such as a `sampler2D`, into a texture and a sampler.
//!
//! naga reads the combined type as the texture's. So every pointer to one gets a *twin*, a pointer
//! to a sampler, which is passed wherever it is, and each load combines the two again.

use std::collections::{HashMap, HashSet};

use spirv::{Op, StorageClass, Word};

use super::instruction::{Binary, Instruction};

const HANDLES: Word = StorageClass::UniformConstant as Word;

pub(super) fn split(binary: &mut Binary) {
    let images = binary.table(Op::TypeSampledImage, 0, 1);
    let mut combined: HashSet<_> = images.keys().copied().collect();
    for instruction in &binary.instructions {
        match instruction.op {
            Op::TypeArray | Op::TypeRuntimeArray if combined.contains(&instruction.at(1)) => {}
            Op::TypePointer if combined.contains(&instruction.at(2)) => {}
            _ => continue,
        }
        combined.insert(instruction.at(0));
    }
    let is_pointer = |ty: Word| combined.contains(&ty) && !images.contains_key(&ty);
    let names = binary.names();
    let (sampler_type, pointer_type) = (binary.new_id(), binary.new_id());
    let (mut twins, mut is_declared) = (HashMap::new(), false);

    binary.rewrite(|binary, old| match old.op {
        Op::TypeSampledImage if !std::mem::replace(&mut is_declared, true) => {
            let pointer = old.beside(Op::TypePointer, &[pointer_type, HANDLES, sampler_type]);
            vec![old.beside(Op::TypeSampler, &[sampler_type]), pointer, old]
        }
        Op::TypeFunction => {
            let with_twin = |&ty: &Word| [Some(ty), is_pointer(ty).then_some(pointer_type)];
            let parameters = old.from(2).iter().flat_map(with_twin).flatten();
            vec![Instruction {
                operands: [old.at(0), old.at(1)].into_iter().chain(parameters).collect(),
                ..old
            }]
        }
        Op::Variable | Op::FunctionParameter if is_pointer(old.at(0)) => {
            let twin = *twins.entry(old.at(1)).or_insert_with(|| binary.new_id());
            if let Some(name) = names.get(&old.at(1)) {
                binary.name(twin, &format!("{name}_sampler"));
            }
            let declaration = old.beside(old.op, &[&[pointer_type, twin], old.from(2)].concat());
            vec![old, declaration]
        }
        // The elements of an array share one sampler.
        Op::AccessChain | Op::InBoundsAccessChain if twins.contains_key(&old.at(2)) => {
            twins.insert(old.at(1), twins[&old.at(2)]);
            vec![old]
        }
        Op::FunctionCall => {
            let arguments = old.from(3).iter().flat_map(|id| [Some(id), twins.get(id)]).flatten();
            let operands = old.operands.iter().take(3).chain(arguments).copied().collect();
            vec![Instruction { operands, ..old }]
        }
        Op::Load => match images.get(&old.at(0)).zip(twins.get(&old.at(2))) {
            Some((&image_type, &twin)) => {
                let (image, sampler) = (binary.new_id(), binary.new_id());
                vec![
                    old.beside(Op::Load, &[image_type, image, old.at(2)]),
                    old.beside(Op::Load, &[sampler_type, sampler, twin]),
                    old.beside(Op::SampledImage, &[old.at(0), old.at(1), image, sampler]),
                ]
            }
            None => vec![old],
        },
        _ => vec![old],
    });
}
