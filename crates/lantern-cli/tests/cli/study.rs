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

#[test]
fn a_study_replaces_only_its_own_files() {
    let project = Project::new(&[("mine/lobe.svg", "mine")]);
    project.lantern("study microfacet --out mine").exits(2).says("lobe.svg");
    assert_eq!(project.text("mine/lobe.svg"), "mine");
    project.lantern("study microfacet --out own").exits(0);
    project.lantern("study microfacet --out own").exits(0);
}
