//! Races, barriers, atomics and subgroups.

use lantern_interp::{Bounded, Class, HazardKind};

use crate::support::{Case, share};

/// `l` is the local index and `g` the global one, in `groups` workgroups of 16.
fn kernel(groups: u32, body: &str) -> Case {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<storage, read_write> count: atomic<u32>;
        var<workgroup> tile: array<u32, 16>;
        var<workgroup> tally: atomic<u32>;
        @compute @workgroup_size(16)
        fn main(@builtin(local_invocation_index) l: u32, @builtin(global_invocation_id) id: vec3u) {{
            let g = id.x;
            {body}
        }}"
    );
    let case = Case::new(&source).dispatch(groups, 8);
    case.buffer("out", &vec![7.0; 16 * groups as usize]).buffer("count", &[0.0])
}

#[test]
fn a_read_races_with_a_write_whichever_comes_first() {
    let (write, read) = ("tile[l] = g + 1; // writes\n", "out[g] = tile[15 - l]; // <- here\n");
    for (first, second) in [(write, read), (read, write)] {
        let case = kernel(40, &format!("{first}{second}"));
        let hazard = case.hazard();
        assert_eq!((hazard.kind, hazard.count), (HazardKind::Race, 640));
        assert_eq!(
            hazard.example,
            "invocation 0,0,0 reads tile[15], and invocation 15,0,0 writes it"
        );
        assert!(case.line(hazard.related[0].0).contains("// writes"));
        kernel(40, &format!("{first}workgroupBarrier();\n{second}")).assert_clean();
        kernel(40, &format!("{first}storageBarrier();\n{second}")).hazard();
    }
}

#[test]
fn a_write_of_one_component_may_touch_its_whole_vector() {
    let case = |ty: &str, first: &str, second: &str| {
        let source = format!(
            "@group(0) @binding(0) var<storage, read_write> out: array<{ty}, 4>;
            @compute @workgroup_size(16)
            fn main(@builtin(local_invocation_index) l: u32) {{
                {first} // <- here
                storageBarrier();
                {second}
            }}"
        );
        Case::new(&source).dispatch(1, 8).buffer("out", &[0.0; 16])
    };
    let scattered = "out[l / 4][l % 4] = l + 1;";
    let hazard = case("vec4u", scattered, "").hazard();
    assert_eq!((hazard.kind, hazard.count), (HazardKind::Race, 16));
    assert!(hazard.message.contains("components of one vector"), "{hazard:?}");
    case("array<u32, 4>", scattered, "").assert_clean();
    case("vec4u", "if l < 4 { out[l].x = 1; out[l].y = 2; }", "").assert_clean();
    case("vec4u", "if l < 4 { out[l].x = 1; }", "if l > 11 { out[15 - l].y = 2; }").assert_clean();
    case("vec4u", "if l < 4 { out[l].x = out[3 - l].y + 1; }", "").assert_clean();
}

#[test]
fn a_result_says_whether_it_depends_on_the_order_of_atomics() {
    let depends = |body| kernel(1, body).bounds().ranges.iter().any(|it| !it.in_order.is_empty());
    assert!(depends("out[g] = atomicAdd(&count, 1);"));
    assert!(!depends("out[g] = g; atomicAdd(&count, 1);"));
}

#[test]
fn each_field_of_a_packed_word_is_judged() {
    let half = |value: f64| f64::from(half::f16::from_f64(value).to_bits());
    let bounds = kernel(1, "out[g] = pack2x16float(vec2f(1, 2) / f32(3 + 4 * g));").assert_clean();
    for g in 0..16 {
        let [low, high] = [1.0, 2.0].map(|it| half(it / f64::from(3 + 4 * g)));
        let allows = |low: f64| bounds.ranges[0].allows(g as usize, 65536.0 * high + low);
        assert!(allows(low) && !allows(low + 8.0) && !allows(low - 8.0), "{g}");
    }

    // Each field is 9 or 10.
    let body =
        "let ten = u32(exp2(log2(f32(10 + g / 16)))); out[g] = (ten << 16) | (ten << 8) | ten;";
    let ranges = kernel(1, body).bounds().ranges.swap_remove(0);
    let allowed = (0..1 << 20).filter(|&word| ranges.allows(0, f64::from(word)));
    let all =
        (0..8).map(|bits| 0x09_0909 + (bits >> 2 << 16) + ((bits >> 1 & 1) << 8) + (bits & 1));
    assert_eq!(allowed.collect::<Vec<u32>>(), all.collect::<Vec<_>>());
}

#[test]
fn no_barrier_orders_two_workgroups() {
    let shift =
        |from: &str| format!("let v = out[{from}]; // <- here\nstorageBarrier();\nout[g] = v + 1;");
    kernel(100, &shift("g ^ 1")).assert_clean();
    for far in ["g ^ 16", "1599 - g"] {
        let hazard = kernel(100, &shift(far)).hazard();
        assert_eq!(hazard.count, 1600);
        assert!(hazard.cure.contains("two workgroups"));
    }
}

#[test]
fn two_writes_of_one_value_are_only_a_warning() {
    for writers in ["l < 2", "g == 0 || g == 1599"] {
        let write =
            |value| kernel(100, &format!("if {writers} {{ out[0] = {value}; }} // <- here"));
        assert!(write("1").hazard().advisory);
        assert_eq!(share(&write("1").bounds(), Class::Narrow), 1.0);
        assert!(!write("g").hazard().advisory);
    }
}

#[test]
fn a_barrier_needs_the_whole_workgroup() {
    let case = |limit| {
        kernel(
            2,
            &format!("if g >= {limit} {{ return; }}\nworkgroupBarrier(); // <- here\nout[g] = 1;"),
        )
    };
    let hazard = case(20).hazard();
    assert_eq!(hazard.kind, HazardKind::DivergentBarrier);
    assert!(hazard.example.starts_with("4 of 16"));
    case(16).assert_clean();
}

#[test]
fn what_is_not_written_must_stay_and_a_stray_write_spoils_all() {
    let bounds = kernel(1, "if l < 4 { out[l] = l; }").assert_clean();
    assert_eq!(bounds.ranges[0].bound(4).class, Class::Untouched);
    assert!(bounds.ranges[0].allows(4, 7.0) && !bounds.ranges[0].allows(4, 4.0));
    let hazard = kernel(1, "out[l + 1] = l; // <- here").hazard();
    assert_eq!((hazard.kind, hazard.count), (HazardKind::OutOfBounds, 16));
}

#[test]
fn a_counter_is_exact_in_any_order() {
    let body = "atomicAdd(&tally, l); workgroupBarrier(); out[g] = atomicLoad(&tally); atomicMax(&count, g);";
    let outputs = &kernel(30, body).assert_clean().values.outputs;
    assert_eq!(
        (outputs[0].values.to_vec(), outputs[1].values.to_vec()),
        (vec![120.0; 480], vec![479.0])
    );
}

#[test]
fn what_depends_on_the_order_is_wide_and_no_hazard() {
    for body in [
        "out[g] = atomicAdd(&count, 1);",
        "if atomicAdd(&tally, 1) == 0 { out[g] = 1; }",
        "let slot = atomicAdd(&count, 1); if slot < 9 { out[slot] = g; }",
        "let n = atomicAdd(&count, 1); if n >= 9 { return; } out[n] = atomicExchange(&tally, n);",
        "atomicAdd(&count, 1); out[g] = atomicLoad(&count);",
    ] {
        let bounds = kernel(2, body).bounds();
        assert_eq!(bounds.hazards, [], "{body}");
        assert!((0..32).all(|index| bounds.ranges[0].bound(index).class == Class::Wide), "{body}");
    }
}

#[test]
fn a_loop_that_waits_for_another_invocation_may_never_end() {
    let waits = "while atomicLoad(&tally) == 0 {} // <- here\nout[g] = 1;";
    let case = kernel(1, &format!("if l == 15 {{ atomicStore(&tally, 1); }}\n{waits}"));
    assert_eq!(case.hazard().kind, HazardKind::EndlessLoop);
    assert!(!case.bounds().values.finished);
    kernel(1, &format!("if l == 15 {{ atomicStore(&tally, 1); }}\nworkgroupBarrier();\n{waits}"))
        .assert_clean();
}

#[test]
fn an_append_buffer_is_a_set() {
    let bounds = kernel(4, "if g % 3 == 0 { out[atomicAdd(&count, 1)] = 100 + g; }").assert_clean();
    let passes = |values: Vec<f64>| {
        let mut outputs = [values, Vec::new()].map(Into::into);
        bounds.arrange(&mut outputs);
        outputs[0].iter().enumerate().all(|(index, value)| bounds.ranges[0].allows(index, value))
    };
    let mut backward: Vec<_> = (0..22).rev().map(|at| f64::from(100 + 3 * at)).collect();
    backward.resize(64, 7.0);
    assert!(passes(backward.clone()));
    backward[3] = backward[4];
    assert!(!passes(backward));
}

#[test]
fn a_subgroup_has_the_size_that_it_is_given() {
    let body = "if l != 1 { out[g] = subgroupAdd(l) * 10000 + subgroupExclusiveAdd(1u) * 100 + subgroupBroadcastFirst(l); }";
    let at_size =
        |size| kernel(1, body).dispatch(1, size).assert_clean().values.outputs[0].values.clone();
    assert_eq!([at_size(4).at(3), at_size(4).at(13)], [50_200.0, 540_112.0]);
    assert_eq!([at_size(32).at(3), at_size(32).at(13)], [1_190_200.0, 1_191_200.0]);
    let ballot = kernel(1, "out[g] = subgroupBallot(l % 2 == 0).x + subgroupShuffleXor(l, 1u);");
    assert_eq!(ballot.values()[..2], [86.0, 85.0]);
}
