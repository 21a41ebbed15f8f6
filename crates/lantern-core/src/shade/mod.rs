//! Shades spans of pixels, one stage at a time.
//!
//! Each stage is a short loop over the span's packets, so its set-up is paid once for the span and
//! the processor can overlap one packet with the next.

mod axis;
pub(crate) mod brdf;
mod corners;
mod encode;
pub(crate) mod lod;
pub(crate) mod normal_map;
mod pbr;
mod plane;
mod read;
pub(crate) mod sample;
mod sampler;
mod shape;
mod trace;
mod triangle;

pub use encode::Encoding;
pub use trace::{LightingTrace, MapTrace, Tap, Terms, Trace};

use crate::lanes::{Fx, LANES, Machine, Mask, Vec3, Wide, stage};
use crate::{Geometry, Material, Pass, Pixel, Q30, Rgba, Scene, Slot, Variation};

/// Pixels in a span: enough to repay the set-up of a stage, and few enough to stay in the cache.
pub(crate) const SPAN: usize = 16 * LANES;

/// A pixel, and the surface to shade there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fragment {
    /// Where.
    pub pixel: Pixel,
    /// Which triangle, if the shape has any.
    pub triangle: u32,
    /// How far the normal may be off, in radians. See [`Variation::tilt`].
    pub tilt: Q30,
}

impl Fragment {
    /// A fragment whose normal is exact.
    #[inline]
    pub fn new(pixel: Pixel, triangle: u32) -> Self {
        Self { pixel, triangle, tilt: Q30::ZERO }
    }
}

/// A shaded fragment, before it is rounded to a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shaded {
    /// Red, green and blue with 255 as full scale, neither clamped nor encoded.
    pub color: [Q30; 3],
    /// At least 0 where the fragment is drawn: its margin inside a sphere's rim or a mask's cutoff.
    pub presence: Q30,
    /// The shading normal, in the passes that have one.
    pub normal: [Q30; 3],
}

/// What is common to the pixels of a span.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) pass: Pass,
    pub(crate) material: &'a Material,
    pub(crate) variation: &'a Variation,
    /// The [`lod::flat_footprint`] of each slot's map, if the shape is flat.
    pub(crate) flat_footprints: &'a [Q30; Slot::ALL.len()],
}

impl Job<'_> {
    /// Whether the pass reads the material's map in `slot`.
    fn reads(&self, slot: Slot) -> bool {
        let is_mask = slot == Slot::BaseColor && self.material.alpha_cutoff.is_some();
        (self.pass.reads(slot) || is_mask) && self.material.map(slot).is_some()
    }
}

/// One set of texture coordinates, with its derivatives along the screen's x and y.
#[derive(Clone, Copy)]
pub(crate) struct Coordinates<M: Machine> {
    uv: [Fx<M>; 2],
    slopes: [[Fx<Wide<M>>; 2]; 2],
    /// How far short of its real value the precise arithmetic may have left `uv`.
    loss: Fx<Wide<M>>,
}

/// Eight pixels on their way through the stages.
#[derive(Clone, Copy)]
pub(crate) struct Packet<M: Machine> {
    centre: [Fx<M>; 2],
    triangles: [u32; LANES],
    tilt: Fx<M>,

    weights: plane::Weights<M>,
    coordinates: [Coordinates<M>; 2],
    /// The share by which 1/w changes from one pixel to its diagonal neighbour.
    foreshortening: Fx<Wide<M>>,
    /// The reciprocal of the triangle's least height, in pixels.
    thinness: Fx<Wide<M>>,
    tangent: Vec3<M>,
    bitangent: Vec3<M>,
    normal: Vec3<M>,
    view: Vec3<M>,
    vertex_color: [Fx<M>; 4],
    presence: Fx<M>,

    /// The square of the longer side of the footprint in the map that is being sampled.
    squared_footprint: Fx<Wide<M>>,
    lod: Fx<M>,
    /// What is still to be added to `lod`. See [`lod::begin_log2`].
    lod_rest: Fx<M>,
    read: read::Read<M>,
    /// Each slot's filtered texel, from 0 to 255.
    texels: [[Fx<M>; 4]; Slot::ALL.len()],
    surface: brdf::Surface<M>,
    color: Vec3<M>,
}

impl<M: Machine> Packet<M> {
    #[inline(always)]
    fn new(machine: M) -> Self {
        let (zero, wide) = (Fx::new(machine, 0), Fx::new(machine.wide(), 0));
        let origin = Vec3::grey(zero);
        Self {
            centre: [zero; 2],
            triangles: [0; LANES],
            tilt: zero,
            weights: plane::Weights::blank(wide),
            coordinates: [Coordinates { uv: [zero; 2], slopes: [[wide; 2]; 2], loss: wide }; 2],
            foreshortening: wide,
            thinness: wide,
            tangent: origin,
            bitangent: origin,
            normal: origin,
            view: Vec3::splat(machine, [0, 0, 1]),
            vertex_color: [zero + 1; 4],
            presence: zero,
            squared_footprint: wide,
            lod: zero,
            lod_rest: zero,
            read: read::Read::blank(zero),
            texels: [[zero; 4]; Slot::ALL.len()],
            surface: brdf::Surface::blank(zero),
            color: origin,
        }
    }

    /// A map's red, green and blue, from 0 to 1.
    #[inline(always)]
    fn texel(&self, slot: Slot) -> Vec3<M> {
        self.codes(slot) / 255
    }

    #[inline(always)]
    fn codes(&self, slot: Slot) -> Vec3<M> {
        let [red, green, blue, _] = self.texels[slot as usize];
        Vec3::new(red, green, blue)
    }

    #[inline(always)]
    fn drawn(&self) -> Mask<M> {
        !self.presence.below(0)
    }
}

/// Up to [`SPAN`] pixels of one material: load them, shade them, read them, and use it again for
/// the same scene.
pub(crate) struct Span<M: Machine> {
    machine: M,
    packets: Vec<Packet<M>>,
    used: usize,
    recent_plane: Option<plane::Plane<M>>,
}

impl<M: Machine> Span<M> {
    /// Room for `pixels`, or for a whole span if that is fewer.
    pub(crate) fn new(machine: M, pixels: usize) -> Self {
        let packets = [Packet::new(machine)].repeat(pixels.min(SPAN).div_ceil(LANES));
        Self { machine, packets, used: 0, recent_plane: None }
    }

    /// Names the triangle of every row that is drawn from here on.
    pub(crate) fn set_triangle(&mut self, triangle: u32) {
        let zero = Fx::new(self.machine, 0);
        for packet in &mut self.packets {
            (packet.triangles, packet.tilt) = ([triangle; LANES], zero);
        }
    }

    /// Loads, shades and stores any number of `pixels` of a row, from `first` rightward.
    pub(crate) fn draw_row(&mut self, job: &Job, first: Pixel, pixels: &mut [Rgba]) {
        let encoding = Encoding::of(job.pass, job.material);
        for (x, pixels) in (first.x..).step_by(SPAN).zip(pixels.chunks_mut(SPAN)) {
            self.load_row(Pixel { x, ..first }, pixels.len());
            self.shade(job);
            self.store(encoding, pixels);
        }
    }

    /// Takes `count` pixels of a row, from `first` rightward.
    fn load_row(&mut self, first: Pixel, count: usize) {
        let machine = self.machine;
        self.used = count.div_ceil(LANES);
        stage!(machine, {
            let y = Fx::new(machine, first.y as i32) + HALF;
            let mut x = Fx::from_bits(machine, DOUBLED_CENTRES, 1) + first.x as i32;
            for packet in &mut self.packets[..self.used] {
                packet.centre = [x, y];
                x = x + LANES as i32;
            }
        });
    }

    /// Takes a packet's worth of pixels for each of `strips`, from its own rightward.
    pub(crate) fn load_strips(&mut self, strips: &[Fragment]) {
        let machine = self.machine;
        self.used = strips.len();
        stage!(machine, {
            let centres = Fx::from_bits(machine, DOUBLED_CENTRES, 1);
            for (packet, Fragment { pixel, triangle, .. }) in self.packets.iter_mut().zip(strips) {
                packet.centre = [centres + pixel.x as i32, Fx::new(machine, pixel.y as i32) + HALF];
                (packet.triangles, packet.tilt) = ([*triangle; LANES], Fx::new(machine, 0));
            }
        });
    }

    /// Takes pixels from anywhere. Spare lanes repeat the last one.
    pub(crate) fn load(&mut self, fragments: &[Fragment]) {
        let machine = self.machine;
        self.used = fragments.len().div_ceil(LANES);
        stage!(machine, {
            for (packet, fragments) in self.packets.iter_mut().zip(fragments.chunks(LANES)) {
                let (mut x, mut y, mut tilt) = ([0; LANES], [0; LANES], [Q30::ZERO; LANES]);
                for lane in 0..LANES {
                    let fragment = &fragments[lane.min(fragments.len() - 1)];
                    (x[lane], y[lane]) = (fragment.pixel.x as i32, fragment.pixel.y as i32);
                    (packet.triangles[lane], tilt[lane]) = (fragment.triangle, fragment.tilt);
                }
                packet.centre =
                    [Fx::from_bits(machine, x, 0) + HALF, Fx::from_bits(machine, y, 0) + HALF];
                packet.tilt = Fx::from_fn(machine, |lane| tilt[lane]);
            }
        });
    }

    /// Runs the job's pass over the loaded pixels.
    pub(crate) fn shade(&mut self, job: &Job) {
        let (machine, packets) = (self.machine, &mut self.packets[..self.used]);
        match &job.scene.geometry {
            Geometry::Screen(frame) => {
                shape::screen(machine, job, packets);
                shape::flat_frame(machine, job, frame, packets);
            }
            Geometry::Sphere => shape::sphere(machine, job, packets),
            Geometry::Mesh(mesh, frame) => {
                triangle::interpolate(machine, job, mesh, &mut self.recent_plane, packets);
                shape::flat_frame(machine, job, frame, packets);
            }
            Geometry::Model(mesh) => {
                triangle::interpolate(machine, job, mesh, &mut self.recent_plane, packets);
            }
        }
        for slot in Slot::ALL {
            if let Some(map) = job.material.map(slot).filter(|_| job.reads(slot)) {
                sample::sample(machine, job, slot, map, packets);
            }
        }
        if let Geometry::Model(_) = job.scene.geometry {
            sample::mask(machine, job, packets);
        }
        match job.pass {
            Pass::Filter => sample::show(machine, job, packets),
            Pass::NormalMap => {
                normal_map::bend(machine, job, packets);
                normal_map::show(machine, packets);
            }
            Pass::Pbr => {
                normal_map::bend(machine, job, packets);
                pbr::light(machine, job, packets);
            }
        }
    }

    /// Takes back what a rim or a mask has cut away.
    pub(crate) fn draw_all(&mut self) {
        let inside = Fx::new(self.machine, 0);
        self.packets.iter_mut().for_each(|packet| packet.presence = inside);
    }

    /// Rounds the shaded pixels into `pixels`.
    pub(crate) fn store(&self, encoding: Encoding, pixels: &mut [Rgba]) {
        encode::store(self.machine, encoding, &self.packets[..self.used], pixels);
    }

    /// The shaded pixels as they are, spare lanes included.
    pub(crate) fn read(&self) -> impl Iterator<Item = Shaded> {
        (0..self.used * LANES).map(|index| {
            let (packet, lane) = (&self.packets[index / LANES], index % LANES);
            Shaded {
                color: packet.color.lane(lane),
                presence: packet.presence.lane(lane),
                normal: packet.normal.lane(lane),
            }
        })
    }
}

const DOUBLED_CENTRES: [i32; LANES] = [1, 3, 5, 7, 9, 11, 13, 15];
const HALF: Q30 = Q30::lit("0.5");
