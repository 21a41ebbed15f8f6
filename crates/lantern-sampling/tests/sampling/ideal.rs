//! Ideal reads, against values worked out by hand from the specifications.

use lantern_sampling::{
    Compare, Dimension, Filter, Format, Level, Read, Sampler, Texture, Wrap, sample,
};

const LINEAR: Sampler = Sampler::new(Filter::Linear, Wrap::Clamp);

/// Each texel holds its own position and mip level.
fn labelled(dimension: Dimension, size: [u32; 3], levels: u32) -> Texture {
    Texture::from_fn(dimension, Format::Rgba32Float, size, levels, |[x, y, z], level| {
        [x, y, z, level].map(f64::from)
    })
}

fn at(coordinate: [f64; 3]) -> Read<f64> {
    Read::new(coordinate, Level::Exact(0.0))
}

#[test]
fn a_linear_filter_interpolates_between_texel_centres() {
    let volume = labelled(Dimension::D3, [4, 8, 16], 1);
    assert_eq!(sample(&volume, &LINEAR, &at([0.4375, 0.5, 0.25])), [1.25, 3.5, 3.5, 0.0]);
    let line = labelled(Dimension::D1, [4, 1, 1], 1);
    assert_eq!(sample(&line, &LINEAR, &at([0.4375, 9.0, 9.0])), [1.25, 0.0, 0.0, 0.0]);
}

#[test]
fn address_modes_continue_a_row_on_both_sides() {
    let texture = labelled(Dimension::D2, [3, 1, 1], 1);
    let row = |address| {
        let sampler = Sampler::new(Filter::Nearest, address);
        let texel = |x: i32| sample(&texture, &sampler, &at([(f64::from(x) + 0.5) / 3.0; 3]))[0];
        (-4..7).map(|x| texel(x) as u8).collect::<Vec<_>>()
    };
    assert_eq!(row(Wrap::Clamp), [0, 0, 0, 0, 0, 1, 2, 2, 2, 2, 2]);
    assert_eq!(row(Wrap::Repeat), [2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0]);
    assert_eq!(row(Wrap::Mirror), [2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0]);
}

#[test]
fn the_lod_is_the_logarithm_of_the_longer_side_plus_the_bias() {
    let texture = labelled(Dimension::D2, [64, 32, 1], 7);
    let lod = |sampler: Sampler, bias| {
        let (x, y) = ([3.0 / 64.0, 4.0 / 32.0, 0.0], [1.0 / 64.0, 0.0, 0.0]);
        sample(&texture, &sampler, &Read::new([0.5; 3], Level::Gradients { x, y, bias }))[3]
    };
    assert!((lod(LINEAR, 0.5) - (5_f64.log2() + 0.5)).abs() < 1e-12);
    assert_eq!(lod(Sampler { mip: Filter::Nearest, ..LINEAR }, 0.25), 3.0);
    assert_eq!(lod(Sampler { lod_clamp: [0.0, 1.5], ..LINEAR }, 0.0), 1.5);
    assert_eq!(lod(LINEAR, 99.0), 6.0);
}

#[test]
fn magnification_and_minification_have_their_own_filters() {
    let texture = labelled(Dimension::D2, [4, 4, 1], 1);
    let sampler = Sampler { magnify: Filter::Nearest, ..LINEAR };
    let column = |lod| sample(&texture, &sampler, &Read::new([0.4375; 3], Level::Exact(lod)))[0];
    assert_eq!([column(0.0), column(0.1)], [1.0, 1.25]);
}

#[test]
fn a_layer_is_clamped_and_an_offset_counts_texels_of_the_level() {
    let array = labelled(Dimension::D2, [8, 8, 3], 2);
    let read = Read { layer: 7, offset: [1, -1, 0], ..Read::new([0.5; 3], Level::Exact(1.0)) };
    assert_eq!(sample(&array, &LINEAR, &read), [2.5, 0.5, 2.0, 1.0]);
}

#[test]
fn clamping_to_the_edge_keeps_a_repeating_sampler_from_wrapping() {
    let texture = labelled(Dimension::D2, [4, 4, 1], 1);
    let sampler = Sampler::new(Filter::Linear, Wrap::Repeat);
    let column =
        |clamp_to_edge| sample(&texture, &sampler, &Read { clamp_to_edge, ..at([0.0; 3]) });
    assert_eq!([column(false)[0], column(true)[0]], [1.5, 0.0]);
}

#[test]
fn a_gather_goes_round_from_the_bottom_left() {
    let texture = labelled(Dimension::D2, [4, 4, 1], 1);
    let gather =
        |channel| sample(&texture, &LINEAR, &Read { gather: Some(channel), ..at([0.5; 3]) });
    assert_eq!([gather(0), gather(1)], [[1.0, 2.0, 2.0, 1.0], [2.0, 2.0, 1.0, 1.0]]);
}

#[test]
fn depths_are_compared_before_they_are_filtered() {
    let depths =
        Texture::from_fn(Dimension::D2, Format::Depth32Float, [2, 1, 1], 1, |[x, ..], _| {
            [0.25 + 0.5 * f64::from(x); 4]
        });
    let passed = |compare, reference| {
        let read = Read { depth_reference: Some(reference), ..at([0.375; 3]) };
        sample(&depths, &Sampler { compare: Some(compare), ..LINEAR }, &read)[0]
    };
    assert_eq!(passed(Compare::Less, 0.5), 0.25);
    assert_eq!(passed(Compare::Greater, 0.5), 0.75);
    assert_eq!([passed(Compare::Less, 0.75), passed(Compare::LessEqual, 0.75)], [0.0, 0.25]);
}

#[test]
fn each_face_of_a_cube_is_oriented_as_vulkan_says() {
    let (cubes, nearest) = (labelled(Dimension::Cube, [4, 4, 12], 1), Sampler::default());
    // Each has s = 0.75 and t = −0.25 on its face.
    let directions = [
        [1.0, 0.25, -0.75],
        [-1.0, 0.25, 0.75],
        [0.75, 1.0, -0.25],
        [0.75, -1.0, 0.25],
        [0.75, 0.25, 1.0],
        [-0.75, 0.25, -1.0],
    ];
    for (face, direction) in (6..).zip(directions) {
        let read = Read { layer: 1, ..at(direction.map(|component| 3.0 * component)) };
        assert_eq!(sample(&cubes, &nearest, &read), [3.0, 1.0, face.into(), 0.0]);
    }
}

#[test]
fn a_cube_has_no_seam_at_an_edge_or_a_corner() {
    let cube = labelled(Dimension::Cube, [4, 4, 6], 1);
    for signs in 0..8 {
        for free in [0.3, 1.0] {
            for axis in 0..3 {
                let nudged = |toward: usize| {
                    let mut direction = [0, 1, 2].map(|bit| f64::from(1 - 2 * (signs >> bit & 1)));
                    direction[axis] *= free;
                    direction[toward % 3] *= 1.0 + 1e-9;
                    sample(&cube, &LINEAR, &at(direction))
                };
                let (one, other) = (nudged(axis + 1), nudged(axis + 2));
                assert!((0..4).all(|c| (one[c] - other[c]).abs() < 1e-6), "{one:?} {other:?}");
            }
        }
    }
}
