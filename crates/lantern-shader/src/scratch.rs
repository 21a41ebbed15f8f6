//! Buffers that a shader reads only where it has written them.
//!
//! What such a buffer starts with decides nothing, so it is no made-up input. The code cannot tell
//! that, but runs from very different contents can.

use lantern_interp::{Inputs, Options, Program, Resource, Target, Values};
use naga::{GlobalVariable, Handle};

/// As every byte of a number: zero, and then a large value of each sign.
const FILLS: [u8; 3] = [0, 0x5b, 0xdb];
/// Most buffers fail the test, and a run of one in so many invocations shows that.
const GLIMPSE: u32 = 16;
/// A large value may be the bound of a loop.
const STEP_LIMIT: u64 = 1 << 17;

pub(crate) fn is_scratch(
    program: &Program,
    inputs: &Inputs,
    buffer: Handle<GlobalVariable>,
) -> bool {
    let Some(Resource::Buffer(contents)) = inputs.resources.get(&buffer) else { return false };
    let is_alike = |every| {
        let run = |bytes: &[u8]| {
            let mut inputs = inputs.clone();
            inputs.resources.insert(buffer, Resource::Buffer(bytes.to_vec().into()));
            let options = Options { every, step_limit: STEP_LIMIT, ..Options::default() };
            program.values(&inputs, &options).ok().filter(|values| values.finished)
        };
        let Some(first) = run(contents) else { return false };
        FILLS.into_iter().map(|fill| vec![fill; contents.len()]).all(|filled| {
            run(&filled).is_some_and(|it| write_alike(buffer, [(&first, contents), (&it, &filled)]))
        })
    };
    program.writes(buffer) && [GLIMPSE, 1].into_iter().all(is_alike)
}

/// Whether two runs, each with what `buffer` started as, differ only where neither changed that.
fn write_alike(buffer: Handle<GlobalVariable>, runs: [(&Values, &[u8]); 2]) -> bool {
    let is_same = |one: f64, other: f64| one.to_bits() == other.to_bits();
    runs[0].0.outputs.iter().zip(&runs[1].0.outputs).all(|(one, other)| {
        let starts = (one.target == Target::Variable(buffer))
            .then(|| runs.map(|(_, bytes)| one.decode(bytes)));
        one.values.iter().zip(other.values.iter()).enumerate().all(|(at, (one, other))| {
            is_same(one, other)
                || starts
                    .as_ref()
                    .is_some_and(|it| is_same(it[0].at(at), one) && is_same(it[1].at(at), other))
        })
    })
}
