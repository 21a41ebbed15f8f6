//! Says in other words what naga does not read, where that changes no value.

use std::collections::{HashMap, HashSet};

use spirv::{Decoration, GlslStd450Op as Glsl, Op, Word};

use super::instruction::{Binary, Instruction};

const LOCATION: Word = Decoration::Location as Word;

pub(super) fn simplify(binary: &mut Binary) {
    let glsl = binary.imports("GLSL.std.450");
    let sizes = binary.table(Op::TypeVector, 0, 2);
    binary.rewrite(|binary, old| match old.op {
        Op::SMod => signed_modulo(binary, &old, sizes.get(&old.at(0)).copied()),
        // Whatever an extension adds is refused where it is used.
        Op::Extension | Op::DecorateString | Op::MemberDecorateString => Vec::new(),
        Op::TerminateInvocation => vec![old.beside(Op::Kill, &[])],
        Op::InBoundsAccessChain => vec![Instruction { op: Op::AccessChain, ..old }],
        Op::ExtInst if glsl.contains(&old.at(2)) && old.at(3) == Glsl::Modf as Word => {
            let (ty, value, whole) = (old.at(0), old.at(4), binary.new_id());
            vec![
                old.beside(Op::ExtInst, &[ty, whole, old.at(2), Glsl::Trunc as Word, value]),
                old.beside(Op::Store, &[old.at(5), whole]),
                old.beside(Op::FSub, &[ty, old.at(1), value, whole]),
            ]
        }
        _ => vec![old],
    });
    pack_two_row_matrices(binary);
    locate_members(binary);
}

/// naga goes through floats, which round. The result has the divisor's sign, so a remainder of the
/// other sign moves by one divisor. `size` is that of a vector.
fn signed_modulo(binary: &mut Binary, old: &Instruction, size: Option<Word>) -> Vec<Instruction> {
    let (ty, divisor) = (old.at(0), old.at(3));
    let (zero, boolean) = (binary.zero(ty), binary.new_type(Op::TypeBool, &[]));
    let test = size.map_or(boolean, |size| binary.new_type(Op::TypeVector, &[boolean, size]));
    let [rest, is_below, is_above, divisor_is_below, is_opposite, step] =
        std::array::from_fn(|_| binary.new_id());
    vec![
        old.beside(Op::SRem, &[ty, rest, old.at(2), divisor]),
        Instruction::added(Op::SLessThan, &[test, is_below, rest, zero]),
        Instruction::added(Op::SGreaterThan, &[test, is_above, rest, zero]),
        Instruction::added(Op::SLessThan, &[test, divisor_is_below, divisor, zero]),
        Instruction::added(Op::Select, &[test, is_opposite, divisor_is_below, is_above, is_below]),
        Instruction::added(Op::Select, &[ty, step, is_opposite, divisor, zero]),
        Instruction::added(Op::IAdd, &[ty, old.at(1), rest, step]),
    ]
}

/// `std140` pads a column of two floats to 16 bytes, and WGSL cannot.
fn pack_two_row_matrices(binary: &mut Binary) {
    let floats: HashSet<_> =
        binary.all(Op::TypeFloat).filter(|it| it.at(1) == 32).map(|it| it.at(0)).collect();
    let mut padded = HashSet::new();
    let mut members = HashSet::new();
    for it in &binary.instructions {
        match it.op {
            Op::TypeVector if floats.contains(&it.at(1)) && it.at(2) == 2 => {
                _ = padded.insert(it.at(0));
            }
            Op::TypeMatrix | Op::TypeArray if padded.contains(&it.at(1)) => {
                _ = padded.insert(it.at(0));
            }
            Op::TypeStruct => {
                let types = (0..).zip(it.from(1));
                members.extend(
                    types
                        .filter(|(_, ty)| padded.contains(ty))
                        .map(|(member, _)| (it.at(0), member)),
                );
            }
            _ => {}
        }
    }
    for it in &mut binary.instructions {
        if let (Op::MemberDecorate, &mut [ty, member, decoration, ref mut stride]) =
            (it.op, &mut it.operands[..])
            && decoration == Decoration::MatrixStride as Word
            && members.contains(&(ty, member))
        {
            *stride = 8;
        }
    }
}

/// The members of an interface block take the locations from the block's on.
fn locate_members(binary: &mut Binary) {
    let counts: HashMap<_, _> =
        binary.all(Op::TypeStruct).map(|it| (it.at(0), it.from(1).len())).collect();
    let pointees = binary.table(Op::TypePointer, 0, 2);
    let blocks: HashMap<_, _> = (binary.all(Op::Variable))
        .filter_map(|it| Some((it.at(1), counts.get_key_value(pointees.get(&it.at(0))?)?)))
        .collect();
    binary.rewrite(|_, old| match blocks.get(&old.at(0)) {
        Some(&(&ty, &count)) if old.op == Op::Decorate && old.at(1) == LOCATION => {
            let located = |member| [ty, member, LOCATION, old.at(2).saturating_add(member)];
            let members =
                (0..count as Word).map(|member| old.beside(Op::MemberDecorate, &located(member)));
            members.chain([old.clone()]).collect()
        }
        _ => vec![old],
    });
}
