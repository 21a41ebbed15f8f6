//! Which triangle each pixel shows.

use lantern_core::*;

use crate::in_reals::covers;
use crate::scenes::{Dice, mesh, pixels_of, q16, vertex};

fn flat(corners: [[f64; 2]; 3]) -> [Vertex; 3] {
    corners.map(|position| vertex(position, 1.0, [0.0; 2]))
}

fn coverage(size: Size, triangles: &[[Vertex; 3]]) -> Vec<bool> {
    let geometry = Geometry::Mesh(mesh(triangles, 1), Frame::default());
    let picture = render(&Scene::new(size, Pass::Filter, geometry, Material::default()));
    picture.pixels().iter().map(|pixel| pixel[3] == 255).collect()
}

fn count(size: Size, triangles: &[[Vertex; 3]]) -> usize {
    coverage(size, triangles).into_iter().filter(|&covered| covered).count()
}

/// A fan around a point inside the picture, out to a square around it, covers each pixel once.
#[test]
fn triangles_that_share_an_edge_leave_no_gap_and_no_overlap() {
    let size = Size::new(40, 36);
    for seed in 0..150 {
        let mut dice = Dice::new(seed, Arithmetic::Precise);
        // The coarse grids put many pixel centres on edges and on corners.
        let (grid, reach) = (dice.pick(&[0.0625, 0.5, 4.0]), dice.pick(&[48.5, 32_767.5]));
        let mut snapped = |range| (dice.real(range) / grid).floor() * grid + 0.5;
        let hub = [snapped(0.0..39.0), snapped(0.0..35.0)];
        let [a, b, c, d] = [(); 4].map(|()| snapped(-40.0..40.0));
        let (low, high) = (-reach, reach);
        let rim = [
            [low, low],
            [a, low],
            [high, low],
            [high, b],
            [high, high],
            [c, high],
            [low, high],
            [low, d],
        ];
        let mut times_covered = vec![0; size.area()];
        for spoke in 0..8 {
            let mut corners = [hub, rim[spoke], rim[(spoke + 1) % 8]];
            dice.rng.shuffle(&mut corners);
            for (times, covered) in times_covered.iter_mut().zip(coverage(size, &[flat(corners)])) {
                *times += u32::from(covered);
            }
        }
        assert!(times_covered.iter().all(|&times| times == 1), "seed {seed}");
    }
}

#[test]
fn left_and_top_edges_own_the_centres_on_them() {
    let [a, b, c, d] = [[1.5, 0.5], [3.5, 0.5], [3.5, 2.5], [1.5, 2.5]];
    let covered = coverage(Size::new(4, 3), &[flat([a, b, c]), flat([a, d, c])]);
    assert_eq!(covered, [0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0, 0].map(|flag| flag == 1));
}

#[test]
fn the_study_quad_moved_half_a_pixel_follows_the_top_left_rule() {
    let size = Size::new(256, 256);
    let [a, b, c, d] = [[30.5, 40.5], [226.5, 90.5], [226.5, 166.5], [30.5, 216.5]];
    let halves = [flat([a, b, c]), flat([a, c, d])];
    for half in halves {
        let expected: Vec<_> =
            pixels_of(size).map(|pixel| covers(half.each_ref(), pixel)).collect();
        assert!(coverage(size, &[half]) == expected);
    }
    let covered = coverage(size, &halves);
    let column = |x| (0..256).filter(|&y| covered[size.index_of(Pixel { x, y })]).count();
    assert_eq!([column(30), column(226)], [175, 0]);
    // By Pick's theorem, an area of 24,696 with 256 centres on its border has 24,569 inside.
    assert_eq!(count(size, &halves), 24_569 + 175);
}

#[test]
fn triangles_off_the_screen_or_without_area_draw_nothing() {
    let size = Size::new(16, 16);
    let unseen = [
        [[-9.0, 0.0], [0.5, 8.5], [-9.0, 16.0]],
        [[15.5625, 0.0], [40.0, 0.0], [15.5625, 16.0]],
        [[-32_768.0, -32_768.0], [32_768.0, -32_768.0], [0.0, 0.4375]],
        [[-100.0, 99.0], [99.0, -100.0], [-100.0, -100.0]],
        [[0.5, 0.5], [8.5, 8.5], [15.5, 15.5]],
        [[4.5, 4.5]; 3],
    ];
    assert_eq!(count(size, &unseen.map(flat)), 0);
    assert_eq!(count(size, &[]), 0);
    assert_eq!(count(size, &[flat([[4.5, 4.5], [4.5625, 4.5], [4.5, 4.5625]])]), 1);
}

/// Layers that fill an 8×1 picture, with their depths at its two ends. Layer i glows in channel i.
fn layers(depths: [[f64; 2]; 2]) -> Scene {
    let layer = |[left, right]: [f64; 2]| {
        let corner = |position, depth| Vertex {
            depth: Depth::from_num(depth),
            ..vertex(position, 1.0, [position[0] / 8.0, 0.0])
        };
        [corner([0.0, -40.0], left), corner([0.0, 40.0], left), corner([8.0, 0.5], right)]
    };
    let glowing = |color| Material { emissive: q16(color), ..Material::default() };
    let model = Geometry::Model(mesh(&depths.map(layer), 2));
    let mut scene = Scene::new(Size::new(8, 1), Pass::Pbr, model, glowing([1.0, 0.0, 0.0]));
    scene.materials.push(glowing([0.0, 1.0, 0.0]));
    scene
}

fn seen(scene: &Scene) -> Vec<usize> {
    let layer = |pixel: &Rgba| pixel.iter().position(|&code| code == 255);
    render(scene).pixels().iter().filter_map(layer).collect()
}

#[test]
fn a_model_shows_the_nearest_triangle_and_of_equals_the_later() {
    assert_eq!(seen(&layers([[0.2; 2], [0.7; 2]])), [0; 8]);
    assert_eq!(seen(&layers([[1.0; 2], [0.0; 2]])), [1; 8]);
    assert_eq!(seen(&layers([[1.0; 2], [1.0; 2]])), [1; 8]);
    assert_eq!(seen(&layers([[0.0, 1.0], [0.375; 2]])), [0, 0, 0, 1, 1, 1, 1, 1]);
}

#[test]
fn a_mesh_shows_the_later_triangle_whatever_its_depth() {
    let mut scene = layers([[0.2; 2], [0.7; 2]]);
    scene.geometry = Geometry::Mesh(scene.geometry.mesh().unwrap().clone(), Frame::default());
    assert_eq!(seen(&scene), [1; 8]);
}

#[test]
fn a_masked_fragment_hides_nothing() {
    let alphas = Picture::from_fn(Size::new(4, 1), |at| [[0, 255, 127, 128][at.x as usize]; 4]);
    let map = Map::new(Texture::new(alphas, MipRule::DropOdd), Filter::Nearest);
    let mut scene = layers([[0.2; 2], [0.7; 2]]);
    scene.materials[0].alpha_cutoff = Some(Q16::lit("0.5"));
    scene.materials[0].maps[Slot::BaseColor as usize] = Some(map);
    assert_eq!(seen(&scene), [1, 1, 0, 0, 1, 1, 0, 0]);
}

/// Tiles that one triangle fills are drawn row by row, but a trace always rasterises its tile.
#[test]
fn large_triangles_give_the_pixels_that_are_traced() {
    for seed in 0..24 {
        let mut dice = Dice::new(seed, Arithmetic::Precise);
        let (mut scene, size) = (dice.model(Pass::Filter), Size::new(333, 100));
        let mut corner =
            |()| Vertex { depth: Depth::from_num(dice.real(0.0..1.0)), ..dice.vertex(size) };
        let triangles = mesh(&[(); 3].map(|()| [(); 3].map(&mut corner)), 2);
        let shapes =
            [Geometry::Mesh(triangles.clone(), Frame::default()), Geometry::Model(triangles)];
        (scene.size, scene.geometry) = (size, dice.pick(&shapes));
        let reference = Reference::new(scene);
        let picture = reference.render();
        for pixel in pixels_of(size).step_by(101) {
            let traced = reference
                .trace(pixel)
                .map(|(seen, _)| reference.colors(&[seen], &Variation::NONE)[0]);
            assert_eq!(traced.unwrap_or_default(), picture[pixel], "seed {seed} at {pixel}");
        }
    }
}

#[test]
fn an_edge_within_reach_is_in_doubt_from_either_side_of_a_tile() {
    let covers = |edge: f64, x: u32| {
        let triangle = flat([[edge, -500.0], [edge, 500.0], [-500.0, 0.0]]);
        let geometry = Geometry::Mesh(mesh(&[triangle], 1), Frame::default());
        let scene = Scene::new(Size::new(64, 64), Pass::Filter, geometry, Material::default());
        let contenders = Reference::new(scene).contenders(&[Pixel { x, y: 5 }], Q30::ONE >> 4);
        contenders.first().map(|contender| contender.covers)
    };
    assert_eq!(covers(31.625, 31), Some([true; 5]));
    assert_eq!(covers(31.5625, 31), Some([true, true, false, true, false]));
    assert_eq!(covers(32.4375, 32), Some([false; 5]));
    assert_eq!(covers(32.375, 32), None);
}
