//! `[[light]]`.

use lantern_core::{Light, Q16};

use super::Reader;
use super::toml_value::{NOT_NEGATIVE, Result, Table};

const MAX_LIGHTS: usize = 4096;

impl Reader<'_> {
    pub(super) fn lights(&self, root: Table) -> Result<Vec<Light>> {
        let light = |table: Table| {
            let direction = self.direction(table.require("direction")?)?;
            let mut light = Light { direction, color: [Q16::ONE; 3], intensity: Q16::ONE };
            table.update("color", &mut light.color, |value| value.numbers(NOT_NEGATIVE))?;
            table.update("intensity", &mut light.intensity, |value| value.number(NOT_NEGATIVE))?;
            Ok(light)
        };
        root.optional("light", |value| value.at_most(MAX_LIGHTS))?;
        let tables = root.tables("light", &["direction", "color", "intensity"])?;
        tables.into_iter().map(light).collect()
    }
}
