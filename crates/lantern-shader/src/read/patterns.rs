//! The texels of a texture that has no file.

use itertools::iproduct;
use lantern_core::{Pattern, Size};

/// What a texture is filled with.
#[derive(Clone, Copy)]
pub(super) enum Fill {
    /// One of a scene's.
    Scene(Pattern),
    /// Soft clouds with a few hard edges, as a photograph has. It tiles.
    Detail,
    /// The same inside a circle, and clear outside it, as a sprite is.
    Cutout,
    /// Zeros.
    Blank,
}

impl Fill {
    pub(super) fn named() -> Vec<(&'static str, Self)> {
        let scenes = Pattern::NAMED.map(|(name, pattern)| (name, Self::Scene(pattern)));
        let own = [("detail", Self::Detail), ("cutout", Self::Cutout), ("blank", Self::Blank)];
        [&scenes[..], &own].concat()
    }

    /// Texels from 0 to 1, row by row and slice by slice.
    pub(super) fn texels(
        self,
        [width, height, depth]: [u32; 3],
        seed: u32,
        cell: u32,
    ) -> Vec<[f32; 4]> {
        let pattern = match self {
            Self::Blank => return vec![[0.0; 4]; (width * height * depth) as usize],
            Self::Detail => return detail([width, height, depth], seed),
            Self::Cutout => return cutout([width, height, depth], seed),
            Self::Scene(Pattern::Noise { .. }) => Pattern::Noise { seed },
            Self::Scene(Pattern::Checker { .. }) => Pattern::Checker { cell },
            Self::Scene(other) => other,
        };
        let picture = pattern.draw(Size::new(width, height));
        let slice: Vec<_> =
            picture.pixels().iter().map(|it| it.map(|code| f32::from(code) / 255.0)).collect();
        slice.repeat(depth as usize)
    }
}

fn detail([width, height, depth]: [u32; 3], seed: u32) -> Vec<[f32; 4]> {
    let mut random = fastrand::Rng::with_seed(seed.into());
    let (coarse, fine) = (Clouds::new(4, &mut random), Clouds::new(12, &mut random));
    let (disc, bar) = (color(&mut random), color(&mut random));
    let along = |side: u32| (0..side).map(move |at| (at as f32 + 0.5) / side as f32);
    let texel = |(w, v, u): (f32, f32, f32)| {
        // Each slice is the one before it, moved a little.
        let (u, v) = ((u + 0.25 * (w - 0.5) + 1.0) % 1.0, (v + 0.125 * (w - 0.5) + 1.0) % 1.0);
        let clouds = mix(coarse.at(u, v), fine.at(u, v), 0.2);
        let is_in_disc = (u - 0.35) * (u - 0.35) + (v - 0.4) * (v - 0.4) < 0.02;
        let is_in_bar = (0.6..0.85).contains(&u) && (0.65..0.75).contains(&(v - 0.2 * (u - 0.6)));
        match (is_in_disc, is_in_bar) {
            (true, _) => mix(clouds, disc.map(|value| 0.7 + 0.3 * value), 0.8),
            (_, true) => mix(clouds, bar.map(|value| 0.2 * value), 0.8),
            _ => clouds,
        }
    };
    iproduct!(along(depth), along(height), along(width)).map(texel).collect()
}

fn cutout(size @ [width, height, _]: [u32; 3], seed: u32) -> Vec<[f32; 4]> {
    let mut texels = detail(size, seed);
    for (index, texel) in (0_u32..).zip(&mut texels) {
        let [x, y] = [(index % width, width), (index / width % height, height)]
            .map(|(at, side)| (at as f32 + 0.5) / side as f32 - 0.5);
        if x * x + y * y > 0.25 {
            *texel = [0.0; 4];
        }
    }
    texels
}

/// Random colours on a square grid, blended smoothly.
struct Clouds {
    side: usize,
    colors: Vec<[f32; 4]>,
}

impl Clouds {
    fn new(side: usize, random: &mut fastrand::Rng) -> Self {
        Self { side, colors: (0..side * side).map(|_| color(random)).collect() }
    }

    fn at(&self, u: f32, v: f32) -> [f32; 4] {
        let [(x, across), (y, down)] = [u, v].map(|share| {
            let within = (share * self.side as f32).fract();
            ((share * self.side as f32) as usize, within * within * (3.0 - 2.0 * within))
        });
        let color = |x: usize, y: usize| self.colors[y % self.side * self.side + x % self.side];
        let row = |y| mix(color(x, y), color(x + 1, y), across);
        mix(row(y), row(y + 1), down)
    }
}

fn color(random: &mut fastrand::Rng) -> [f32; 4] {
    std::array::from_fn(|_| f32::from(random.u8(..)) / 255.0)
}

fn mix(from: [f32; 4], to: [f32; 4], share: f32) -> [f32; 4] {
    std::array::from_fn(|channel| from[channel] + (to[channel] - from[channel]) * share)
}
