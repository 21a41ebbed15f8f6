//! `[[light]]`.

use lantern_core::{Light, Q16};

use super::Reader;
use super::toml_value::{NOT_NEGATIVE, Result, Table};

const MAX_LIGHTS: usize = 4096;

impl Reader<'_> {
    pub(super) fn lights(&self, root: Table) -> Result<Vec<Light>> {
        let light = |table: Table| {
            Ok(Light {
                direction: self.direction(table.require("direction")?)?,
                color: table
                    .optional("color", |value| value.numbers(NOT_NEGATIVE))?
                    .unwrap_or([Q16::ONE; 3]),
                intensity: table
                    .optional("intensity", |value| value.number(NOT_NEGATIVE))?
                    .unwrap_or(Q16::ONE),
            })
        };
        root.optional("light", |value| value.at_most(MAX_LIGHTS))?;
        let tables = root.tables("light", &["direction", "color", "intensity"])?;
        tables.into_iter().map(light).collect()
    }
}
