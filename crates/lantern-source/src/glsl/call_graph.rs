//! Refuses a call graph that is too large before glslang sees it, whose time grows with its square.

use std::collections::{HashMap, HashSet, VecDeque};

use super::syntax::Function;
use super::token::{Token, Tokens};
use super::unit::Unit;
use crate::error::Problem;
use crate::nesting::{MAX_CALL_DEPTH, too_deep_calls};

/// The pairs of a function and one that it calls.
const MAX_PAIRS: usize = 4096;

/// Only the shortest way to each name is followed, so the module's depth is checked again.
pub(super) fn check(units: &[Unit], entry: &str) -> Result<(), Problem> {
    let mut bodies = HashMap::<&str, Vec<&[Token]>>::new();
    for (item, function) in units.iter().flat_map(|unit| Function::defined(&unit.items)) {
        let body = function.body.map(|start| &item[start..]);
        bodies.entry(&function.name.text).or_default().extend(body);
    }
    let (mut waiting, mut reached) = (VecDeque::from([(entry, 0)]), HashSet::from([entry]));
    let mut pairs = HashSet::new();
    while let Some((caller, depth)) = waiting.pop_front() {
        let neighbours = bodies.get(caller).into_iter().flatten().flat_map(|body| body.windows(2));
        let calls = neighbours.filter(|it| it.text(1) == "(" && bodies.contains_key(it.text(0)));
        for callee in calls.map(|call| &call[0]) {
            pairs.insert((caller, &*callee.text));
            if pairs.len() > MAX_PAIRS {
                let pairs = "pairs of a function and one that it calls";
                let message = format!("the shader passes the limit of {MAX_PAIRS} {pairs}");
                return Err(Problem::at(callee.place, message));
            }
            if reached.insert(&callee.text) {
                if depth == MAX_CALL_DEPTH {
                    return Err(Problem::at(callee.place, too_deep_calls()));
                }
                waiting.push_back((&callee.text, depth + 1));
            }
        }
    }
    Ok(())
}
