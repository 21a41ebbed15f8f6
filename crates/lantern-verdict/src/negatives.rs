//! Negative cases: a pass proves that it could have failed.
//!
//! Which faults a case can detect is decided from its reference alone, never from what an adapter
//! gives. Each of those is then run, and its output must be rejected.

use rayon::prelude::*;

/// What a fault does to a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detection<Site> {
    /// Nothing.
    Unchanged,
    /// It changes the result, but a GPU with the fault might still pass.
    Faint,
    /// Here, the ranges with the fault and those without do not overlap.
    At(Site),
}

/// A fault that must be rejected, from any adapter that is otherwise correct.
#[derive(Clone, Debug)]
pub struct DetectedFault<Fault, Site> {
    /// The fault.
    pub fault: Fault,
    /// A site that shows it.
    pub site: Site,
}

/// Kinds of fault, split by what one subject makes of each. A kind has one form or several.
pub struct Detectability<Fault, Site> {
    /// The first form that can be detected, of each kind that has one.
    pub detected: Vec<DetectedFault<Fault, Site>>,
    /// The first form that changes the result, of each other kind that has one.
    pub faint: Vec<Fault>,
    /// The first form of each of the rest.
    pub unchanged: Vec<Fault>,
}

impl<Fault: Send, Site: Copy + Send> Detectability<Fault, Site> {
    /// Sorts `kinds`, and keeps their order.
    pub fn of(kinds: Vec<Vec<Fault>>, detect: impl Fn(&Fault) -> Detection<Site> + Sync) -> Self {
        let clearest = |forms: Vec<Fault>| {
            let mut clearest = None;
            for fault in forms {
                match (detect(&fault), &clearest) {
                    (found @ Detection::At(_), _) => return Some((fault, found)),
                    (found, None) | (found @ Detection::Faint, Some((_, Detection::Unchanged))) => {
                        clearest = Some((fault, found));
                    }
                    _ => {}
                }
            }
            clearest
        };
        let mut sorted = Self { detected: Vec::new(), faint: Vec::new(), unchanged: Vec::new() };
        for (fault, found) in kinds.into_par_iter().filter_map(clearest).collect::<Vec<_>>() {
            match found {
                Detection::At(site) => sorted.detected.push(DetectedFault { fault, site }),
                Detection::Faint => sorted.faint.push(fault),
                Detection::Unchanged => sorted.unchanged.push(fault),
            }
        }
        sorted
    }
}
