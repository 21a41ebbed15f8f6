//! The rasteriser: which triangle a pixel shows.

mod edges;
mod tiles;

use std::ops::Range;

use edges::{Edges, Point};
pub(crate) use tiles::Tiles;

use crate::lanes::LANES;
use crate::{Depth, Fragment, Geometry, Mesh, Pixel, Q30, Scene};

/// A triangle that some rasteriser might show at a pixel.
#[derive(Clone, Copy, Debug)]
pub struct Contender {
    /// The index of the pixel, among those that were asked about.
    pub owner: usize,
    /// Which.
    pub triangle: u32,
    /// Whether it covers the pixel's centre, and each corner of the square around that.
    pub covers: [bool; Self::POINTS],
    /// The least and greatest distance that it may have. Of two triangles, the nearer is seen.
    pub distance: [Q30; 2],
}

impl Contender {
    /// The centre and the four corners.
    pub const POINTS: usize = 5;
}

/// A scene's triangles, ready to be asked about pixels.
pub(crate) struct Raster<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) mesh: &'a Mesh,
    pub(crate) tiles: &'a Tiles,
}

/// The fragments that are seen in a tile, row by row.
pub(crate) struct Visible {
    /// Each stands for [`LANES`] pixels of its triangle, from its own rightward. They are loaded
    /// and stored whole, which is much quicker than pixel by pixel.
    pub(crate) strips: Vec<Fragment>,
    /// The rest.
    pub(crate) singles: Vec<Fragment>,
}

impl Visible {
    pub(crate) fn at(&self, pixel: Pixel) -> Option<Fragment> {
        let holds = |Fragment { pixel: first, .. }: &&Fragment| {
            first.y == pixel.y && (first.x..first.x + LANES as u32).contains(&pixel.x)
        };
        let seen = self.singles.iter().find(|single| single.pixel == pixel);
        Some(Fragment::new(pixel, seen.or_else(|| self.strips.iter().find(holds))?.triangle))
    }
}

/// A fragment's claim to its pixel. The least wins: the nearest, and of equals the latest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim(u64);

impl Claim {
    const NONE: Self = Self(u64::MAX);

    fn new(depth: i64, triangle: u32) -> Self {
        Self((depth as u64) << 32 | u64::from(!triangle))
    }

    fn triangle(self) -> Option<u32> {
        (self != Self::NONE).then_some(!(self.0 as u32))
    }
}

impl Raster<'_> {
    /// The triangle that fills the tile whose top-left pixel is `corner`, if that is plain to see.
    pub(crate) fn filling(&self, corner: Pixel) -> Option<u32> {
        let (last, earlier) = self.tiles.around(corner).split_last()?;
        let is_opaque = || self.scene.material_of(last.triangle).alpha_cutoff.is_none();
        let is_in_front = !self.tests_depth() || earlier.is_empty() && is_opaque();
        (last.fills_tile && is_in_front).then_some(last.triangle)
    }

    /// What is seen in the tile whose top-left pixel is `corner`.
    ///
    /// `alpha_test` says which of some masked fragments are drawn.
    pub(crate) fn visible(
        &self,
        corner: Pixel,
        alpha_test: impl Fn(&[Fragment]) -> Vec<bool>,
    ) -> Visible {
        let (side, size) = (self.tiles.side(), self.scene.size);
        let columns = corner.x..size.width.min(corner.x + side);
        let rows = corner.y..size.height.min(corner.y + side);
        let place = |pixel: Pixel| {
            (pixel.y - corner.y) as usize * columns.len() + (pixel.x - corner.x) as usize
        };
        let mut claims = vec![Claim::NONE; columns.len() * rows.len()];
        let mut masked: Vec<(Fragment, Claim)> = Vec::new();
        let settle = |masked: &mut Vec<(Fragment, Claim)>, claims: &mut [Claim]| {
            let fragments: Vec<_> = masked.iter().map(|&(fragment, _)| fragment).collect();
            for ((fragment, claim), drawn) in masked.drain(..).zip(alpha_test(&fragments)) {
                if drawn {
                    claims[place(fragment.pixel)] = claim.min(claims[place(fragment.pixel)]);
                }
            }
        };

        let tests_depth = self.tests_depth();
        for entry in self.tiles.around(corner) {
            let triangle = entry.triangle;
            let Some(edges) = Edges::new(self.mesh.corners(triangle)) else { continue };
            let is_masked = tests_depth && self.scene.material_of(triangle).alpha_cutoff.is_some();
            for y in overlap(entry.along(1), &rows) {
                let span = edges.span(y, overlap(entry.along(0), &columns));
                if span.is_empty() {
                    continue;
                }
                let row = &mut claims[place(Pixel { x: span.start, y })..][..span.len()];
                if !tests_depth {
                    row.fill(Claim::new(0, triangle));
                    continue;
                }
                for (x, held) in span.zip(row) {
                    let pixel = Pixel { x, y };
                    let claim = Claim::new(edges.depth(Point::centre_of(pixel)), triangle);
                    match is_masked {
                        false => *held = claim.min(*held),
                        true if claim < *held => {
                            masked.push((Fragment::new(pixel, triangle), claim));
                        }
                        true => {}
                    }
                }
            }
            if masked.len() >= claims.len() {
                settle(&mut masked, &mut claims);
            }
        }
        if !masked.is_empty() {
            settle(&mut masked, &mut claims);
        }

        let (mut strips, mut singles) = (Vec::with_capacity(claims.len() / LANES), Vec::new());
        for (y, claims) in rows.zip(claims.chunks(columns.len())) {
            let seen =
                |(x, claim): (u32, &Claim)| Some(Fragment::new(Pixel { x, y }, claim.triangle()?));
            for (x, claims) in columns.clone().step_by(LANES).zip(claims.chunks(LANES)) {
                let is_even = |all: &[Claim; LANES]| {
                    all.iter().all(|one| one.triangle() == all[0].triangle())
                };
                match claims.first_chunk().is_some_and(is_even) {
                    true => strips.extend(seen((x, &claims[0]))),
                    false => singles.extend((x..).zip(claims).filter_map(seen)),
                }
            }
        }
        Visible { strips, singles }
    }

    /// The triangles within `reach` pixels of each pixel's centre, hidden ones too.
    pub(crate) fn contenders(self, pixels: &[Pixel], reach: Q30) -> Vec<Contender> {
        let mut contenders = Vec::with_capacity(pixels.len());
        // Neighbouring pixels meet the same few triangles.
        let mut recent = [const { (u32::MAX, None) }; 16];
        for (owner, &pixel) in pixels.iter().enumerate() {
            let centre = Point::centre_of(pixel);
            for entry in self.tiles.around(pixel).iter().filter(|entry| entry.contains(pixel)) {
                let triangle = entry.triangle;
                let in_drawing_order = [-Q30::from(triangle); 2];
                if entry.fills_tile && !self.tests_depth() {
                    let covers = [true; Contender::POINTS];
                    contenders.push(Contender {
                        owner,
                        triangle,
                        covers,
                        distance: in_drawing_order,
                    });
                    continue;
                }
                let known = &mut recent[triangle as usize % 16];
                if known.0 != triangle {
                    *known = (triangle, Edges::new(self.mesh.corners(triangle)));
                }
                let Some(edges) = &known.1 else { continue };
                let Some(covers) = edges.covers_around(centre, reach) else { continue };
                let distance = match self.tests_depth() {
                    true => edges
                        .depth_range(centre, reach)
                        .map(|bits| Depth::from_bits(bits as u32).into()),
                    false => in_drawing_order,
                };
                contenders.push(Contender { owner, triangle, covers, distance });
            }
        }
        contenders
    }

    fn tests_depth(&self) -> bool {
        matches!(self.scene.geometry, Geometry::Model(_))
    }
}

fn overlap(a: Range<u32>, b: &Range<u32>) -> Range<u32> {
    a.start.max(b.start)..a.end.min(b.end)
}
