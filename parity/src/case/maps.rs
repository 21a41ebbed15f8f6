//! `[texture]` and the three maps of a material.

use lantern_core::{
    Arithmetic, ColorSpace, Filter, Map, MipRule, Pattern, Picture, Q30, Scene, Size, Slot,
    Texture, UvTransform, Wrap,
};

use super::scene::is_model;
use super::toml_value::{ANY, Result, Table, Value};
use super::{Reader, reach};

const MAP_KEYS: &[&str] =
    &["file", "pattern", "size", "seed", "cell", "filter", "wrap", "lod", "color_space"];
const NORMAL_MAP_KEYS: &[&str] = &["green", "scale"];

const MAX_PATTERN_SIDE: u32 = 8192;

/// Each map's table, and its slot.
const MAPS: [(&str, Slot); 4] = [
    ("texture", Slot::BaseColor),
    ("normal_map", Slot::Normal),
    ("base_color_map", Slot::BaseColor),
    ("metallic_roughness_map", Slot::MetallicRoughness),
];

fn map_keys(slot: Slot) -> Vec<&'static str> {
    [MAP_KEYS, if slot == Slot::Normal { NORMAL_MAP_KEYS } else { &[] }].concat()
}

impl Reader<'_> {
    pub(super) fn maps(
        &mut self,
        root: Table,
        scene: &mut Scene,
        transform: UvTransform,
    ) -> Result<()> {
        // A misspelt key is an error even in a map that is not used, and may be why one is missing.
        for (key, slot) in MAPS {
            root.table(key, &map_keys(slot))?;
        }
        for (key, slot) in MAPS {
            // A base colour map that no light falls on is just a texture.
            let other_name = if scene.pass.is_lit() { "texture" } else { "base_color_map" };
            let is_read = scene.pass.reads(slot) && key != other_name;
            match root.get(key) {
                _ if is_model(scene) => {
                    self.unused(root, &[key], "on a model, which has its own maps");
                }
                Some(value) if is_read => self.map(value, slot, scene, transform)?,
                None if is_read && !scene.pass.is_lit() => {
                    return Err(root
                        .require("pass")?
                        .remark(format!("this pass needs a [{key}] table")));
                }
                _ => self.unused(root, &[key], "in this pass"),
            }
        }
        Ok(())
    }

    fn map(
        &mut self,
        value: Value,
        slot: Slot,
        scene: &mut Scene,
        transform: UvTransform,
    ) -> Result<()> {
        let table = value.table(&map_keys(slot))?;
        let is_base_color = scene.pass.is_lit() && slot == Slot::BaseColor;
        let usual = if is_base_color { ColorSpace::Srgb } else { ColorSpace::Linear };
        let spaces = [("linear", ColorSpace::Linear), ("srgb", ColorSpace::Srgb)];
        let color_space = table.choice("color_space", &spaces, usual)?;
        let rule = match (self.arithmetic, color_space) {
            (Arithmetic::Precise, _) => MipRule::Area(color_space),
            (Arithmetic::Classic, ColorSpace::Linear) => MipRule::DropOdd,
            (Arithmetic::Classic, ColorSpace::Srgb) => {
                let culprit = table.get("color_space").unwrap_or(value);
                return Err(culprit.remark("classic arithmetic has no sRGB textures: set `color_space = \"linear\"`, or use precise"));
            }
        };

        let filter = table.choice("filter", &Filter::NAMED, Filter::Trilinear)?;
        let mut map = Map::new(Texture::new(self.texels(table)?, rule), filter);
        map.transform = transform;
        map.lod = table.optional("lod", |value| value.number(ANY))?;
        if !map.filter.uses_mips() {
            self.unused(table, &["lod"], "on a filter that reads only level 0");
        }
        table.update("wrap", &mut map.wrap, |value| Ok([value.choice(&Wrap::NAMED)?; 2]))?;
        reach::check_flat(scene, &map).map_err(|cause| value.remark(cause))?;

        let greens = [("up", Q30::ONE), ("down", Q30::NEG_ONE)];
        let (green, material) = (&mut scene.conventions.normal_signs[1], &mut scene.materials[0]);
        *green = table.choice("green", &greens, *green)?;
        table.update("scale", &mut material.normal_scale, |value| value.number(-100.0..=100.0))?;
        material.maps[slot as usize] = Some(map);
        Ok(())
    }

    fn texels(&mut self, table: Table) -> Result<Picture> {
        match (table.get("file"), table.get("pattern")) {
            (Some(file), None) => {
                self.unused(table, &["size", "seed", "cell"], "on a file");
                let path = self.file.folder().join(file.path()?);
                let bytes = self.reading.asset(&path).map_err(|cause| file.remark(cause))?;
                lantern_image::decode_rgba8(&bytes)
                    .map_err(|cause| file.remark(format!("{}: {cause}", path.display())))
            }
            (None, Some(pattern)) => {
                let mut pattern = pattern.choice(&Pattern::NAMED)?;
                let unused: &[_] = match &mut pattern {
                    Pattern::Noise { seed } => {
                        table.update("seed", seed, |value| value.whole(0..=u32::MAX))?;
                        &["cell"]
                    }
                    Pattern::Checker { cell } => {
                        table.update("cell", cell, |value| value.whole(1..=MAX_PATTERN_SIDE))?;
                        &["seed"]
                    }
                    _ => &["seed", "cell"],
                };
                self.unused(table, unused, "on this pattern");
                let sides = |value: Value| value.array(|side| side.whole(1..=MAX_PATTERN_SIDE));
                let size =
                    table.optional("size", sides)?.map(|[across, down]| Size::new(across, down));
                Ok(pattern.draw(size.unwrap_or(pattern.default_size())))
            }
            _ => Err(table.remark("a map needs either `file` or `pattern`")),
        }
    }
}
