//! One pixel, step by step, with the adapter's values beside the reference's.

use std::fmt::{Display, Write};

use lantern_core::{LightingTrace, MapTrace, Pixel, Q30, Rgba, Slot, Tap, Trace};
use lantern_gpu::{Device, Step};
use lantern_verdict::Error;

use crate::{Gate, SceneCase};

impl SceneCase {
    /// Every value on the way to a pixel, and the range that it may take, as a table.
    pub fn explain(
        self,
        name: &str,
        pixel: Pixel,
        device: Option<&mut Device>,
    ) -> Result<String, Error> {
        if !self.scene.size.contains(pixel) {
            return Err(Error::bad_input(format!(
                "pixel {pixel} lies outside the picture, which is {}",
                self.scene.size
            )));
        }
        let case = if device.is_some() { self } else { self.with_own_vertices() };
        let (gate, adapter) =
            (case.gate(), device.as_ref().map(|device| device.adapter().id.clone()));
        let mut sheet = Sheet { case: &case, pixel, device, text: String::new() };
        sheet.line(format!("{name}, pixel {pixel}"));
        sheet.row("", "reference", adapter.unwrap_or_default());
        match gate.reference.trace(pixel) {
            Some((fragment, trace)) => {
                if case.scene.geometry.mesh().is_some() {
                    sheet.row("triangle", fragment.triangle, "");
                }
                sheet.steps(&trace)?;
            }
            None => sheet.line("the reference draws nothing here"),
        }
        sheet.verdict(&gate)?;
        Ok(sheet.text)
    }
}

struct Sheet<'a> {
    case: &'a SceneCase,
    pixel: Pixel,
    device: Option<&'a mut Device>,
    text: String,
}

impl Sheet<'_> {
    fn steps(&mut self, trace: &Trace) -> Result<(), Error> {
        trace.maps.iter().try_for_each(|map| self.map(map))?;
        if let Some(normal) = trace.normal {
            self.line("surface");
            self.vector("  normal", normal, Step::Normal)?;
        }
        trace.lighting.iter().try_for_each(|lighting| self.lighting(lighting))?;
        self.line("colour");
        self.row("  linear", decimals(trace.color.map(|value| value.to_num::<f64>() / 255.0)), "");
        Ok(())
    }

    fn map(&mut self, map: &MapTrace) -> Result<(), Error> {
        self.line(match map.slot {
            Slot::BaseColor if !self.case.scene.pass.is_lit() => "texture",
            Slot::BaseColor => "base colour map",
            Slot::Normal => "normal map",
            Slot::MetallicRoughness => "metallic-roughness map",
            Slot::Occlusion => "occlusion map",
            Slot::Emissive => "emissive map",
        });
        self.scalars(["u", "v", "lod"], [map.uv[0], map.uv[1], map.lod], Step::UvAndLod(map.slot))?;
        for &Tap { level, texel, codes, weight } in &map.taps {
            self.row(
                &format!("  level {level} texel {texel}"),
                format!("{}  weight {weight:.4}", codes_of(codes)),
                "",
            );
        }
        self.vector("  filtered, of 255", map.filtered, Step::Texel(map.slot))
    }

    fn lighting(&mut self, lighting: &LightingTrace) -> Result<(), Error> {
        self.vector("  base colour", lighting.base_color, Step::BaseColor)?;
        self.scalars(
            ["metallic", "roughness", "n·v"],
            [lighting.metallic, lighting.roughness, lighting.n_dot_v],
            Step::Surface,
        )?;
        for (index, terms) in (0..).zip(&lighting.lights) {
            self.line(format!("light {}", index + 1));
            self.scalars(
                ["n·l", "n·h", "v·h"],
                [terms.n_dot_l, terms.n_dot_h, terms.v_dot_h],
                Step::Cosines(index),
            )?;
            if terms.n_dot_l > 0 {
                self.scalars(
                    ["D", "V", "F, dielectric"],
                    [terms.distribution, terms.visibility, terms.dielectric_fresnel],
                    Step::Terms(index),
                )?;
                self.row("  F, metal", decimals(terms.metal_fresnel.map(Q30::to_num)), "");
                self.row("  BRDF", decimals(terms.brdf.map(Q30::to_num)), "");
            }
        }
        Ok(())
    }

    fn verdict(&mut self, gate: &Gate) -> Result<(), Error> {
        let (SceneCase { scene, program, .. }, pixel) = (self.case, self.pixel);
        let draw = |device: &mut &mut Device| {
            device.run("drawing", |gpu| Ok(gpu.draw(scene, program)?.picture[pixel]))
        };
        let actual = self.device.as_mut().map(draw).transpose()?;
        self.row(
            "  pixel",
            codes_of(gate.picture()[pixel]),
            actual.map(codes_of).unwrap_or_default(),
        );

        let ranges = gate.ranges(pixel);
        self.line(format!("allowed ({gate})"));
        for (index, range) in ranges.iter().enumerate() {
            self.row(
                if index == 0 { "  range" } else { "  or" },
                format!("{} to {}", codes_of(range.low), codes_of(range.high)),
                "",
            );
        }
        match actual.and_then(|actual| ranges.iter().map(|range| range.excess(actual)).min()) {
            Some(0) => self.line("the adapter's pixel is within the range allowed"),
            Some(levels) => self.line(format!(
                "the adapter's pixel is outside the range allowed, by {levels} of 255"
            )),
            None => {}
        }
        Ok(())
    }

    fn vector(&mut self, label: &str, values: [Q30; 3], step: Step) -> Result<(), Error> {
        let probed = self.probe(step)?;
        self.row(
            label,
            decimals(values.map(Q30::to_num)),
            probed.map(decimals).unwrap_or_default(),
        );
        Ok(())
    }

    fn scalars(&mut self, labels: [&str; 3], values: [Q30; 3], step: Step) -> Result<(), Error> {
        let probed = self.probe(step)?;
        for (index, label) in labels.into_iter().enumerate() {
            let probed = probed.map(|values| decimals([values[index]])).unwrap_or_default();
            self.row(&format!("  {label}"), decimals([values[index].to_num()]), probed);
        }
        Ok(())
    }

    fn probe(&mut self, step: Step) -> Result<Option<[f64; 3]>, Error> {
        let (SceneCase { scene, program, .. }, pixel) = (self.case, self.pixel);
        self.device.as_mut().map_or(Ok(None), |device| {
            device.run("probing", |gpu| gpu.probe(scene, program, pixel, step))
        })
    }

    fn row(&mut self, label: &str, reference: impl Display, adapter: impl Display) {
        self.line(format!("{label:<28}{:<36}{adapter}", reference.to_string()).trim_end());
    }

    fn line(&mut self, line: impl Display) {
        // Writing to a `String` cannot fail.
        let _ = writeln!(self.text, "{line}");
    }
}

fn decimals<const N: usize>(values: [f64; N]) -> String {
    values.map(|value| format!("{value:.5}")).join(" ")
}

fn codes_of(pixel: Rgba) -> String {
    pixel.map(|code| format!("{code:>3}")).join(" ")
}
