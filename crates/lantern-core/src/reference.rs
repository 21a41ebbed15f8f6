//! The reference renderer: whole pictures, and single fragments under a variation.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::lanes::{LANES, Machine, on_machine};
use crate::raster::{Raster, Tiles, Visible};
use crate::shade::{Job, SPAN, Span};
use crate::{
    Contender, Encoding, Fragment, Geometry, Material, Pass, Picture, Pixel, Q30, Rgba, Scene,
    Shaded, Slot, Trace, Variation, VectorLevel, flat_footprint,
};

/// Rows of a screen or a sphere that one thread takes at a time.
const BAND: u32 = 32;

/// Columns of one triangle that are drawn row by row. With more, a rotated map would leave the cache
/// between one row and the next.
const WIDEST_RUN: usize = 256;

/// Fragments are asked about in batches, which are too small to repay the making of a whole span.
const SHORT_SPAN: usize = SPAN / 2;

/// The picture that `scene` should give. Its bytes are the same on every machine.
pub fn render(scene: &Scene) -> Picture {
    Reference::new(scene.clone()).render()
}

/// A scene, ready to be drawn and to be asked about its pixels.
#[derive(Clone)]
pub struct Reference {
    scene: Scene,
    tiles: Option<Arc<Tiles>>,
    /// Their roots are too slow to take for every span.
    flat_footprints: [Q30; Slot::ALL.len()],
    level: VectorLevel,
}

/// Where shaded fragments go. A closure cannot take a span of every machine.
enum Sink<'a> {
    Shaded(&'a mut Vec<Shaded>),
    Colors(&'a mut [Rgba]),
}

impl Reference {
    /// Sorts the scene's triangles by where they lie.
    pub fn new(scene: Scene) -> Self {
        let tiles = scene.geometry.mesh().map(|mesh| Arc::new(Tiles::new(mesh, scene.size)));
        Self::with_tiles(scene, tiles)
    }

    fn with_tiles(scene: Scene, tiles: Option<Arc<Tiles>>) -> Self {
        let flat = tiles.is_none().then(|| &scene.materials[0]);
        let footprint = |slot| Some(flat_footprint(scene.size, flat?.map(slot)?));
        let flat_footprints = Slot::ALL.map(|slot| footprint(slot).unwrap_or_default());
        Self { scene, tiles, flat_footprints, level: VectorLevel::best() }
    }

    /// The same reference on other instructions, which changes nothing but its speed.
    #[must_use]
    pub fn on(self, level: VectorLevel) -> Self {
        Self { level, ..self }
    }

    /// The reference of an edited scene. It is cheap if the size and the mesh are left alone.
    #[must_use]
    pub fn edited(&self, edit: impl FnOnce(&mut Scene)) -> Self {
        let mut scene = self.scene.clone();
        edit(&mut scene);
        let layout = |scene: &Scene| (scene.size, scene.geometry.mesh().map(Arc::as_ptr));
        match layout(&scene) == layout(&self.scene) {
            true => Self::with_tiles(scene, self.tiles.clone()).on(self.level),
            false => Self::new(scene).on(self.level),
        }
    }

    /// What it draws.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The whole picture.
    pub fn render(&self) -> Picture {
        let mut picture = Picture::blank(self.scene.size);
        let rows = self.tiles.as_ref().map_or(BAND, |tiles| tiles.side());
        let bands = picture.pixels_mut().par_chunks_mut((rows * self.scene.size.width) as usize);
        bands.enumerate().for_each(|(band, pixels)| {
            let top = band as u32 * rows;
            on_machine!(self.level.0, self.scene.arithmetic, machine => match self.raster() {
                Some(raster) => self.draw_triangles(machine, &raster, top, pixels),
                None => self.draw_rows(machine, top, pixels),
            });
        });
        picture
    }

    /// Shades fragments, drawn or not, under a variation. Classic arithmetic heeds only its `shift`.
    ///
    /// It is quickest when those of one material stand together.
    pub fn shade(&self, fragments: &[Fragment], variation: &Variation) -> Vec<Shaded> {
        let mut shaded = Vec::with_capacity(fragments.len());
        self.shade_pass(self.scene.pass, fragments, variation, Sink::Shaded(&mut shaded));
        shaded
    }

    /// The same, rounded as a picture's pixels are, which is much quicker to read. All are opaque.
    pub fn colors(&self, fragments: &[Fragment], variation: &Variation) -> Vec<Rgba> {
        let mut colors = vec![[0; 4]; fragments.len()];
        self.shade_pass(self.scene.pass, fragments, variation, Sink::Colors(&mut colors));
        colors
    }

    /// The triangles within `reach` of each pixel's centre, at most 1/16 pixel, in the order of `pixels`.
    pub fn contenders(&self, pixels: &[Pixel], reach: Q30) -> Vec<Contender> {
        self.raster().map(|raster| raster.contenders(pixels, reach)).unwrap_or_default()
    }

    /// The fragment that the picture shows at `pixel`, and its steps; `None` where nothing is drawn.
    pub fn trace(&self, pixel: Pixel) -> Option<(Fragment, Trace)> {
        let fragment = match self.raster() {
            Some(raster) => {
                let side = raster.tiles.side();
                let corner = Pixel { x: pixel.x / side * side, y: pixel.y / side * side };
                self.visible(&raster, corner).at(pixel)?
            }
            None => Some(Fragment::new(pixel, 0)).filter(|&only| self.alpha_test(&[only])[0])?,
        };
        let job = self.job(self.scene.material_of(fragment.triangle));
        let trace = on_machine!(self.level.0, self.scene.arithmetic, machine => {
            let mut span = Span::new(machine, 1);
            span.load(&[fragment]);
            span.shade(&job);
            span.trace(&job)
        });
        Some((fragment, trace))
    }

    fn draw_rows<M: Machine>(&self, machine: M, top: u32, pixels: &mut [Rgba]) {
        let (job, width) = (self.job(&self.scene.materials[0]), self.scene.size.width as usize);
        let mut span = Span::new(machine, width);
        for (y, row) in (top..).zip(pixels.chunks_mut(width)) {
            let columns = self.columns_to_shade(y);
            span.draw_row(&job, Pixel { x: columns.start as u32, y }, &mut row[columns]);
        }
    }

    /// Leaves out the corners around a sphere, with room for any rounding of its rim.
    fn columns_to_shade(&self, row: u32) -> Range<usize> {
        let size = self.scene.size;
        let mut margin = 0;
        if let Geometry::Sphere = self.scene.geometry {
            let y = Q30::from(2 * row + 1) / i64::from(size.height) - Q30::ONE;
            let half_chord = Q30::sqrt(const { Q30::lit("1.001") } - y * y);
            margin = ((Q30::ONE - half_chord) * i64::from(size.width) / 2).saturating_to_num();
        }
        margin..size.width as usize - margin
    }

    fn draw_triangles<M: Machine>(
        &self,
        machine: M,
        raster: &Raster,
        top: u32,
        pixels: &mut [Rgba],
    ) {
        let (width, side) = (self.scene.size.width as usize, raster.tiles.side() as usize);
        let corner = |left: usize| Pixel { x: left as u32, y: top };
        let mut tiles =
            (0..width).step_by(side).map(|left| (left, raster.filling(corner(left)))).peekable();
        let mut span = Span::new(machine, SPAN);
        while let Some((left, filling)) = tiles.next() {
            let Some(triangle) = filling else {
                self.draw_tile(&mut span, self.visible(raster, corner(left)), top, pixels);
                continue;
            };
            let mut right = left + side;
            while right - left < WIDEST_RUN && tiles.next_if(|&(_, next)| next == filling).is_some()
            {
                right += side;
            }
            let job = self.job(self.scene.material_of(triangle));
            span.set_triangle(triangle);
            for (y, row) in (top..).zip(pixels.chunks_mut(width)) {
                span.draw_row(&job, Pixel { x: left as u32, y }, &mut row[left..right.min(width)]);
            }
        }
    }

    /// Draws what is seen in one tile of the rows from `top` down.
    fn draw_tile<M: Machine>(
        &self,
        span: &mut Span<M>,
        visible: Visible,
        top: u32,
        pixels: &mut [Rgba],
    ) {
        let Visible { mut strips, mut singles } = visible;
        let (size, mut colors) = (self.scene.size, [[0; 4]; SPAN]);
        let place = |Fragment { pixel, .. }: &Fragment| {
            size.index_of(Pixel { x: pixel.x, y: pixel.y - top })
        };
        if let Some(mesh) = self.scene.geometry.mesh().filter(|_| self.scene.materials.len() > 1) {
            let material = |seen: &Fragment| mesh.triangles[seen.triangle as usize].material;
            strips.sort_by_key(material);
            singles.sort_by_key(material);
        }
        for (material, strips) in self.spans(&strips, SPAN / LANES) {
            span.load_strips(strips);
            span.shade(&self.job(material));
            span.store(
                Encoding::of(self.scene.pass, material),
                &mut colors[..strips.len() * LANES],
            );
            for (strip, colors) in strips.iter().zip(colors.as_chunks::<LANES>().0) {
                pixels[place(strip)..][..LANES].copy_from_slice(colors);
            }
        }
        for (material, singles) in self.spans(&singles, SPAN) {
            span.load(singles);
            span.shade(&self.job(material));
            span.store(Encoding::of(self.scene.pass, material), &mut colors[..singles.len()]);
            for (single, color) in singles.iter().zip(colors) {
                pixels[place(single)] = color;
            }
        }
    }

    fn visible(&self, raster: &Raster, corner: Pixel) -> Visible {
        raster.visible(corner, |masked| self.alpha_test(masked))
    }

    /// Which fragments are drawn. The filter pass is the cheapest that can tell.
    fn alpha_test(&self, fragments: &[Fragment]) -> Vec<bool> {
        let mut shaded = Vec::with_capacity(fragments.len());
        self.shade_pass(Pass::Filter, fragments, &Variation::NONE, Sink::Shaded(&mut shaded));
        shaded.iter().map(|shaded| shaded.presence >= 0).collect()
    }

    fn shade_pass(
        &self,
        pass: Pass,
        fragments: &[Fragment],
        variation: &Variation,
        mut sink: Sink,
    ) {
        on_machine!(self.level.0, self.scene.arithmetic, machine => {
            let mut span = Span::new(machine, fragments.len().min(SHORT_SPAN));
            for (material, fragments) in self.spans(fragments, SHORT_SPAN) {
                span.load(fragments);
                span.shade(&Job { pass, variation, ..self.job(material) });
                match &mut sink {
                    Sink::Shaded(shaded) => shaded.extend(span.read().take(fragments.len())),
                    Sink::Colors(rest) => {
                        let colors = rest.split_off_mut(..fragments.len()).unwrap_or_default();
                        span.draw_all();
                        span.store(Encoding::of(pass, material), colors);
                    }
                }
            }
        });
    }

    /// Cuts fragments into runs of one material each, and of at most `length`.
    fn spans<'a>(
        &'a self,
        fragments: &'a [Fragment],
        length: usize,
    ) -> impl Iterator<Item = (&'a Material, &'a [Fragment])> {
        let material = |fragment: &Fragment| self.scene.material_of(fragment.triangle);
        fragments
            .chunk_by(move |a, b| {
                a.triangle == b.triangle || std::ptr::eq(material(a), material(b))
            })
            .flat_map(move |run| run.chunks(length))
            .map(move |span| (material(&span[0]), span))
    }

    fn job<'a>(&'a self, material: &'a Material) -> Job<'a> {
        let Self { scene, flat_footprints, .. } = self;
        Job { scene, pass: scene.pass, material, variation: &Variation::NONE, flat_footprints }
    }

    fn raster(&self) -> Option<Raster<'_>> {
        Some(Raster {
            scene: &self.scene,
            mesh: self.scene.geometry.mesh()?,
            tiles: self.tiles.as_ref()?,
        })
    }
}
