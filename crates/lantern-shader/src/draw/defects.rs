//! What some adapters draw against the specifications. No range allows for that, and it is no fault of a shader.
//!
//! <https://docs.vulkan.org/spec/latest/chapters/primsrast.html#primsrast-polygons-basic>

use itertools::Itertools;
use lantern_interp::{Argument, Drawing, Site, Varying};
use lantern_sampling::{Compare, Primitive};

use crate::Launch;

/// SwiftShader projects a corner to 32-bit integers before it clips. One so many views away is near their end.
const FURTHEST_CORNER: f64 = 1e5;

struct Defect {
    /// Words, one of which is in the id of each adapter that has it.
    adapters: &'static [&'static str],
    /// What such an adapter does.
    deed: &'static str,
    may_show: fn(&Exposure) -> bool,
}

const MESA: &[&str] = &["lavapipe", "llvmpipe"];
const SWIFTSHADER: &[&str] = &["swiftshader"];

const DEFECTS: [Defect; 7] = [
    Defect {
        adapters: MESA,
        deed: "divides a `centroid` or `sample` varying by the w of the pixel's centre",
        may_show: |it| it.is_multisampled() && it.has_perspective(|site| site != Site::Centre),
    },
    Defect {
        adapters: MESA,
        deed: "clips a `linear` varying by its share along x, even on an edge that runs along y",
        may_show: |it| {
            it.reads(|varying| matches!(varying, Varying::Smooth { is_perspective: false, .. }))
                && it.is_clipped()
        },
    },
    Defect {
        adapters: SWIFTSHADER,
        deed: "divides a sample's varyings by the w of the pixel's centre",
        may_show: |it| it.drawing.is_per_sample && it.has_perspective(|_| true),
    },
    Defect {
        adapters: SWIFTSHADER,
        deed: "takes a sample's depth at its mirror image in the pixel",
        may_show: |it| {
            let test = it.drawing.state.depth.map_or(Compare::Always, |it| it.compare);
            it.is_multisampled() && !matches!(test, Compare::Always | Compare::Never)
        },
    },
    Defect {
        adapters: SWIFTSHADER,
        deed: "overflows on a corner that lies very far out of view",
        may_show: |it| {
            it.corners().any(|[x, y, _, w]| x.abs().max(y.abs()) > FURTHEST_CORNER * w.abs())
        },
    },
    Defect {
        adapters: SWIFTSHADER,
        deed: "drops a line that has an end behind the eye",
        may_show: |it| {
            it.drawing.state.primitive == Primitive::Line && it.corners().any(|[.., w]| w <= 0.0)
        },
    },
    Defect {
        adapters: &["gl-"],
        deed: "takes a `flat` varying from the last corner, as wgpu leaves OpenGL to do",
        may_show: |it| {
            it.reads(|varying| matches!(varying, Varying::Flat { is_either: false, .. }))
        },
    },
];

/// What a draw asks of a rasteriser.
struct Exposure<'a> {
    drawing: &'a Drawing,
    /// Those that the result may depend on.
    varyings: Vec<Varying>,
}

impl Exposure<'_> {
    fn corners(&self) -> impl Iterator<Item = [f64; 4]> {
        self.drawing.vertices.positions()
    }

    fn reads(&self, test: impl Fn(Varying) -> bool) -> bool {
        self.varyings.iter().copied().any(test)
    }

    fn is_multisampled(&self) -> bool {
        self.drawing.state.samples > 1
    }

    /// Whether w varies, and some varying at such a site is divided by it.
    fn has_perspective(&self, test: fn(Site) -> bool) -> bool {
        self.reads(
            |it| matches!(it, Varying::Smooth { is_perspective: true, site, .. } if test(site)),
        ) && !self.corners().map(|[.., w]| w).all_equal()
    }

    fn is_clipped(&self) -> bool {
        !self.corners().all(|[x, y, z, w]| x.abs().max(y.abs()) <= w && (0.0..=w).contains(&z))
    }
}

impl Launch {
    /// What the adapter with this id is known to do wrong, if it may show in this draw.
    pub fn defect_of(&self, adapter: &str) -> Option<&'static str> {
        let (drawing, stage) = (self.inputs.work.raster()?.drawing(), self.vertex.as_ref()?);
        let varyings = stage.link.arguments.iter().enumerate().filter_map(|(at, it)| match it {
            Argument::Varying(varying) if self.program().reads_argument(at) => Some(*varying),
            _ => None,
        });
        let exposure = Exposure { drawing, varyings: varyings.collect() };
        let mut own = DEFECTS.iter().filter(|it| it.adapters.iter().any(|it| adapter.contains(it)));
        own.find(|it| (it.may_show)(&exposure)).map(|it| it.deed)
    }
}
