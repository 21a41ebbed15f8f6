//! `lantern study`. Its figures are tested in `lantern-studies`.

use crate::support::Project;

#[test]
fn each_study_writes_its_figures_and_a_picture() {
    let project = Project::new(&[]);
    let pictures = [
        ("microfacet", "lobe.svg"),
        ("texture", "affine.png"),
        ("filtering", "noise-trilinear.png"),
        ("normals", "view.png"),
    ];
    for (study, picture) in pictures {
        project.lantern(&format!("study {} --out out/{study}", study.to_uppercase())).exits(0);
        assert!(!project.read(&format!("out/{study}/{picture}")).is_empty());
        let figures = project.read(&format!("out/{study}/{study}.json"));
        assert!(serde_json::from_slice::<serde_json::Value>(&figures).unwrap().is_object());
    }
}
