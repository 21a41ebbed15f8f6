//! Seeded random projects. `LANTERN_RANDOM_PROGRAMS` sets how many are tried.
//!
//! Every module draws its names from the same few, so any wrong link finds a declaration, whose
//! random number changes the answer.

mod module;
mod spelling;

use std::collections::BTreeSet;

use fastrand::Rng;

use self::module::{Module, Writer};
use crate::{Library, Project, Value};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Dialect {
    Wesl,
    Oil,
}

const PATHS: [&str; 7] = ["a", "b", "a::b", "a::k", "b::a", "a::b::a", "b::a::b"];

pub(crate) fn hold(dialect: Dialect, library: Library) {
    let count = std::env::var("LANTERN_RANDOM_PROGRAMS").map_or(100, |it| it.parse().unwrap());
    let (mut compared, mut answers, mut differing) = (0, BTreeSet::new(), Vec::new());
    for seed in 0..count {
        let project = project(dialect, seed);
        let (theirs, ours) = match project.answers(library) {
            [Ok(theirs), ours] => (theirs, ours),
            [Err(refusal), _] => {
                eprintln!("seed {seed} is refused: {refusal}");
                continue;
            }
        };
        compared += 1;
        answers.insert(theirs);
        if ours != Ok(theirs) {
            differing.push(format!("seed {seed}: {ours:?} for {theirs}\n{project}"));
        }
    }
    let (distinct, wrong) = (answers.len(), differing.len());
    eprintln!("{dialect:?}: {compared} of {count} compared, {distinct} answers, {wrong} differ");
    assert!(differing.is_empty(), "{}", differing.iter().min_by_key(|it| it.len()).unwrap());
    assert!(distinct as u64 * 10 >= count * 9, "too few of the projects tell anything");
}

fn project(dialect: Dialect, seed: u64) -> Project {
    let random = &mut Rng::with_seed(seed);
    let (mut paths, count) = (PATHS, random.usize(1..=5));
    random.shuffle(&mut paths);
    let root = ["main", "a::main", "a::b::main"][random.usize(..3)];
    let (mut modules, mut files) = (Vec::<Module>::new(), Vec::new());
    for path in paths.into_iter().take(count).chain([root]) {
        let (module, text) = Writer::write(dialect, random, path, &modules, path == root);
        let file = match dialect {
            Dialect::Wesl => format!("{}.wesl", path.replace("::", "/")),
            // naga_oil's names have nothing to do with its files', so these mislead.
            Dialect::Oil => {
                format!("{}.wgsl", paths[paths.len() - 1 - files.len()].replace("::", "/"))
            }
        };
        files.insert(0, (file, text));
        modules.push(module);
    }
    let mut defines = vec![
        ("T", Value::Bool(random.bool())),
        ("N", Value::Uint(random.u32(..4))),
        ("I", Value::Int(random.i32(-2..2))),
    ];
    for flag in spelling::FLAGS {
        defines.extend((random.u8(..4) > 0).then(|| (flag, Value::Bool(random.u8(..3) > 0))));
    }
    Project { files, defines: defines.into_iter().collect() }
}
