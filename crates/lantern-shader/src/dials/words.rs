//! Some dials' values in words, and as `[inputs]` would have them.

use itertools::Itertools;

use super::{Changes, Class, Dial, Dials, Ends};
use crate::make_up::Choices;
use crate::{Input, Table, case_text, recipe};

impl Dial {
    /// As the shader has it.
    pub(crate) fn name(&self) -> String {
        let key = &self.key
            [..self.key.len() - usize::from(matches!(self.class, Class::Length | Class::Sides))];
        key.join(".").replace(".each", "[]").trim_end_matches("[]").to_owned()
    }

    fn words(&self, ends: &Ends) -> String {
        let (name, number) = (self.name(), |it: f64| case_text::inline(&it.into()));
        let end =
            |ends: &[[f64; 2]], side: usize| match ends.iter().map(|it| it[side]).all_equal_value()
            {
                Ok(all) if self.numbers.scalar == lantern_interp::Scalar::Bool => {
                    (all != 0.0).to_string()
                }
                Ok(all) => number(all),
                Err(_) => format!("[{}]", ends.iter().map(|it| number(it[side])).join(", ")),
            };
        let phrase = |name: &str, ends: &[[f64; 2]]| match [0, 1].map(|side| end(ends, side)) {
            [low, high] if low == high => format!("`{name}` = {low}"),
            [low, high] => format!("`{name}` goes from {low} to {high}"),
        };
        let sides = ends.iter().map(|it| it[0]).join("×");
        let changed: Vec<_> = (0..ends.len()).filter(|&at| ends[at] != self.calm[at]).collect();
        match self.class {
            Class::Length => format!("`{name}` has a length of {sides}"),
            Class::Sides => format!("`{name}` is {sides} texels"),
            Class::Dispatch => format!("the dispatch is {sides} workgroups"),
            Class::Target => format!("the size is {sides}"),
            Class::Texels
                if self.is_cut_out(ends) || self.is_float() && *ends == self.all_at(0.0) =>
            {
                format!("`{name}` has clear texels")
            }
            _ if self.numbers.columns > 1 && *ends != self.all_at(0.0) => {
                format!("`{name}` is another matrix")
            }
            _ if changed.is_empty() || changed.len() == ends.len() || self.numbers.columns > 1 => {
                phrase(&name, ends)
            }
            _ => {
                let letters = if self.class == Class::Texels {
                    ['r', 'g', 'b', 'a']
                } else {
                    ['x', 'y', 'z', 'w']
                };
                let swizzle: String = changed.iter().map(|&at| letters[at]).collect();
                phrase(
                    &format!("{name}.{swizzle}"),
                    &changed.iter().map(|&at| ends[at]).collect_vec(),
                )
            }
        }
    }
}

impl Dials<'_> {
    /// Such as "`mode` = 3 and `picture` has clear texels".
    pub(crate) fn words(&self, changes: &Changes) -> String {
        changes.iter().map(|(&dial, ends)| self.all[dial].words(ends)).join(" and ")
    }

    /// What `choices` give to the dials that some `changes` name.
    pub(crate) fn needs(&self, changes: &Changes, choices: &Choices) -> Table {
        let mut needs = Table::new();
        for dial in self.in_full(changes).into_keys().map(|at| &self.all[at]) {
            let value = dial.address.as_ref().and_then(|it| choices.get(it));
            value.into_iter().for_each(|value: &Input| recipe::put(&mut needs, &dial.key, value));
        }
        needs
    }
}
