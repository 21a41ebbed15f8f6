//! What a depth bias adds to a triangle's depths.
//!
//! <https://registry.khronos.org/vulkan/specs/latest/html/vkspec.html#primsrast-depthbias-computation>

use lantern_sampling::DepthBias;

use super::doubt::{Doubts, is_clipped};
use super::figure::Figure;
use super::varying::{gradient, gradient_error};
use super::{Drawing, Estimate};

impl Figure {
    /// The plain value alone.
    #[inline]
    pub(super) fn bias(&self, bias @ DepthBias { units, slope }: DepthBias) -> f64 {
        if bias == DepthBias::default() {
            return 0.0;
        }
        let [x, y] = self.depth_gradient();
        f64::from(units) * last_place(self.furthest_depth()) + f64::from(slope.0) * x.max(y)
    }

    /// `depth` with the bias. A GPU takes the slope along the steeper axis or the steepest way, and it may look for the
    /// furthest depth before or after it clips. SwiftShader looks among one corner's depth and the differences from that,
    /// and so may be off by a factor of two.
    #[inline]
    pub(super) fn biased(
        &self,
        (drawing, doubts): (&Drawing, Option<&Doubts>),
        bias @ DepthBias { units, slope }: DepthBias,
        depth: Estimate,
    ) -> Estimate {
        if bias == DepthBias::default() {
            return depth;
        }
        let bias = self.bias(bias);
        let value = depth.value + bias;
        let Some(doubts) = doubts else { return Estimate { value, ..depth } };
        let furthest = self.furthest_depth();
        let ends = match is_clipped(drawing, &self.places) {
            true => [depth.value - depth.spread(), 2.0 * self.corner_depths().fold(1.0, f64::max)],
            false => [furthest * (1.0 - 1e-4), furthest * (1.0 + 1e-4)],
        };
        let [least, most] = [ends[0] / 2.0, ends[1]].map(|it| last_place(it.max(0.0)));
        let errors = doubts.errors_over_w(drawing, self, Some(2), depth.value);
        let [x, y] = self.depth_gradient();
        let of_slope = x.hypot(y) - x.max(y)
            + gradient_error(drawing, self, doubts, (self.places.map(|it| it.z), errors));
        let of_slope = if slope == 0.0 { 0.0 } else { f64::from(slope.0.abs()) * of_slope };
        let rounding = f64::from(f32::EPSILON) * (value.abs() + bias.abs());
        let rest = depth.rest + f64::from(units).abs() * (most - least) + of_slope + rounding;
        Estimate { value, rest, ..depth }
    }

    fn depth_gradient(&self) -> [f64; 2] {
        gradient(self, self.places.map(|it| it.z)).map(f64::abs)
    }

    fn corner_depths(&self) -> impl Iterator<Item = f64> {
        self.places.into_iter().map(|it| (it.z / it.w).abs())
    }

    fn furthest_depth(&self) -> f64 {
        self.corner_depths().fold(0.0, f64::max).min(1.0)
    }
}

impl Drawing {
    /// What it adds to the depth that the draw before it has left of the same surface.
    pub(super) fn further_bias(&self) -> DepthBias {
        let own = self.state.depth_bias;
        let theirs = self.canvas.earlier.last().map_or(own, |it| it.drawing.state.depth_bias);
        DepthBias { units: own.units.saturating_sub(theirs.units), slope: own.slope - theirs.slope }
    }
}

fn last_place(depth: f64) -> f64 {
    let depth = (depth as f32).min(f32::MAX / 2.0);
    f64::from(depth.next_up() - depth)
}
