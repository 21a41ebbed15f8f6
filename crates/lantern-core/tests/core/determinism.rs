//! One scene has one picture, however it is computed.

use lantern_core::*;

use crate::scenes::{Dice, PASSES, pixels_of};

/// Every pass and shape in both arithmetics, tall enough to be shared between threads.
fn references() -> Vec<Reference> {
    let reference = |seed: u64| {
        let mut dice =
            Dice::new(seed, [Arithmetic::Classic, Arithmetic::Precise][seed as usize % 2]);
        let pass = dice.pick(&PASSES);
        let mut scene = if seed.is_multiple_of(3) { dice.model(pass) } else { dice.scene(pass) };
        scene.size.height = scene.size.height.max(70);
        Reference::new(scene)
    };
    (0..90).map(reference).collect()
}

#[test]
fn the_same_bytes_at_every_vector_level() {
    for (seed, reference) in references().into_iter().enumerate() {
        let expected = reference.render();
        for level in VectorLevel::available() {
            assert_eq!(reference.clone().on(level).render(), expected, "seed {seed} on {level:?}");
        }
    }
}

#[test]
fn the_same_bytes_on_one_two_and_five_threads() {
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| references().iter().map(Reference::render).collect::<Vec<_>>())
    });
    assert!(one == two && one == five);
}

#[test]
fn a_pixel_alone_is_the_pixel_of_the_picture() {
    for (seed, reference) in references().into_iter().enumerate() {
        let (scene, picture) = (reference.scene(), reference.render());
        for pixel in pixels_of(scene.size).step_by(53) {
            let alone = reference.trace(pixel).map(|(fragment, trace)| {
                let shaded = reference.shade(&[fragment], &Variation::NONE)[0];
                assert_eq!(shaded.color, trace.color, "seed {seed} at {pixel}");
                let encoding = Encoding::of(scene.pass, scene.material_of(fragment.triangle));
                let [red, green, blue] = shaded.color.map(|value| encoding.code(value));
                [red, green, blue, 255]
            });
            assert_eq!(alone.unwrap_or_default(), picture[pixel], "seed {seed} at {pixel}");
        }
    }
}
