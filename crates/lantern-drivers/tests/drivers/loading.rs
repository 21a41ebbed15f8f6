//! Opening the real drivers, and broken ones.

use std::thread;

use lantern_drivers::{Adapter, Source, fetch, select, sources};

use crate::machine::Machine;

#[test]
fn software_adapters_open_in_parallel_from_their_descriptions() {
    fetch(|_| {}).unwrap();
    let opened = sources().into_iter().flat_map(|source| source.open().unwrap());
    let found: Vec<Adapter> = opened.map(|(adapter, _)| adapter).collect();
    let software = select(&found, &["lavapipe".to_owned(), "swiftshader".to_owned()]).unwrap();
    thread::scope(|threads| {
        for adapter in software.iter().cycle().take(6) {
            threads.spawn(move || {
                assert_ne!(adapter.id, adapter.family, "it has no version");
                let sent = serde_json::to_string(&adapter.source).unwrap();
                let opened = serde_json::from_str::<Source>(&sent).unwrap().open().unwrap();
                let (_, gpu) = opened.iter().find(|(other, _)| other == adapter).unwrap();
                pollster::block_on(gpu.request_device(&Default::default())).unwrap();
            });
        }
    });
}

#[test]
fn chosen_drivers_hide_the_others_and_each_names_its_fault() {
    let name = "loading::chosen_drivers_hide_the_others_and_each_names_its_fault";
    Machine::run(name, &[("VK_DRIVER_FILES", "chosen")], |machine| {
        let manifest = |library| format!(r#"{{"ICD": {{"library_path": "{library}"}}}}"#);
        machine.write("share/vulkan/icd.d/lvp_icd.json", &manifest("hidden.so"));
        machine.write("chosen/1.json", "{");
        machine.write("chosen/2.json", &manifest("./absent.so"));
        machine.write("chosen/3.json", &manifest("./empty.so"));
        machine.write("chosen/4.json", &manifest("libc.so.6"));
        machine.write("chosen/empty.so", "");
        let causes = ["EOF", "chosen/./absent.so", "too short", "vk_icdGetInstanceProcAddr"];

        let sources = sources();
        assert_eq!(sources[causes.len()].to_string(), "the system's GL");
        for (source, cause) in sources.iter().zip(causes) {
            let error = source.open().unwrap_err().to_string();
            assert!(error.contains(cause) && error.contains(".json"), "{error}");
        }
        assert!(select(&[], &[]).unwrap_err().to_string().contains("VK_DRIVER_FILES is set"));
    });
}
