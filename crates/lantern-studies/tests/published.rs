//! The studies' published figures, read back from the files that they make.

use lantern_core::{Picture, Size};
use lantern_image::{decode_rgba8, sha256_hex};
use lantern_studies::{Outcome, STUDIES};
use serde_json::{Value, json};

fn names(outcome: &Outcome) -> Vec<&str> {
    outcome.files.iter().map(|(name, _)| name.as_str()).collect()
}

fn file<'a>(outcome: &'a Outcome, name: &str) -> &'a [u8] {
    &outcome.files.iter().find(|(found, _)| found == name).expect(name).1
}

fn figures(outcome: &Outcome, name: &str) -> Value {
    serde_json::from_slice(file(outcome, name)).expect(name)
}

fn picture(outcome: &Outcome, name: &str) -> Picture {
    decode_rgba8(file(outcome, name)).expect(name)
}

fn rgb_sha256(picture: &Picture) -> String {
    sha256_hex(&picture.pixels().iter().flat_map(|pixel| &pixel[..3]).copied().collect::<Vec<_>>())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().expect("a list")
}

fn number(value: &Value) -> f64 {
    value.as_f64().expect("a number")
}

fn run(name: &str) -> Outcome {
    STUDIES.iter().find(|(known, _)| *known == name).expect("there is such a study").1()
}

#[test]
fn microfacet() {
    let outcome = run("microfacet");
    assert_eq!(names(&outcome), ["lobe.csv", "lobe.svg", "microfacet.json"]);
    let mut found = figures(&outcome, "microfacet.json");
    assert_eq!(format!("{:.1}", number(&found["lobe"]["half_peak_degrees"].take())), "40.8");
    let integrals = [(164, 65_059), (4096, 65_539), (16_384, 65_588), (65_536, 65_757)]
        .map(|(a2, integral)| json!({ "a2_q16": a2, "integral_q16": integral }));
    let lobe = json!({
        "rows": 129, "peak_q16": 4457, "peak_k": 30, "peak_r_q16": -34_816, "sum_q16": 197_761,
        "half_peak_k": [12, 49], "half_peak_rows": 38, "half_peak_degrees": null,
    });
    let head_on = json!({ "d_q16": 333_797, "g1_q16": 65_536, "f_q16": 2621 });
    assert_eq!(
        found,
        json!({ "directions": 3228, "integrals": integrals, "lobe": lobe, "head_on": head_on })
    );

    let table: Vec<_> = str::from_utf8(file(&outcome, "lobe.csv")).unwrap().lines().collect();
    assert_eq!((table[0], table.len()), ("k,r_q16,z_q16,fs_q16", 130));
    assert!(table[1].ends_with(",2303"), "the horizon reaches half the peak too");
    assert_eq!(table[31], format!("30,-34816,{},4457", ((1i64 << 32) - 34_816i64.pow(2)).isqrt()));
    let specular = |line: &&str| line.rsplit(',').next()?.parse::<u32>().ok();
    assert_eq!(table.iter().filter_map(specular).sum::<u32>(), 197_761);
}

#[test]
fn texture() {
    const SHA256: &str = "e03e62c43076b38794fa90829aa31f108ce16527999f2ffa578178e45309beb1";
    let outcome = run("texture");
    assert_eq!(
        names(&outcome).join(" "),
        "card.png checker.png affine.png correct.png diff.png mip0.png mip1.png texture.json"
    );
    let found = figures(&outcome, "texture.json");
    assert_eq!(found["covered_pixels"], 24_696);
    assert_eq!(found["correct_sha256"], SHA256);
    assert_eq!(rgb_sha256(&picture(&outcome, "correct.png")), SHA256);
    assert_eq!(found["affine_differing_pixels"], 10_956);
    assert_eq!(format!("{:.1}", number(&found["affine_mae"])), "32.3");
    let diff = picture(&outcome, "diff.png");
    assert_eq!(diff.pixels().iter().filter(|&&pixel| pixel == [255; 4]).count(), 10_956);

    assert_eq!(format!("{:.4}", number(&found["energy0"])), "95.9055");
    assert_eq!((&found["energy1"], &found["level1_uniform"]), (&json!(0.0), &json!(true)));
    assert_eq!(picture(&outcome, "mip1.png").pixels(), vec![[140, 140, 150, 255]; 128 * 128]);
}

#[test]
fn filtering() {
    let outcome = run("filtering");
    let found = figures(&outcome, "filtering.json");
    // In row y the plane reaches 16 + (y + ½ − 40)·10/9 pixels to each side of the middle.
    let width = |y: u32| 2 * ((16.0 + (f64::from(y) - 39.5) * 10.0 / 9.0).round() as u32).min(128);
    assert_eq!(found["covered_pixels"], (40..256).map(width).sum::<u32>());
    assert_eq!(found["covered_pixels"], 44_008);
    assert_eq!(list(&found["pixels_per_level"])[..6], [36_620, 4332, 1738, 802, 368, 148]);

    let errors = list(&found["patterns"]).iter().map(|pattern| {
        let maes = list(&pattern["filters"]).iter().map(|filter| &filter["mae"]);
        let maes = maes.chain([&pattern["negative_mae"]]).map(|mae| format!("{:.2}", number(mae)));
        maes.collect::<Vec<_>>().join(" ")
    });
    assert_eq!(
        errors.collect::<Vec<_>>(),
        ["16.22 4.62 14.82 3.11 14.46 2.59 6.91", "3.40 0.87 3.74 0.81 3.63 0.75 1.48"]
    );

    for pattern in list(&found["patterns"]) {
        let sizes = |chain| {
            list(&pattern[chain]).iter().map(|level| level["size"].clone()).collect::<Value>()
        };
        assert_eq!(sizes("levels"), json!([64, 32, 16, 8, 4, 2, 1].map(|side| [side, side])));
        assert_eq!(sizes("odd_levels_dropped"), json!([[13, 7], [6, 3], [3, 1], [1, 1]]));
        assert_eq!(sizes("odd_levels_clamped"), json!([[13, 7], [7, 4], [4, 2], [2, 1], [1, 1]]));
        for [finer, coarser] in list(&pattern["levels"]).array_windows() {
            // `>> 2` drops three quarters of a level at most.
            assert!((0.0..=0.75).contains(&(number(&finer["mean"]) - number(&coarser["mean"]))));
        }
        assert_eq!(pattern["bilinear_equals_nearest_at_centres"], true);

        let filters = list(&pattern["filters"]);
        for filter in filters {
            let name = [&pattern["pattern"], &filter["filter"]].map(|name| name.as_str().unwrap());
            assert_eq!(
                filter["sha256"],
                rgb_sha256(&picture(&outcome, &(name.join("-") + ".png")))
            );
        }
    }
}

#[test]
fn normals() {
    let outcome = run("normals");
    assert_eq!(names(&outcome), ["map.png", "view.png", "normals.json"]);
    let found = figures(&outcome, "normals.json");
    let within = |spread: &Value, centre: f64, reach: f64| {
        ["min", "max"].iter().all(|end| (number(&spread[end]) - centre).abs() <= reach)
    };
    // Each component is off by half a code at most, which is 1/255.
    let rounding = 3f64.sqrt() / 255.0;
    assert!(within(&found["decoded_length"], 1.0, rounding));
    assert!(within(&found["normalised_length_q16"], 65_536.0, 2.0));
    assert!(within(&found["component_error_q16"], 0.0, rounding * 65_536.0));
    assert!(within(&found["angle_degrees"], 0.0, rounding.to_degrees()));
    assert_eq!(
        outcome.summary,
        "Codes: red 37 to 218, green 29 to 226, blue 207 to 255.\n\
         Decoded length: 0.9944 to 1.0048; normalised, 65534 to 65537 of 65536.\n\
         Component error: at most 297 of 65536, on average 102.\n\
         Angle: at most 0.35°, on average 0.17°.\n\
         Without 2·code − 1, MAE is 40.0."
    );

    // With B = +Z and N = +Y, the view is the map with green and blue exchanged.
    let (map, view) = (picture(&outcome, "map.png"), picture(&outcome, "view.png"));
    assert_eq!([map.size(), view.size()], [Size::new(32, 32), Size::new(128, 128)]);
    for (index, pixel) in view.pixels().iter().enumerate() {
        let [red, green, blue, _] = map.pixels()[index / 512 * 32 + index % 128 / 4];
        assert!(pixel.iter().zip([red, blue, green]).all(|(a, b)| a.abs_diff(b) <= 1));
    }
}
