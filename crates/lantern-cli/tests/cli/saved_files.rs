//! Files as people save them give the same result as the clean file.

use png::{BitDepth, ColorType};

use crate::support::cases::{GGX, own_ball, own_ball_from, showing};
use crate::support::image::{Image, speckle};
use crate::support::{ADAPTERS, Project, text};

/// All `count` cases of the project pass, with the same pictures.
#[track_caller]
fn assert_alike(project: &Project, count: usize) {
    project.run(".").exits(0).says_times(0, "warning");
    let results = project.results();
    assert_eq!(results.len(), count);
    for (result, hash) in
        results.iter().flat_map(|it| [(it, "reference_sha256"), (it, "gpu_sha256")])
    {
        assert_eq!(text(&result[hash]), results[0][hash], "{}", result["case"]);
    }
}

#[test]
fn line_ends_and_byte_order_marks_change_nothing() {
    let savings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |text| format!("\u{feff}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| text.trim_end().to_owned(),
    ];
    let project = Project::new(&[]);
    for (index, save) in savings.into_iter().enumerate() {
        // A comment that ends one file must not swallow the start of the next.
        project.write(format!("{index}/first.wgsl"), save("// Nothing but a comment.\n"));
        project.write(format!("{index}/ggx.wgsl"), save(GGX));
        let case = own_ball_from("files = ['first.wgsl', 'ggx.wgsl']");
        project.write(format!("{index}/case-{index}.toml"), save(&case));
    }
    assert_alike(&project, savings.len());
}

#[test]
fn letter_case_number_forms_and_paths_change_nothing() {
    let clean = own_ball();
    let edits = [
        ("\"pbr\"", "\"PBR\"\narithmetic = 'Precise'"),
        ("distribution", "Distribution"),
        ("[48, 48]", "[48.0, 4_8]"),
        ("intensity = 2", "intensity = 20e-1"),
        ("ggx.wgsl", "mes shaders/répartition 光.WGSL"),
        ("ggx.wgsl", r"mes shaders\répartition 光.WGSL"),
    ];
    let project = Project::new(&[("clean.toml", &clean), ("ggx.wgsl", GGX)]);
    project.write("mes shaders/répartition 光.WGSL", GGX);
    for (index, (old, new)) in edits.into_iter().enumerate() {
        project.write(format!("bille dorée {index}.toml"), &clean);
        project.edit(&format!("bille dorée {index}.toml"), old, new);
    }
    assert_alike(&project, edits.len() + 1);
}

#[test]
fn every_encoding_of_a_texture_gives_its_pixels() {
    use BitDepth::{Eight, Sixteen};
    use ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb};
    let grey = Image::new(7, 5, speckle).map(|_, _, [grey, ..]| [grey, grey, grey, 255]);
    let descending: Vec<u8> = (0..=255).rev().flat_map(|grey| [grey; 3]).collect();
    let files = [
        ("UPPER.PNG", grey.png()),
        ("a PNG.jpg", grey.png()),
        ("rgb.png", grey.png_as(Rgb, Eight, &[], |[grey, ..]| [grey; 3])),
        ("grey.png", grey.png_as(Grayscale, Eight, &[], |[grey, ..]| [grey])),
        ("grey-alpha.png", grey.png_as(GrayscaleAlpha, Eight, &[], |[grey, ..]| [grey, 255])),
        ("palette.png", grey.png_as(Indexed, Eight, &descending, |[grey, ..]| [255 - grey])),
        ("grey-16.png", grey.png_as(Grayscale, Sixteen, &[], |[grey, ..]| [grey; 2])),
        ("rgb-16.png", grey.png_as(Rgb, Sixteen, &[], |[grey, ..]| [grey; 6])),
    ];
    let project = Project::new(&[]);
    for (name, bytes) in files {
        project.write(name, bytes);
        project.write("a.toml", showing(name, 7, 5));
        assert_eq!(project.reference("a.toml"), grey, "{name}");
        project.lantern(&format!("check a.toml '{name}'")).exits(0);
    }
}

#[test]
fn a_jpeg_that_is_named_png_is_read_as_a_jpeg() {
    let jpeg = Project::copy_of("parity/cases/filtering").read("lantern.jpg");
    let project = Project::new(&[]);
    for name in ["photo.jpg", "photo.png"] {
        project.write(name, &jpeg);
        project.write(format!("{name}.toml"), showing(name, 32, 32));
    }
    assert_alike(&project, 2);
}

#[test]
fn thin_and_odd_sizes_pass_on_every_adapter() {
    let (project, sizes) = (Project::new(&[]), [(1, 1), (1, 9), (9, 1), (63, 3), (257, 2)]);
    for (width, height) in sizes {
        let (name, image) = (format!("{width}x{height}"), Image::new(width, height, speckle));
        project.write(format!("{name}.png"), image.png());
        let case = showing(&format!("{name}.png"), width, height);
        project.write(format!("{name}.toml"), &case);
        assert_eq!(project.reference(&format!("{name}.toml")), image);
        let minified = case.replace("nearest", "trilinear") + "[geometry]\nuv_scale = [2.5, 2.5]";
        project.write(format!("{name}-minified.toml"), minified);
    }
    project.lantern("run .").exits(0).says(&format!("{} passed", 2 * sizes.len() * ADAPTERS.len()));
}
