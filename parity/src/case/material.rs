//! `[material]`.

use lantern_core::{Arithmetic, Diffuse, Fresnel, Q16, Scene, Visibility};

use super::Reader;
use super::scene::is_model;
use super::toml_value::{NOT_NEGATIVE, Result, Table, UNIT};

const FACTOR_KEYS: &[&str] = &["base_color", "metallic", "roughness", "emissive"];
const CHOICE_KEYS: &[&str] = &["diffuse", "fresnel", "visibility"];

impl Reader<'_> {
    pub(super) fn material(&mut self, root: Table, scene: &mut Scene) -> Result<()> {
        let table = root.table("material", &[FACTOR_KEYS, CHOICE_KEYS].concat())?;
        let conventions = &mut scene.conventions;
        conventions.diffuse = table.choice("diffuse", &Diffuse::NAMED, conventions.diffuse)?;
        conventions.fresnel = table.choice("fresnel", &Fresnel::NAMED, conventions.fresnel)?;
        let is_classic = self.arithmetic == Arithmetic::Classic;
        let usual = if is_classic { Visibility::Separable } else { conventions.visibility };
        conventions.visibility = table.choice("visibility", &Visibility::NAMED, usual)?;
        if is_classic && conventions.visibility != usual {
            let culprit = table.require("visibility")?;
            return Err(culprit.remark("classic arithmetic has only the separable term"));
        }
        if is_model(scene) {
            self.unused(table, FACTOR_KEYS, "on a model, which has its own materials");
            return Ok(());
        }
        let material = &mut scene.materials[0];
        table.update("base_color", &mut material.base_color, |value| value.numbers(UNIT))?;
        table.update("metallic", &mut material.metallic, |value| value.number(UNIT))?;
        table.update("emissive", &mut material.emissive, |value| value.numbers(NOT_NEGATIVE))?;
        let Some(value) = table.get("roughness") else { return Ok(()) };
        material.roughness = value.number(NOT_NEGATIVE)?;
        if material.roughness > 1 {
            self.warn(&value.remark("roughness is clamped to 1"));
        }
        if self.arithmetic == Arithmetic::Classic && material.roughness < Q16::lit("0.3") {
            let advice = "classic arithmetic is inaccurate below roughness 0.3 (about 22 levels off at 0.1, and useless below 0.0625): use `arithmetic = \"precise\"`";
            self.warn(&value.remark(advice));
        }
        Ok(())
    }
}
