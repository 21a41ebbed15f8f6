//! Atomics that need a barrier and those that do not, and barriers that part of a subgroup reaches.

use lantern_interp::{Hazard, HazardKind};

use crate::support::Case;

/// `l` is the local index, `w` the workgroup's and `g` the global one, in `groups` workgroups of 16.
fn kernel(groups: u32, body: &str) -> Case {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        @group(0) @binding(2) var<storage, read_write> state: array<atomic<u32>, 16>;
        var<workgroup> bins: array<atomic<u32>, 16>;
        var<workgroup> tile: array<u32, 16>;
        @compute @workgroup_size(16)
        fn main(@builtin(local_invocation_index) l: u32, @builtin(workgroup_id) id: vec3u) {{
            let w = id.x; let g = 16 * w + l;
            {body}
        }}"
    );
    let case = Case::new(&source).dispatch(groups, 8).buffer("state", &[0.0; 16]);
    case.buffer("out", &vec![0.0; 16 * groups as usize]).buffer("count", &[0.0])
}

#[track_caller]
fn assert_silent(case: &Case) {
    assert_eq!(case.bounds().hazards, [], "{}", case.source);
}

#[test]
fn an_atomic_that_takes_no_notice_of_the_others_needs_a_barrier() {
    let show = "workgroupBarrier(); out[g] = atomicLoad(&bins[l]);";
    for (first, second, last) in [
        ("atomicStore(&bins[l], 0);", "atomicAdd(&bins[15 - l], 1);", show),
        ("atomicAdd(&bins[15 - l], 1);", "atomicStore(&bins[l], 0);", show),
        ("atomicExchange(&bins[l], 9);", "atomicMin(&bins[15 - l], 5);", show),
        ("atomicStore(&bins[l], 0);", "out[g] = atomicAdd(&bins[15 - l], 1);", ""),
        ("atomicStore(&bins[l], l + 1);", "out[g] = atomicLoad(&bins[15 - l]);", ""),
        ("atomicStore(&bins[l], l + 1);", "out[g] = atomicExchange(&bins[15 - l], 0);", ""),
        ("out[g] = atomicLoad(&bins[15 - l]);", "atomicStore(&bins[l], l + 1);", ""),
        ("atomicAdd(&bins[0], 1);", "out[g] = atomicLoad(&bins[0]);", ""),
        (
            "if l == 0 { atomicStore(&bins[0], 1); }",
            "if atomicLoad(&bins[0]) == 1 { out[g] = 1; }",
            "",
        ),
        ("atomicStore(&state[l], l + 1);", "out[g] = atomicLoad(&state[15 - l]);", ""),
        // A store and a load under other names.
        ("atomicAnd(&bins[l], 0);", "atomicAdd(&bins[15 - l], 1);", show),
        ("atomicAdd(&bins[l], l + 1);", "out[g] = atomicOr(&bins[15 - l], 0);", ""),
        ("atomicAdd(&bins[l], l + 1);", "out[g] = atomicAdd(&bins[15 - l], 0);", ""),
        ("atomicAdd(&bins[15 - l], 1);", "atomicAdd(&state[l], atomicExchange(&bins[l], 0));", ""),
    ] {
        let hazards = kernel(1, &format!("{first}\n{second}\n{last}")).bounds().hazards;
        let found: Vec<_> = hazards.iter().map(|it| (it.kind, it.advisory)).collect();
        assert_eq!(found, [(HazardKind::Race, false)], "{first} {second}");
        assert_silent(&kernel(
            1,
            &format!("{first} workgroupBarrier(); storageBarrier(); {second} {last}"),
        ));
    }
}

#[track_caller]
fn assert_race(case: &Case) {
    let hazards = case.bounds().hazards;
    let is_race = |it: &Hazard| it.kind == HazardKind::Race && !it.advisory;
    assert!(hazards.iter().any(is_race), "{hazards:?}\n{}", case.source);
}

#[test]
fn no_barrier_orders_a_reset_with_another_workgroup() {
    let body = "if g == 0 { atomicStore(&count, 0); }\nstorageBarrier();\natomicAdd(&count, 1); // <- here";
    kernel(1, body).assert_clean();
    assert!(kernel(8, body).hazard().cure.contains("before the dispatch"));
}

#[test]
fn stores_race_only_if_their_values_differ() {
    kernel(8, "if l % 3 == 0 { atomicStore(&count, 1); }").assert_clean();
    let hazard = kernel(8, "if l % 3 == 0 { atomicStore(&count, g); } // <- here").hazard();
    assert!(hazard.kind == HazardKind::Race && hazard.cure.contains("atomicMax"), "{hazard:?}");
}

#[test]
fn a_flag_that_ends_the_rounds_is_read_before_it_is_cleared() {
    let rounds = |wait: &str| {
        let body = format!(
            "loop {{
                if l == 0 {{ atomicStore(&bins[0], 0); }}
                workgroupBarrier();
                if l == 9 && out[g] < 3 {{ out[g] += 1; atomicStore(&bins[0], 1); }}
                workgroupBarrier();
                if atomicLoad(&bins[0]) == 0 {{ break; }}
                tile[l] += 1; {wait}
            }}
            out[g] += tile[l];"
        );
        kernel(1, &body)
    };
    rounds("workgroupBarrier();").assert_clean();
    assert!(rounds("").bounds().hazards.iter().any(|it| it.kind == HazardKind::Race));
}

#[test]
fn code_that_is_ready_for_any_order_is_silent() {
    for body in [
        "if atomicLoad(&count) == 0 && g % 7 == 3 { atomicStore(&count, 1); }",
        "if atomicLoad(&count) != 0 { return; } if g % 7 == 3 { atomicStore(&count, 1); }",
        "if g > atomicLoad(&bins[0]) { atomicMax(&bins[0], g); }
        workgroupBarrier(); out[g] = atomicLoad(&bins[0]);",
        "atomicStore(&bins[l], l); workgroupBarrier();
        atomicMin(&bins[l], atomicLoad(&bins[l / 2])); workgroupBarrier(); out[g] = atomicLoad(&bins[0]);",
        "var old = atomicLoad(&bins[0]);
        loop {
            let swap = atomicCompareExchangeWeak(&bins[0], old, old + l);
            if swap.exchanged { break; }
            old = swap.old_value;
        }
        workgroupBarrier(); out[g] = atomicLoad(&bins[0]);",
        "if atomicAdd(&count, 1) == 63 { atomicStore(&count, 0); } out[g] = g;",
        "if l == 0 { atomicStore(&state[w], w + 1); if atomicAdd(&count, 1) == 3 {
            for (var k = 0; k < 4; k++) { out[0] += atomicLoad(&state[k]); atomicStore(&state[k], 0); }
        } }",
    ] {
        assert_silent(&kernel(4, body));
    }
}

/// A state is four times a sum, plus 1 if that is the workgroup's own and 2 if it holds all before it.
const DECOUPLED: &str = "atomicStore(&state[part], 4 * total + select(1u, 2u, part == 0));
    for (var at = part; at > 0;) {
        let seen = atomicLoad(&state[at - 1]);
        if seen % 4 != 0 { before += seen / 4; at -= 1; }
        if seen % 4 == 2 { break; }
    }
    atomicStore(&state[part], 4 * (before + total) + 2);";
const TICKET: &str = "atomicAdd(&count, 1)";

/// The running sums of 16 ones, 16 twos and so on.
fn scan(part: &str, look_back: &str) -> Case {
    let body = format!(
        "if l == 0 {{ tile[0] = {part}; }}
        let part = workgroupUniformLoad(&tile[0]);
        let total = 16 * (part + 1);
        if l == 0 {{ var before = 0u; {look_back} tile[1] = before; }}
        out[16 * part + l] = workgroupUniformLoad(&tile[1]) + (l + 1) * (part + 1);"
    );
    kernel(12, &body)
}

#[test]
fn a_scan_may_look_back_at_earlier_workgroups() {
    let chained = "if part > 0 {
            while atomicLoad(&state[part - 1]) == 0 {}
            before = atomicLoad(&state[part - 1]) - 1;
        }
        atomicStore(&state[part], before + total + 1);";
    for (part, look_back) in [("w", DECOUPLED), (TICKET, DECOUPLED), (TICKET, chained)] {
        let case = scan(part, look_back);
        assert_silent(&case);
        let sums = (0..192).scan(0, |sum, at| {
            *sum += at / 16 + 1;
            Some(f64::from(*sum))
        });
        assert_eq!(case.values(), sums.collect::<Vec<_>>());
    }
}

#[test]
fn a_look_back_must_be_right_while_those_before_it_are_at_work() {
    for (right, wrong) in [
        ("if seen % 4 == 2 { break; }", "if seen % 4 != 0 { break; }"),
        ("if seen % 4 != 0 { before += seen / 4; at -= 1; }", "before += seen / 4; at -= 1;"),
        ("before += seen / 4;", "before = seen / 4;"),
    ] {
        for part in ["w", TICKET] {
            assert_race(&scan(part, &DECOUPLED.replace(right, wrong)));
        }
    }
}

#[test]
fn only_the_last_ticket_shows_that_a_total_is_complete() {
    let total = |barrier: &str, ticket: u32| {
        let body = format!(
            "atomicAdd(&state[0], g); {barrier}
            if l == 0 && {TICKET} == {ticket} {{ out[0] = atomicLoad(&state[0]); }}"
        );
        kernel(4, &body)
    };
    assert_silent(&total("storageBarrier();", 3));
    assert_race(&total("", 3));
    assert_race(&total("storageBarrier();", 2));
}

#[test]
fn the_result_of_a_job_from_a_queue_has_a_place_of_its_own() {
    let bounds = kernel(4, &format!("let job = {TICKET}; out[job] = job * job;")).bounds();
    let mut outputs =
        [(0..64).rev().map(|job| f64::from(job * job)).collect(), vec![].into(), vec![].into()];
    bounds.arrange(&mut outputs);
    assert_eq!(outputs[0].at(0), 63.0 * 63.0);
    assert_eq!(bounds.hazards, []);
    assert_eq!(bounds.ranges[0].bound_in_order(5).high, 25.0);
}

#[test]
fn a_subgroup_may_take_its_jobs_together() {
    let body = format!(
        "loop {{
            var job = 0u;
            if l % 8 == 0 {{ job = {TICKET}; }}
            job = subgroupBroadcastFirst(job);
            if job >= 8 {{ break; }}
            out[8 * job + l % 8] = subgroupShuffleXor(l % 8, 1u) + job;
        }}"
    );
    assert_silent(&kernel(4, &body));
}

#[test]
fn a_barrier_of_a_subgroup_orders_only_those_that_reach_it() {
    for (between, other, is_race) in [
        ("subgroupBarrier();", "l ^ 7", false),
        ("subgroupBarrier();", "l ^ 8", true),
        ("if l % 8 < 4 { subgroupBarrier(); }", "l ^ 4", true),
        ("if l % 8 < 4 { subgroupBarrier(); } else { subgroupBarrier(); }", "l ^ 4", true),
        ("if l % 8 < 4 { subgroupBarrier(); } else { subgroupBarrier(); }", "l ^ 3", false),
        ("if l % 8 > 5 { return; } subgroupBarrier();", "l ^ 1", false),
        ("if l % 8 > 5 { return; } subgroupBarrier();", "l ^ 2", true),
    ] {
        let (write, read) = ("tile[l] = l + 1;", format!("out[g] = tile[{other}];"));
        let hazards = kernel(2, &format!("{write} {between} {read}")).bounds().hazards;
        assert_eq!(
            hazards.iter().any(|it| it.kind == HazardKind::Race),
            is_race,
            "{between} {other}"
        );
    }
    let late =
        "out[g] = tile[l ^ 4]; // <- here\nif l % 8 < 4 { subgroupBarrier(); } tile[l] = l + 1;";
    assert_eq!(kernel(1, late).hazard().kind, HazardKind::Race);
}

#[test]
fn a_read_out_of_bounds_is_latent_if_its_value_is_thrown_away() {
    for read in [
        "out[g] = select(0u, tile[l - 1], l > 0);",
        "let before = tile[l - 1]; if l > 0 { out[g] = before; }",
        "out[g] = select(0u, atomicLoad(&state[l - 1]), l > 0);",
    ] {
        let hazard = kernel(2, &format!("{read} // <- here")).hazard();
        assert_eq!(
            (hazard.kind, hazard.advisory, hazard.is_latent),
            (HazardKind::OutOfBounds, true, true)
        );
        assert_eq!(hazard.example, "index 4294967295 of 16 elements at invocation 0,0,0");
    }
    for guarded in [
        "if l > 0 && tile[l - 1] == 0 { out[g] = 1; }",
        "let before = &tile[l - 1]; if l > 0 { out[g] = *before; }",
        "out[g] = select(0u, tile[max(l, 1) - 1], l > 0);",
        "out[g] = select(0u, subgroupShuffleUp(l, 1u), l % 8 > 0);",
    ] {
        kernel(2, guarded).assert_clean();
    }
}
