//! Texture reads, through the one model of a legal sampler.

use std::array::from_fn;

use lantern_sampling::{Interval, Texture, allowed, sample};

use super::cell::{Cell, Flaw};
use super::log::Detail;
use super::machine::Machine;
use super::precision::Precision;
use crate::code::Node;
use crate::image::{ImageKind, ImageOp, Sampling, needs_lod};
use crate::{HazardKind, Scalar};

/// A load whose coordinates may reach more texels than this has no bound.
const MOST_TEXELS: f64 = 32.0;

/// A larger level overflows in Mesa before it is clamped.
const LARGEST_LOD: f64 = 32768.0;

/// Ranges are None where there is no bound.
struct Answer {
    values: [f64; 4],
    ranges: Option<[Interval; 4]>,
    flaw: Flaw,
}

impl Machine<'_> {
    pub(super) fn image(&mut self, node: &Node, image: &ImageOp, lane: usize) -> [Cell; 4] {
        let index = self.operand(node, 0, lane);
        let answer = self.run.inputs.texture(image.texture, index.value).and_then(|texture| {
            match image.kind {
                ImageKind::Load => {
                    self.load_texel(texture, from_fn(|at| self.operand(node, at + 1, lane)))
                }
                ImageKind::Sample(sampling) => self.sample(node, texture, sampling),
                query => {
                    let level = self.operand(node, 1, lane);
                    let [x, y, z] = query.answer(texture, level.value)?.map(f64::from);
                    let values = [x, y, z, 0.0];
                    let ranges = level.is_exact().then(|| values.map(Interval::point));
                    Some(Answer { values, ranges, flaw: level.flaw })
                }
            }
        });
        let Some(Answer { values, ranges, flaw }) = answer else {
            let flaws = (0..node.operands.len()).map(|at| self.operand(node, at, lane).flaw);
            let earlier = flaws.max().filter(|flaw| flaw.event().is_some());
            let flaw = earlier
                .unwrap_or_else(|| self.arithmetic.raise(HazardKind::OutOfBounds, Detail::None));
            return [Cell::spoilt(0, flaw); 4];
        };
        from_fn(|channel| {
            let value = image.scalar.bits(values[channel]);
            let cell = match ranges.map(|ranges| ranges[channel]).filter(|_| index.is_exact()) {
                Some(range) if range.low == range.high && !range.is_finite() => {
                    Cell::new(range, value, flaw)
                }
                Some(range) if range.is_finite() && image.scalar.is_float() => {
                    self.arithmetic.opaque(Precision::of(image.scalar).outward(range), value, &[])
                }
                Some(range) if range.is_finite() => self.arithmetic.opaque(range, value, &[]),
                _ => self.arithmetic.lost(value),
            };
            cell.with_flaw(flaw.max(index.flaw))
        })
    }

    /// `at` is x, y, z, the level and the sample.
    fn load_texel(&self, texture: &Texture, at: [Cell; 5]) -> Option<Answer> {
        let [x, y, z, level, sample] = at.map(|cell| cell.value);
        let values = texture.load([x, y, z], level, sample)?;
        let flaw = at.iter().map(|cell| cell.flaw).max().unwrap_or_default();
        let counts = at.map(|cell| cell.range.width() + 1.0);
        let texels: f64 = counts.iter().product();
        let candidate = |mut index: u32| {
            let [x, y, z, level, sample] = from_fn(|axis| {
                let step = index % counts[axis] as u32;
                index /= counts[axis] as u32;
                (at[axis].range.low as i32 as u32).wrapping_add(step)
            });
            texture.load_range(self.arithmetic.profile.sampler(), [x, y, z], level, sample)
        };
        let hull = |all: [Interval; 4], index| {
            candidate(index).map(|it| from_fn(|at| all[at].hull(it[at])))
        };
        let ranges =
            (texels <= MOST_TEXELS).then(|| (1..texels as u32).try_fold(candidate(0)?, hull));
        Some(Answer { values, ranges: ranges.flatten(), flaw })
    }

    fn sample(&mut self, node: &Node, texture: &Texture, sampling: Sampling) -> Option<Answer> {
        let lane = self.arithmetic.at.lane;
        let index = self.operand(node, 1, lane);
        let sampler = self.run.inputs.sampler(sampling.sampler, index.value)?;
        let mut cells: [_; Sampling::MOST_OPERANDS] =
            from_fn(|at| self.operand(node, at + 2, lane));
        let cells = &mut cells[..node.operands.len() - 2];
        if !needs_lod(texture, sampler) {
            cells[Sampling::LOD..].fill(Cell::default());
        }
        self.arithmetic.tighten(cells);
        let flaw = cells.iter().map(|cell| cell.flaw).fold(index.flaw, Flaw::max);
        let read = sampling.read(cells, |cell| Scalar::F32.number(cell.value));
        let values = sample(texture, sampler, &read.map(|cell| Scalar::F32.number(cell.value)));
        let is_known = !flaw.spoils()
            && cells[Sampling::LOD].range.magnitude() <= LARGEST_LOD
            && index.is_exact()
            && cells[Sampling::LAYER].is_exact();
        let model = self.arithmetic.profile.sampler();
        let ranges = is_known
            .then(|| allowed(model, texture, sampler, &read.map(|it| self.arithmetic.range(&it))));
        Some(Answer { values, ranges, flaw })
    }
}
