//! Laws that every allowed range obeys.

use fastrand::Rng;
use lantern_sampling::{
    Dimension, Filter, Format, Interval, Level, Read, Sampler, SamplerModel, Texture, Wrap,
    allowed, sample,
};

use crate::random;

const DIMENSIONS: [Dimension; 4] = [Dimension::D1, Dimension::D2, Dimension::D3, Dimension::Cube];

fn for_random_reads(mut check: impl FnMut(&mut Rng, &Texture, &Sampler, &Read<f64>)) {
    let random = &mut Rng::with_seed(3);
    for dimension in DIMENSIONS {
        for &format in Format::ALL {
            let texture = random::noise(random, dimension, format);
            for _ in 0..100 {
                let (sampler, read) = (random::sampler(random), random::read(random));
                check(random, &texture, &sampler, &read);
            }
        }
    }
}

#[test]
fn a_range_holds_the_ideal_result_of_every_read_within_its_operands() {
    for_random_reads(|random, texture, sampler, read| {
        let radius = [0.0, 1e-3, 0.05, 3.0][random.usize(..4)];
        let around = read.map(|operand| Interval::point(operand).widened(radius));
        let range = allowed(&SamplerModel::TYPICAL, texture, sampler, &around);
        for _ in 0..4 {
            let (mut moved, shift) = (*read, random::vector(random, radius));
            moved.coordinate = [0, 1, 2].map(|axis| read.coordinate[axis] + shift[axis]);
            let ideal = sample(texture, sampler, &moved);
            assert!(
                (0..4).all(|c| range[c].widened(1e-12).contains(ideal[c])),
                "{:?} {:?} {:?} {sampler:?} {moved:?} ± {radius}: {ideal:?} is not in {range:?}",
                texture.dimension,
                texture.format,
                texture.size,
            );
        }
    });
}

#[test]
fn no_operand_makes_a_read_panic_or_a_range_empty() {
    let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 3e38, -3e38, 1e-45, 0.5];
    for_random_reads(|random, texture, sampler, read| {
        let random = std::cell::RefCell::new(random);
        let any = |usual: f64| *odd.get(random.borrow_mut().usize(..14)).unwrap_or(&usual);
        let read = read.map(any);
        sample(texture, sampler, &read);
        let operands = read.map(|one| Interval::point(one).hull(Interval::point(any(one))));
        let range = allowed(&SamplerModel::CONFORMANT, texture, sampler, &operands);
        assert!(range.iter().all(|it| it.low <= it.high), "{operands:?}: {range:?}");
    });
}

#[test]
fn the_centre_of_a_texel_is_read_almost_exactly() {
    let random = &mut Rng::with_seed(4);
    let texture =
        Texture::from_fn(Dimension::D2, Format::Rgba8Unorm, [8, 8, 1], 4, |_, _| [random.f64(); 4]);
    let read = Read::new([2.5 / 8.0; 3], Level::Exact(0.0)).map(Interval::point);
    for filter in [Filter::Nearest, Filter::Linear] {
        let sampler = Sampler::new(filter, Wrap::Repeat);
        let [red, ..] = allowed(&SamplerModel::TYPICAL, &texture, &sampler, &read);
        assert!(red.width() * 255.0 < 0.2, "{red:?}");
    }
}

#[test]
fn the_ellipse_adds_to_the_lod_only_on_a_sheared_footprint() {
    let texture = Texture::from_fn(Dimension::D2, Format::R32Float, [64, 64, 1], 7, |_, level| {
        [level.into(); 4]
    });
    let lods = |model: SamplerModel, x: [f64; 3], y: [f64; 3]| {
        let [x, y] = [x, y].map(|side| side.map(|texels| texels / 64.0));
        let read = Read::new([0.5; 3], Level::Gradients { x, y, bias: 0.0 }).map(Interval::point);
        let [lod, ..] =
            allowed(&model, &texture, &Sampler::new(Filter::Linear, Wrap::Clamp), &read);
        [lod.low, lod.high].map(|end| (end * 10.0).round() / 10.0)
    };
    let (side, turned) = ([4.0, 4.0, 0.0], [-4.0, 4.0, 0.0]);
    assert_eq!(lods(SamplerModel::TYPICAL, side, turned), [2.4, 2.6]);
    assert_eq!(lods(SamplerModel::TYPICAL, side, side), [2.4, 3.1]);
    assert_eq!(lods(SamplerModel::CONFORMANT, side, turned).map(f64::round), [2.0, 4.0]);
}
