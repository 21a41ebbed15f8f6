//! TEMP

use super::scene::{Fault, Scene};
use crate::{adapters, narrow_share};
use lantern_interp::{Bounded, Bounds, Options};

#[test]
fn survey() {
    let seeds = std::env::var("SEEDS").unwrap();
    let seeds: Vec<u64> = match seeds.split_once("..") {
        Some((a, b)) => (a.parse().unwrap()..b.parse().unwrap()).collect(),
        None => seeds.split(',').map(|it| it.parse().unwrap()).collect(),
    };
    let verbose = std::env::var("V").is_ok();
    for seed in seeds {
        let r = std::panic::catch_unwind(|| {
            let scene = Scene::new(seed);
            if verbose {
                println!("{}\n{}\n{scene:?}", scene.source(None), scene.inputs());
            }
            let t = std::time::Instant::now();
            let launch = scene.launch(None);
            let bounds: Bounds =
                launch.bounds(&Options { is_exhaustive: true, ..Options::default() }).unwrap();
            let t1 = t.elapsed().as_millis();
            let all =
                adapters::run_on(&launch, &bounds, |id| launch.defect_of(id).is_none() || verbose)
                    .unwrap();
            let s = scene.state;
            let d = format!("{scene:?}");
            let tag = format!(
                "{:?} {:?} s{} {:?} {}",
                scene.geometry.topology,
                scene.geometry.shape,
                s.samples,
                s.depth.map(|it| (it.compare, it.writes)),
                if s.blend.is_some() { "blend" } else { "-" }
            );
            println!(
                "N {seed} {:.3} {t1} {} {} {tag}",
                narrow_share(&bounds),
                t.elapsed().as_millis() - t1,
                all.iter().map(|it| &it.0[7..9]).collect::<String>() + "_"
            );
            for (id, outputs) in all {
                let mut first = true;
                for (o, (values, ranges)) in outputs.iter().zip(&bounds.ranges).enumerate() {
                    let out: Vec<_> =
                        (0..values.len()).filter(|&at| !ranges.allows(at, values[at])).collect();
                    let ch = values.len() / (scene.size[0] * scene.size[1]) as usize;
                    let dist = |at: usize| {
                        let b = ranges.bound(at);
                        (b.low - values[at]).max(values[at] - b.high)
                    };
                    let worst = out.iter().copied().max_by(|a, b| dist(*a).total_cmp(&dist(*b)));
                    let show = |at: usize| {
                        let b = ranges.bound(at);
                        format!(
                            "({},{}).{} {:.7} exp {:.7} [{:.7},{:.7}] {}",
                            at / ch % scene.size[0] as usize,
                            at / ch / scene.size[0] as usize,
                            at % ch,
                            values[at],
                            b.expected,
                            b.low,
                            b.high,
                            b.class
                        )
                    };
                    if let Some(at) = worst
                        && (first || verbose)
                    {
                        first = false;
                        let interp = d
                            .split("interpolations: ")
                            .nth(1)
                            .unwrap()
                            .split(']')
                            .next()
                            .unwrap()
                            .replace("perspective, ", "p")
                            .replace("linear, ", "l")
                            .replace('"', "");
                        let target = d
                            .split("targets: [")
                            .nth(1)
                            .unwrap()
                            .split("\")), (")
                            .nth(o)
                            .unwrap_or("depth")
                            .chars()
                            .take(48)
                            .collect::<String>();
                        println!(
                            "E {seed} {} {tag} {:?} {interp}] o{o} {target} n={} {}",
                            &id[7..11],
                            scene.size,
                            out.len(),
                            show(at)
                        );
                        if verbose {
                            out.iter().take(24).for_each(|&at| println!("    {}", show(at)));
                        }
                    }
                }
            }
        });
        if r.is_err() {
            println!("P {seed}");
        }
    }
    let _ = (Fault::NoPerspective, Fault::HalfAPixelOff, Scene::new(0).shows_perspective());
}
