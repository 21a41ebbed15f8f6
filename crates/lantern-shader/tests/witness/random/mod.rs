//! Random programs, which are free of undefined behaviour by construction.
//!
//! `LANTERN_RANDOM_PROGRAMS` sets how many are tried.

mod expressions;
mod scope;
mod statements;

use fastrand::Rng;
use rayon::prelude::*;

use self::scope::Variable;
use self::statements::Function;
use crate::dialect::Dialect;
use crate::experiment::Input;
use crate::judge::{Heard, Hearing, Worth, hear};
use crate::sheet::{Resource, Setting, Sheet};

const USUAL_PROGRAMS: u64 = 80;
const PROGRAMS_IN_A_SHEET: usize = 10;
const DIALECTS: [&str; 4] = ["300.frag", "450.comp", "330.frag", "310.comp"];

/// Writes one program.
struct Writer {
    seed: u64,
    random: Rng,
    /// Those in scope, the innermost last.
    variables: Vec<Variable>,
    /// Those that have been written, which are all that may be called.
    functions: Vec<Function>,
    /// How many have been given out.
    names: usize,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// The same on machines of any word size.
    fn below(&mut self, end: usize) -> usize {
        self.random.u32(..end as u32) as usize
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }
}

#[test]
fn no_value_of_a_random_program_leaves_its_range() {
    let count =
        std::env::var("LANTERN_RANDOM_PROGRAMS").map_or(USUAL_PROGRAMS, |it| it.parse().unwrap());
    let programs: Vec<_> = (0..count).map(statements::program).collect();
    let turns = Resource {
        name: "turns".into(),
        declaration: "uniform int turns;".into(),
        input: Some(Input::Turns),
    };
    let setting = Setting { declarations: scope::GLOBALS.into(), resources: vec![turns] };
    let hear = |(at, forms): (usize, _)| {
        let dialect = Dialect::named(DIALECTS[at % DIALECTS.len()]);
        hear(Sheet { dialect, setting: &setting, forms }, Heard::Witness)
    };
    let sheets = programs.par_chunks(PROGRAMS_IN_A_SHEET).enumerate();
    let hearing = sheets.map(hear).reduce(Hearing::default, Hearing::and);
    hearing.assert_no_fault();

    let mean =
        |share: fn(&Worth) -> f64| hearing.worths.iter().map(share).sum::<f64>() / count as f64;
    let (narrow, telling) = (mean(|it| it.narrow), mean(|it| it.telling));
    println!("{count} programs: {:.1}% of their invocations are narrow throughout", 100.0 * narrow);
    assert!(narrow > 0.85 && telling > 0.95, "{narrow} narrow, {telling} telling");
}
