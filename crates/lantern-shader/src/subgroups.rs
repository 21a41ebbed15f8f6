//! Results that depend on the size of a subgroup, which differs between vendors.

use itertools::Itertools;
use lantern_interp::{Bounded, Bounds, Options, Values, Work};

use crate::read::SUBGROUP_SIZE;
use crate::{Error, Launch};

/// All that WebGPU allows.
const SIZES: [u32; 6] = [4, 8, 16, 32, 64, 128];

impl Launch {
    /// The same launch on an adapter whose subgroups have this many invocations, if it says.
    #[must_use]
    pub fn with_subgroup_size(&self, subgroup_size: Option<u32>) -> Self {
        match (&self.inputs.work, subgroup_size) {
            (&Work::Dispatch { workgroups, .. }, Some(subgroup_size)) => {
                self.with_work(Work::Dispatch { workgroups, subgroup_size })
            }
            _ => self.clone(),
        }
    }

    /// Says so if some size of subgroup gives a result that the commonest size does not allow.
    ///
    /// # Errors
    ///
    /// As [`Self::values`].
    pub fn subgroup_warning(&self, options: &Options) -> Result<Option<String>, Error> {
        if !self.program().uses_subgroups() || self.dispatch().is_none() {
            return Ok(None);
        }
        let usual = self.with_subgroup_size(Some(SUBGROUP_SIZE)).bounds(options)?;
        let mut differing = Vec::new();
        for size in SIZES.into_iter().filter(|&size| size != SUBGROUP_SIZE && usual.values.finished)
        {
            let other = self.with_subgroup_size(Some(size)).bounds(options)?;
            differing.extend(self.first_difference(&usual, &other).map(|example| (size, example)));
        }
        let sizes = differing.iter().map(|(size, _)| size).join(", ");
        Ok(differing.first().map(|(size, example)| {
            format!(
                "the result depends on the subgroup size: it is not the same at {sizes} as at \
                 {SUBGROUP_SIZE}. At {size}, {example}"
            )
        }))
    }

    /// A value whose ranges lie apart. A sum that is only added in another order has none.
    fn first_difference(&self, usual: &Bounds, other: &Bounds) -> Option<String> {
        let Values { outputs, finished: true, .. } = &other.values else {
            return Some("a loop never ends".into());
        };
        if let Some(hazard) =
            other.hazards.iter().find(|it| usual.hazards.iter().all(|own| own.span != it.span))
        {
            return Some(format!("there is a hazard: {}", hazard.example))
                .filter(|_| !hazard.advisory);
        }
        let mut arranged: Vec<_> = outputs.iter().map(|output| output.values.clone()).collect();
        usual.arrange(&mut arranged);
        outputs.iter().zip(arranged).enumerate().find_map(|(at, (output, values))| {
            let index = (0..values.len()).find(|&index| {
                let (ours, theirs) = (usual.ranges[at].bound(index), other.ranges[at].bound(index));
                !usual.ranges[at].allows(index, values[index])
                    && (ours.high < theirs.low || theirs.high < ours.low)
            })?;
            let name = self.value_name(output, index);
            let [found, wanted] =
                [&values, &usual.values.outputs[at].values].map(|it| it[index] as f32);
            Some(format!("`{name}` is {found} and not {wanted}"))
        })
    }
}
