//! Vulkan's compute GLSL. OpenGL cannot witness these, so each value is worked out here.

use std::array::from_fn;

use lantern_interp::{Bounded, HazardKind};
use lantern_shader::{File, Launch};

use crate::glsl::{assert_gives, case, colors, hazards, kernel};
use crate::{Case, Form, bounds, passing};

const NARROW: &str = "#extension GL_EXT_shader_explicit_arithmetic_types : require\n";

fn giving(header: &str, value: &str) -> Case {
    kernel(&format!("{header}int f(int i) {{ return int({value}); }}"))
}

#[test]
fn integers_of_8_and_16_bits_wrap_at_their_width() {
    let forms: [Form; 9] = [
        ("uint8_t(i * 50) + uint8_t(200)", |i| ((i * 50) as u8).wrapping_add(200).into()),
        ("int8_t(i * 40) * int8_t(-3)", |i| ((i * 40) as i8).wrapping_mul(-3).into()),
        ("uint16_t(int8_t(i - 4))", |i| ((i - 4) as u16).into()),
        ("int16_t(uint8_t(i - 4))", |i| ((i - 4) as u8).into()),
        ("int8_t(uint8_t(i * 36)) >> 2", |i| ((i * 36) as i8 >> 2).into()),
        ("~uint16_t(i) << 9", |i| (!(i as u16) << 9).into()),
        ("abs(int8_t(-121 - i))", |i| ((-121 - i) as i8).wrapping_abs().into()),
        ("unpack8(0x80ff7f01u)[i % 4]", |i| 0x80ff_7f01_u32.to_le_bytes()[i as usize % 4].into()),
        ("pack32(i16vec2(-i, i - 2))", |i| (i - 2) << 16 | -i & 0xffff),
    ];
    for (value, expected) in forms {
        assert_gives(&giving(NARROW, value), from_fn(|i| expected(i as i32)));
    }
    for wrong in ["uint8_t(1) << (i + 4)", "uint8_t(float(i) * 40.0)"] {
        let found = hazards(&giving(NARROW, wrong));
        assert!(found.len() == 1 && found[0].contains("past the width"), "{wrong}: {found:?}");
    }
}

fn with_bytes(case: &Case, bytes: &[u8]) -> Launch {
    let open = |_: &str| Ok(File::Raw(bytes.into()));
    Launch::new(&case.shader, &case.description, &open).unwrap()
}

#[test]
fn bytes_that_are_no_float_stay_whole_beside_a_block_of_floats() {
    let blocks = "layout(binding = 0) readonly buffer A { float scales[]; };
        layout(binding = 0) readonly buffer B { uint8_t codes[]; };\n";
    let case = giving(&format!("{NARROW}{blocks}"), "codes[4 + i] + int(scales[0])");
    // 2.0, a NaN and a subnormal.
    let bytes = [0, 0, 0, 0x40, 1, 2, 0xc3, 0x7f, 5, 6, 0, 0];
    let found = passing(&with_bytes(&case.inputs("scales = 'a.bin'"), &bytes));
    assert_eq!(found.values.outputs[0].values, [3.0, 4.0, 197.0, 129.0, 7.0, 8.0, 2.0, 2.0]);
}

#[test]
fn blocks_that_share_a_binding_are_views_of_its_bytes() {
    let blocks = "struct Block { uint16_t scale; int8_t codes[6]; };
        layout(binding = 0) readonly buffer A { Block blocks[]; };
        layout(binding = 0) readonly buffer B { uint words[]; };
        layout(binding = 0) readonly buffer C { int16_t halves[]; };
        layout(binding = 0) readonly buffer D { u8vec4 bytes[]; };\n";
    let bytes: [u8; 32] = from_fn(|at| (at * 37 + 11) as u8);
    let word = |at: usize| i32::from_le_bytes(from_fn(|byte| bytes[4 * at + byte]));
    let half = |at: usize| i32::from(i16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]]));
    let forms: [(_, &dyn Fn(usize) -> i32); 5] = [
        ("words[i]", &word),
        ("words[5]", &|_| word(5)),
        ("halves[i + 3]", &|i| half(i + 3)),
        ("bytes[i][i % 4]", &|i| bytes[4 * i + i % 4].into()),
        ("halves.length() + words.length()", &|_| 24),
    ];
    for (value, expected) in forms {
        let value = format!("int({value}) ^ int(blocks[i / 2].codes[i % 6])");
        let case =
            giving(&format!("{NARROW}{blocks}"), &value).inputs("blocks = { file = 'a.bin' }");
        let code = |i: usize| i32::from(bytes[8 * (i / 2) + 2 + i % 6] as i8);
        let expected: [_; 8] = from_fn(|i| f64::from(expected(i) ^ code(i)));
        assert_eq!(
            passing(&with_bytes(&case, &bytes)).values.outputs[0].values,
            expected,
            "{value}"
        );
    }
}

#[test]
fn a_write_through_one_block_races_with_a_read_through_another() {
    let text = |index| {
        format!(
            "layout(local_size_x = 8) in; layout(binding = 0) buffer A {{ float one[8]; }};
            layout(binding = 0) buffer B {{ vec4 four[2]; }}; layout(binding = 1) buffer C {{ float copy[8]; }};
            void main() {{ uint i = gl_LocalInvocationIndex; one[i] = float(i); copy[i] = four[i / 4][{index}]; }}"
        )
    };
    let own = passing(&case("a.comp", &text("i % 4")).dispatch([1; 3]).launch());
    assert_eq!(own.values.outputs[1].values, from_fn::<_, 8, _>(|i| i as f64));
    let found = hazards(&case("a.comp", &text("0")).dispatch([1; 3]));
    assert_eq!(found, ["4: `one` is read while another invocation writes it"]);
    let error = case("a.comp", &text("0")).inputs("four = 1").try_subject().err().unwrap();
    assert!(error.message.starts_with("`four` shares its binding with `one`"), "{error}");
}

#[test]
fn a_value_must_fit_its_narrow_type() {
    let case = || giving(&format!("{NARROW}buffer A {{ uint8_t codes[8]; }};\n"), "codes[i]");
    let error = case().inputs("codes = 256").try_subject().err().unwrap();
    assert!(error.message.contains("256 is not a whole number from 0 to 255"), "{error}");
    let made_up = &passing(&case().launch()).values.outputs[0].values;
    assert!(made_up.iter().all(|it| it < 256.0) && made_up.iter().any(|it| it > 127.0));
}

#[test]
fn a_specialisation_constant_sets_the_workgroup_and_its_memory() {
    let text = "layout(constant_id = 0) const uint LANES = 4; layout(local_size_x_id = 0) in;
        buffer Out { int results[8]; }; shared int slots[LANES * 2];
        void main() { results[gl_LocalInvocationIndex] = int(slots.length() + gl_WorkGroupSize.x); }";
    let case = |inputs| case("a.comp", text).dispatch([1; 3]).inputs(inputs);
    assert_gives(&case(""), [12, 12, 12, 12, 0, 0, 0, 0]);
    assert_gives(&case("LANES = 8"), [24; 8]);
}

#[test]
fn a_workgroup_size_that_only_the_host_knows_is_made_up() {
    let text = "layout(local_size_x_id = 3) in; buffer Out { int results[8]; };
        void main() { uint i = gl_LocalInvocationIndex; if (i < 8u) results[i] = int(gl_WorkGroupSize.x); }";
    let case = |inputs| case("a.comp", text).inputs(inputs);
    let first = |case: Case| bounds(&case.launch()).values.outputs[0].values.at(0);
    assert_eq!(first(case("")), 128.0);
    assert_eq!(case("").launch().made_up(), ["local_size_x"]);
    assert_gives(&case("local_size_x = 8").dispatch([1; 3]), [8; 8]);
    // A dispatch was counted for the size that the shader has by itself.
    assert_eq!(first(case("").dispatch([1; 3])), 1.0);
}

#[test]
fn a_made_up_workgroup_fits_the_memory_that_it_shares() {
    let text = "layout(local_size_x_id = 0) in; buffer B { float x[]; }; shared float tile[32];
        void main() {
            tile[gl_LocalInvocationIndex] = x[gl_GlobalInvocationID.x]; barrier();
            x[gl_GlobalInvocationID.x] = tile[gl_WorkGroupSize.x - 1u - gl_LocalInvocationIndex];
        }";
    let launch = case("a.comp", text).launch();
    assert!(launch.made_up().contains(&"local_size_x".into()));
    assert_eq!(bounds(&launch).hazards, []);
}

#[test]
fn a_block_without_a_name_is_given_whole_by_its_type() {
    let text = "readonly buffer Pair { vec2 scale; int offset; };\nint f(int i) { return int(scale.y) * i + offset; }";
    // As a host's `sizeof` has it, with padding.
    let bytes = [1.0_f32.to_bits(), 3.0_f32.to_bits(), 5, 0].map(u32::to_le_bytes).concat();
    let found = passing(&with_bytes(&kernel(text).inputs("Pair = 'a.bin'"), &bytes));
    assert_eq!(found.values.outputs[0].values, from_fn::<_, 8, _>(|i| 3.0 * i as f64 + 5.0));
}

#[test]
fn the_head_of_an_inner_loop_declares_anew() {
    let with = |body| {
        kernel(&format!(
            "int f(int i) {{ int s = 0; for (int k = 0; k < 2; k++) if (i >= 0) for (int n = 0, t; n < 1; n++) {body} else s = 9; return s; }}"
        ))
    };
    assert_gives(&with("s += (t = i), s += t;"), from_fn(|i| 4 * i as i32));
    let found = hazards(&with("{ if (k == 0) t = i; s += t; }"));
    assert!(found.len() == 1 && found[0].contains("before it is written"), "{found:?}");
}

#[test]
fn precise_alone_declares_nothing() {
    let text = "int f(int i) { float s = 0.0; for (int k = 0; k < 2; k++) { float x = float(i); precise x; s += x; } return int(s); }";
    assert_gives(&kernel(text), from_fn(|i| 2 * i as i32));
}

#[test]
fn a_case_may_set_a_constant_whose_default_cannot_be_read() {
    let text = "layout(constant_id = 0) const int WIDTH = 2;\nint f(int i) { int a[WIDTH / 4]; a[0] = a.length(); return a[0]; }";
    assert_gives(&kernel(text).inputs("WIDTH = 12"), [3; 8]);
    let error = kernel(text).try_subject().err().unwrap();
    assert!(error.message.contains("an array with no length"), "{error}");
}

#[test]
fn what_a_constant_keeps_from_running_does_not_block_the_rest() {
    let text = "layout(constant_id = 0) const bool WIDE = false; layout(constant_id = 1) const int STEP = 0;
        double never(double x) { return x; } uniform Unused { double big; int small; };
        int f(int i) { if (WIDE) return int(never(i)); return small + (STEP > 0 ? i / STEP : i); }";
    assert_gives(&kernel(text).inputs("small = 1"), from_fn(|i| i as i32 + 1));
    let error = kernel(text).inputs("WIDE = true").try_subject().err().unwrap();
    assert!(error.message.contains("a `double` is not supported"), "{error}");
}

#[test]
fn subgroup_operations_give_what_their_definitions_say() {
    let header: String =
        ["arithmetic", "ballot", "clustered", "quad", "shuffle", "shuffle_relative", "vote"]
            .map(|name| format!("#extension GL_KHR_shader_subgroup_{name} : require\n"))
            .concat();
    // Four invocations are one subgroup everywhere.
    for (value, expected) in [
        ("subgroupElect()", [1, 0, 0, 0]),
        ("i > 1 && subgroupElect()", [0, 0, 1, 0]),
        ("subgroupAllEqual(i / 4) && !subgroupAllEqual(i)", [1; 4]),
        ("subgroupBroadcast(i * 3, 2u)", [6; 4]),
        ("subgroupShuffleXor(i > 0, 1u)", [1, 0, 1, 1]),
        ("subgroupBallotExclusiveBitCount(subgroupBallot(i != 1))", [0, 1, 1, 2]),
        ("subgroupBallotFindMSB(subgroupBallot(i < 3))", [2; 4]),
        ("subgroupInverseBallot(uvec4(6))", [0, 1, 1, 0]),
        ("gl_SubgroupLeMask.x + (gl_SubgroupGtMask.x & 15u) * 16u", [225, 195, 135, 15]),
        ("subgroupInclusiveMax(i % 3 - 1)", [-1, 0, 1, 1]),
        ("subgroupExclusiveOr(1 << i)", [0, 1, 3, 7]),
        ("i == 0 ? 9 : subgroupClusteredAdd(i + 1, 2u)", [9, 2, 7, 7]),
        ("subgroupAnd(i != 2)", [0; 4]),
        ("subgroupQuadSwapVertical(i) + subgroupQuadBroadcast(i, 1u)", [3, 4, 1, 2]),
    ] {
        for size in ["local_size_x = 4", "local_size_x = 2, local_size_y = 2"] {
            let text = format!(
                "{header}layout({size}) in; buffer Out {{ int results[4]; }};
                void main() {{ int i = int(gl_LocalInvocationIndex); results[i] = int({value}); }}"
            );
            let found = bounds(&case("a.comp", &text).dispatch([1; 3]).launch());
            assert_eq!(found.hazards, [], "{value}");
            assert_eq!(found.values.outputs[0].values, expected.map(f64::from), "{value}");
        }
    }
}

#[test]
fn a_constant_for_the_subgroup_size_follows_the_adapter_unless_it_is_given() {
    let text = "#extension GL_KHR_shader_subgroup_arithmetic : require
        layout(constant_id = 0) const uint WARP_SIZE = 32;
        layout(local_size_x = 64) in; buffer Out { uint results[64]; };
        void main() { results[gl_LocalInvocationIndex] = subgroupAdd(100u) + WARP_SIZE; }";
    let mut case = case("a.comp", text).dispatch([1; 3]);
    let at_8 = |case: &Case| bounds(&case.launch().with_subgroup_size(Some(8))).values;
    assert_eq!(at_8(&case).outputs[0].values, [808.0; 64]);
    case.description.inputs.insert("WARP_SIZE".into(), 32_u32.into());
    assert_eq!(at_8(&case).outputs[0].values, [832.0; 64]);
}

/// Whether 64 invocations race, when each writes its own place, does `between` and reads another's.
fn races(memory: &str, between: &str, other: &str) -> bool {
    let text = format!(
        "#extension GL_KHR_shader_subgroup_basic : require
        layout(local_size_x = 64) in; coherent buffer B {{ uint results[64], tile[64]; }}; shared uint slots[64];
        void main() {{
            uint i = gl_LocalInvocationIndex;
            {memory}[i] = i + 100u; {between}
            results[i] += {memory}[{other}];
        }}"
    );
    let found = bounds(&case("a.comp", &text).dispatch([1; 3]).launch()).hazards;
    assert!(found.iter().all(|hazard| hazard.kind == HazardKind::Race), "{found:?}");
    !found.is_empty()
}

#[test]
fn a_fence_counts_where_it_runs() {
    for (between, is_race) in [
        ("memoryBarrierBuffer(); barrier();", false),
        ("groupMemoryBarrier(); results[i] = 1u; barrier();", false),
        ("barrier(); memoryBarrier(); barrier();", false),
        ("if (i < 1000u) memoryBarrierBuffer(); barrier();", false),
        ("barrier();", true),
        ("barrier(); memoryBarrierBuffer();", true),
        ("memoryBarrierShared(); barrier();", true),
        ("if (i != 7u) memoryBarrierBuffer(); barrier();", true),
        ("memoryBarrierBuffer(); tile[i] += 1u; barrier();", true),
        ("subgroupMemoryBarrierBuffer(); barrier();", true),
    ] {
        assert_eq!(races("tile", between, "63u - i"), is_race, "{between}");
    }
}

#[test]
fn a_barrier_orders_only_its_own_scope() {
    assert!(!races("slots", "subgroupBarrier();", "i ^ 1u"));
    assert!(races("slots", "subgroupBarrier();", "63u - i"));
    assert!(races("slots", "memoryBarrierShared();", "i ^ 1u"));
}

#[test]
fn a_plain_access_to_an_atomic_races_with_it() {
    let add = "barrier(); atomicAdd(slots[0], 1u);";
    assert!(races("slots", add, "0"));
    assert!(!races("slots", &format!("{add} barrier();"), "0"));
    assert!(races("slots", "atomicAdd(slots[63u - i], 1u); barrier();", "i"));
}

#[test]
fn a_counter_that_is_reset_races_with_atomics_that_do_not_wait() {
    for (counter, wait, workgroups, is_race) in [
        ("own", "", 1, true),
        ("own", "barrier();", 2, false),
        ("total", "memoryBarrier(); barrier();", 1, false),
        ("total", "memoryBarrier(); barrier();", 40, true),
    ] {
        let (who, result) =
            if counter == "own" { ("Local", "results[0] = own") } else { ("Global", "") };
        let text = format!(
            "layout(local_size_x = 64) in; coherent buffer B {{ uint total, results[1]; }}; shared uint own;
            void main() {{
                if (gl_{who}InvocationID.x == 0u) {counter} = 3u;
                {wait} atomicAdd({counter}, 1u); barrier();
                if (gl_GlobalInvocationID.x == 0u) {result};
            }}"
        );
        let found = bounds(&case("a.comp", &text).dispatch([workgroups, 1, 1]).launch()).hazards;
        let races = found.iter().any(|it| it.kind == HazardKind::Race && !it.advisory);
        assert_eq!(races, is_race, "{counter} {wait} {workgroups}");
    }
}

#[test]
fn an_infinity_is_a_value() {
    let text = "int f(int i) {
        float best = -1.0 / 0.0, least = uintBitsToFloat(0x7f800000u);
        for (int k = 0; k < i; k++) { best = max(best, float(k)); least = min(least, float(k)); }
        return isinf(least) ? int(exp(best) + 7.5) : int(best);
    }";
    assert_gives(&kernel(text), [7, 0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn precise_keeps_a_sum_in_its_order() {
    let width = |qualifier| {
        let text = format!(
            "layout(local_size_x = 8) in; buffer Out {{ float results[8]; }};
            void main() {{
                uint i = gl_LocalInvocationIndex;
                {qualifier} float sum = (float(i + 10000000u) - 10000000.0) + 0.3;
                results[i] = sum;
            }}"
        );
        let launch = case("a.comp", &text).dispatch([1; 3]).launch();
        let bound = if qualifier == "precise" { passing(&launch) } else { bounds(&launch) }.ranges
            [0]
        .bound(1);
        bound.high - bound.low
    };
    assert!(width("precise") < 1e-6 && width("") > 0.1);
}

#[test]
fn only_round_leaves_a_tie_open() {
    let ends = |function| {
        let launch = giving("", &format!("{function}(float(i) * 0.25)")).launch();
        let ranges = &bounds(&launch).ranges[0];
        [1, 2, 3, 6].map(|at| [ranges.bound(at).low, ranges.bound(at).high])
    };
    assert_eq!(ends("round"), [[0.0, 0.0], [0.0, 1.0], [1.0, 1.0], [1.0, 2.0]]);
    assert_eq!(ends("roundEven"), [[0.0; 2], [0.0; 2], [1.0; 2], [2.0; 2]]);
}

#[test]
fn discard_ends_the_invocation_and_demote_does_not() {
    let leaving = |statement| {
        let text = format!(
            "#extension GL_EXT_demote_to_helper_invocation : require
            in vec2 uv; out vec4 color;
            void main() {{ if (gl_FragCoord.x > 5.0) {statement};\ncolor = vec4(dFdx(uv.x) * 4.0); }}"
        );
        hazards(&case("a.frag", &text))
    };
    assert_eq!(
        leaving("discard"),
        ["5: `dpdx` needs a derivative where part of the quad has left"]
    );
    assert_eq!(leaving("demote"), [""; 0]);
}

#[test]
fn each_element_of_an_array_of_samplers_may_have_its_own_texture() {
    let text = "uniform sampler2D maps[2][2]; uniform sampler2D plain[2]; out vec4 color;
        layout(input_attachment_index = 0) uniform subpassInput before;
        vec4 read(sampler2D map) { return texture(map, vec2(0.5)); }
        void main() { color = vec4(read(plain[0]).r, read(plain[1]).r, read(maps[1][0]).b, subpassLoad(before).a); }";
    let inputs =
        "plain = [[0.2, 0, 0, 0], [0.4, 0, 0, 0]]\nmaps = [0, 0, 0.6, 0]\nbefore = [0, 0, 0, 0.8]";
    assert_eq!(colors(&case("a.frag", text).inputs(inputs)), [[51.0, 102.0, 153.0, 204.0]]);
    let error = case("a.frag", text).inputs("plain = [{}, {}, {}]").try_subject().err().unwrap();
    assert!(error.message.contains("it lists 3 textures, and the array has 2"), "{error}");
}

#[test]
fn a_long_table_is_looked_up_and_is_no_input() {
    let entries: Vec<_> = (0..2048).map(|at| format!("ivec3({at}, {}, 0)", at * at)).collect();
    let header = format!("const ivec3 TABLE[2048] = ivec3[]({});\n", entries.join(", "));
    let case = giving(&header, "TABLE[i * 290].y");
    assert_gives(&case, from_fn(|i| (i as i32 * 290).pow(2)));
    assert!(case.launch().inputs().iter().all(|input| input.key == ["results"]));
    assert_eq!(hazards(&giving(&header, "TABLE[i * 300].y")), ["3: an index is out of bounds"]);
}
