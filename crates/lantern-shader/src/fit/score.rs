//! How well a set of made-up inputs tests a shader.

use lantern_interp::{Bounds, Class, Hazard, HazardKind, Sketch};

/// With fewer narrow values, a run says little.
const ENOUGH_VALUES: u32 = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Score {
    /// 0 if every line is reached, and many values vary and are narrow, with no hazard.
    pub(super) flaws: u32,
    pub(super) is_out_of_bounds: bool,
    pub(super) writes_nothing: bool,
    pub(super) has_race: bool,
    /// Too few values are narrow for a pass, and the inputs may be why.
    pub(super) is_futile: bool,
}

impl Score {
    /// Worse than any run that writes something, and better than one that does not.
    pub(super) const TOO_LONG: Self = Self {
        flaws: 600,
        is_out_of_bounds: false,
        writes_nothing: false,
        has_race: false,
        is_futile: true,
    };

    /// The best that its ranges could show or, if an index is out of bounds, what they likely would.
    pub(super) fn guess(sketch: &Sketch) -> Self {
        let (written, is_out_of_bounds) = (sketch.written.count() as u32, sketch.has_strayed);
        let spoilt = if is_out_of_bounds {
            (sketch.suspect_share * f64::from(written)).ceil() as u32
        } else {
            0
        };
        let counts = [written - spoilt, spoilt];
        Self {
            flaws: 60 * u32::from(is_out_of_bounds)
                + 10 * u32::from(sketch.has_contested_writes)
                + flaws_of_values(sketch, counts),
            is_out_of_bounds,
            writes_nothing: written == 0,
            has_race: sketch.has_contested_writes,
            // One store out of bounds spoils a whole buffer.
            is_futile: written == 0 || spoilt > 0,
        }
    }

    /// `sites` is the number of pixels or of calls.
    pub(super) fn of(sketch: &Sketch, bounds: &Bounds, sites: Option<u64>) -> Self {
        if !bounds.values.finished {
            return Self::TOO_LONG;
        }
        let (mut narrow, mut others) = (0_u32, 0_u32);
        for ranges in &bounds.ranges {
            for (index, bound) in ranges.ranged() {
                match bound.class {
                    Class::Untouched => {}
                    Class::Narrow => narrow += ranges.weight(index) as u32,
                    Class::Wide | Class::Undefined => others += ranges.weight(index) as u32,
                }
            }
        }
        let hazards = bounds.hazards.iter().filter(|hazard| !hazard.advisory);
        let is_out_of_bounds = hazards.clone().any(|hazard| hazard.kind == HazardKind::OutOfBounds);
        let has_race = sketch.has_contested_writes
            || bounds.hazards.iter().any(|it| it.kind == HazardKind::Race && !it.is_latent);
        let is_of_values =
            |it: &&Hazard| matches!(it.kind, HazardKind::Domain | HazardKind::Overflow);
        let is_nearly_everywhere =
            |it: &Hazard| sites.is_some_and(|all| 4 * it.count as u64 > 3 * all);
        let has_a_cause =
            narrow + others == 0 || hazards.clone().any(|it| it.kind != HazardKind::Unstable);
        let is_futile = 3 * narrow <= others && has_a_cause
            || hazards.clone().filter(is_of_values).any(is_nearly_everywhere);
        let flaws = [
            30 * u32::from(has_race),
            40 * u32::from(is_out_of_bounds),
            20 * hazards.count().min(4) as u32,
            flaws_of_values(sketch, [narrow, others]),
        ];
        // Other inputs could only hide it.
        let is_of_the_code = |it: &Hazard| it.is_of_a_barrier || it.kind == HazardKind::NonUniform;
        let is_found = !is_out_of_bounds && bounds.hazards.iter().any(is_of_the_code);
        let flaws = if is_found { 0 } else { flaws.into_iter().sum() };
        Self {
            flaws,
            is_out_of_bounds,
            writes_nothing: narrow + others == 0,
            has_race,
            is_futile: is_futile && !is_found,
        }
    }
}

/// For how few are narrow, how alike they are, and how many lines have no part in them.
fn flaws_of_values(sketch: &Sketch, [narrow, others]: [u32; 2]) -> u32 {
    let varies = sketch.values.outputs.iter().enumerate().any(|(at, output)| {
        let stride = output.format.map_or(1, lantern_sampling::Format::channels);
        let (mut firsts, values) = (vec![None; stride], &output.values);
        sketch
            .written
            .of(at)
            .any(|it| *firsts[it % stride].get_or_insert(values.at(it)) != values.at(it))
    });
    let flaws = [
        400 * u32::from(narrow + others == 0),
        200 * u32::from(narrow == 0),
        100 * u32::from(!varies),
        (40 * u64::from(others) / u64::from(narrow + others).max(1)) as u32,
        4 * (ENOUGH_VALUES.ilog2() - narrow.clamp(1, ENOUGH_VALUES).ilog2()),
        sketch.unreached.len() as u32,
    ];
    flaws.into_iter().sum()
}
