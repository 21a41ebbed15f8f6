//! What one pass over a function tells of its own variables.

use std::collections::HashMap;

use spirv::{Op, Word};

use crate::spirv::binary::Instruction;

pub(super) struct Local<'a> {
    pub declaration: &'a Instruction,
    /// The variable that is declared just before it.
    pub previous: Word,
    pub stores: usize,
    /// Whether anything is stored into it or into a part of it, before it is first passed to a function.
    pub is_set_before_call: bool,
    is_passed: bool,
}

pub(super) fn locals(code: &[Instruction]) -> HashMap<Word, Local<'_>> {
    let (mut locals, mut last) = (HashMap::new(), 0);
    for it in code {
        let ids = match it.op {
            Op::Variable => {
                let previous = std::mem::replace(&mut last, it.at(1));
                let stores = usize::from(it.operands.len() > 3);
                locals.insert(
                    last,
                    Local {
                        declaration: it,
                        previous,
                        stores,
                        is_set_before_call: false,
                        is_passed: false,
                    },
                );
                continue;
            }
            Op::Store => &it.operands[..it.operands.len().min(1)],
            Op::AccessChain => &it.from(2)[..it.from(2).len().min(1)],
            Op::FunctionCall => it.from(3),
            _ => continue,
        };
        for id in ids {
            let Some(local) = locals.get_mut(id) else { continue };
            local.stores += usize::from(it.op == Op::Store);
            local.is_passed |= it.op == Op::FunctionCall;
            local.is_set_before_call |= !local.is_passed;
        }
    }
    locals
}
