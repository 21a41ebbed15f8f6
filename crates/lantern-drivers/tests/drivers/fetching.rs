//! Fetching with the real apt, from a folder of tiny stand-in packages.

use std::process::Command;
use std::{env, fs, thread};

use lantern_drivers::{Source, fetch, sources};
use lantern_verdict::Error;

use crate::machine::{Machine, succeed};

/// Runs a test on a machine whose apt offers `packages`, of those that `packages.sh` can build.
fn with_packages(name: &str, packages: &[&str], test: impl FnOnce(&Machine)) {
    if Command::new("apt-get").arg("--version").output().is_err() {
        return println!("skipped: this machine has no apt");
    }
    Machine::run(&format!("fetching::{name}"), &[], |machine| {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drivers/packages.sh");
        succeed(Command::new("sh").arg(script).args(packages).current_dir(machine.path("")));
        test(machine);
    });
}

/// Whether lavapipe was downloaded.
fn fetch_lavapipe() -> Result<bool, Error> {
    let mut downloaded = false;
    fetch(|line| downloaded |= line.starts_with("fetching lavapipe"))?;
    Ok(downloaded)
}

fn source(name: &str) -> Option<Source> {
    sources().into_iter().find(|source| source.to_string().contains(name))
}

fn lavapipe() -> Option<Source> {
    source("lvp")
}

/// The stand-in refuses with a code that it gets from the last of its dependencies.
fn assert_lavapipe_runs() {
    let refusal = lavapipe().expect("a source").open().expect_err("a refusal").to_string();
    assert!(refusal.ends_with(&ash::vk::Result::ERROR_DEVICE_LOST.to_string()), "{refusal}");
}

const ALL: &[&str] = &["mesa-vulkan-drivers", "chromium-common", "libouter", "libinner"];

#[test]
fn first_runs_share_one_download_with_its_libraries() {
    with_packages("first_runs_share_one_download_with_its_libraries", ALL, |_| {
        assert_eq!(lavapipe(), None);
        let runs = [(); 3].map(|()| thread::spawn(|| fetch_lavapipe().unwrap()));
        let downloads = runs.map(|run| run.join().unwrap());
        assert_eq!(downloads.iter().filter(|downloaded| **downloaded).count(), 1);
        assert_lavapipe_runs();
        fetch(|line| panic!("nothing is needed, but: {line}")).unwrap();
    });
}

#[test]
fn a_damaged_cache_is_mended() {
    with_packages("a_damaged_cache_is_mended", ALL, |_| {
        assert!(fetch_lavapipe().unwrap());
        let cache = lantern_apt::cache_folder().unwrap();
        fs::remove_file(cache.join("lavapipe/lib/libinner.so.1")).unwrap();
        fs::create_dir_all(cache.join("staging/1/lavapipe")).unwrap();
        assert!(lavapipe().unwrap().open().unwrap_err().to_string().contains("libouter.so.1"));

        assert!(fetch_lavapipe().unwrap());
        assert_lavapipe_runs();
        assert!(!cache.join("staging").exists());
    });
}

#[test]
fn one_driver_that_cannot_be_had_does_not_lose_the_other() {
    let packages = ["mesa-vulkan-drivers", "chromium-common", "libouter"];
    with_packages("one_driver_that_cannot_be_had_does_not_lose_the_other", &packages, |_| {
        let error = fetch_lavapipe().unwrap_err().to_string();
        assert!(error.contains("libinner"), "{error}");
        assert!(error.contains("install mesa-vulkan-drivers"), "{error}");
        assert_eq!(lavapipe(), None);
        assert!(source("swiftshader").is_some());
    });
}

#[test]
fn an_installed_driver_is_used() {
    with_packages("an_installed_driver_is_used", ALL, |machine| {
        let manifest = format!("share/vulkan/icd.d/lvp_icd.{}.json", env::consts::ARCH);
        machine.write(&manifest, "");
        assert!(!fetch_lavapipe().unwrap());
        assert!(lavapipe().unwrap().to_string().ends_with(&manifest));
    });
}

#[test]
fn without_apt_the_error_says_what_to_install() {
    let name = "fetching::without_apt_the_error_says_what_to_install";
    Machine::run(name, &[("PATH", "empty")], |_| {
        let error = fetch_lavapipe().unwrap_err().to_string();
        assert!(error.contains("cannot run apt-get") && error.contains("vulkan-swrast"), "{error}");
    });
}
