//! The text of each action, and code that is broken by hand for the verifier to refuse.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::*;
use crate::compile::{Purpose, compile, finish};
use crate::{Entry, Relaxation, Rules};

/// Of the entry point, or else of the last function.
pub(crate) fn compiled(source: &str) -> (Code, Symbols) {
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    let entry = match module.functions.iter().next_back() {
        Some((function, _)) if module.entry_points.is_empty() => Entry::Function(function),
        _ => Entry::Point(0),
    };
    compile(&module, &info.unwrap(), entry, Rules::Wgsl, &Relaxation::default()).unwrap()
}

/// `expected` may be indented as a whole.
#[track_caller]
pub(crate) fn assert_text(code: &Code, symbols: &Symbols, expected: &str) {
    let lines = expected.trim_end().lines().skip(1);
    let indent = lines.clone().next().map_or(0, |line| line.len() - line.trim_start().len());
    let expected: String = lines.map(|line| format!("{}\n", &line[indent..])).collect();
    let text = code.text(symbols).to_string();
    assert!(text == expected, "the code is:\n{text}\nand not:\n{expected}");
}

#[track_caller]
fn assert_finished(source: &str, expected: &str) {
    let (code, symbols) = compiled(source);
    assert_text(&finish(&code, &symbols, Purpose::Values), &symbols, expected);
}

#[test]
fn prints_buffers_atomics_and_subgroups() {
    assert_finished(
        "@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            workgroupBarrier();
            atomicMax(&counts[i], subgroupAdd(subgroupShuffle(i, 1u)));
        }",
        "
        r0 = const.u32 0
        r1 = const.u32 1
        r2 = input.u32 localindex
        barrier(work_group)
        r3 = length counts#0[0..] / 1
        r4 = index.u32 r2, r3
        r3 = shuffle r2, r1
        r2 = reduce.add.u32 r3, r0
        atomic.max.u32 counts#0[0 + r4] r2, r2",
    );
}

#[test]
fn prints_textures_and_quads() {
    assert_finished(
        "@group(0) @binding(0) var map: texture_2d<i32>;
        @fragment fn main(@location(0) x: f32) -> @location(0) i32 {
            return textureLoad(map, vec2i(i32(dpdxFine(x))), -1).y;
        }",
        "
        r0 = const.u32 0
        r1 = const.i32 0
        r2 = const.i32 -1
        r3 = input.bool covered
        store.bool #0[0 + r0] r3
        r3 = input.f32 argument(0)
        r4 = quad &2 ^1 r3
        r5 = quad &2 ^0 r3
        r3 = sub.f32 r4, r5
        r5 = trunc.f32 r3
        r3 = convert(i32).f32 r5
        r5, r4, r6, r7 = load.i32 texture#0 r0, r3, r3, r1, r2, r1
        store.i32 result#1[0 + r0] r4",
    );
}

fn node(action: Action, operands: &[u32], results: &[u32]) -> Node {
    let [operands, results] =
        [operands, results].map(|it| it.iter().map(|&it| Register(it)).collect());
    Node { action, operands, results, operation: OperationId(0), number: 0 }
}

fn add(result: u32, operands: [u32; 2]) -> Node {
    node(Action::Compute(Op::Int(IntOp::Add), Scalar::U32), &operands, &[result])
}

fn when(accept: Vec<Node>, reject: Vec<Node>) -> Node {
    node(Action::If(accept, reject), &[0], &[])
}

fn repeat(body: Vec<Node>) -> Node {
    node(Action::Loop(body), &[], &[])
}

fn block(body: Vec<Node>) -> Node {
    node(Action::Block(Label(0), body), &[], &[])
}

fn exit() -> Node {
    node(Action::Exit(Label(0)), &[], &[])
}

fn load(variable: u32, base: u32, within: Option<Indexed>) -> Node {
    let variable = VariableId(variable);
    let place = Place { variable, scalar: Scalar::U32, base, within, is_component: false };
    node(Action::Load(place), &[0], &[1])
}

/// With eight registers, of which r0 is a constant, one label, and a variable `pair` of two cells.
fn check(values: Vec<Node>, allocated: Option<Vec<Node>>) {
    let code = |body| Code { body, registers: 8, constants: vec![(Register(0), Scalar::U32, 0)] };
    let layout = Layout::Vector(Scalar::U32, 2);
    let symbols = Symbols {
        operations: vec![Operation { span: Span::UNDEFINED, function: "f".into(), name: "+" }],
        variables: vec![Variable { name: "pair".into(), space: Space::Invocation, layout }],
        labels: 1,
        ..Symbols::default()
    };
    verify(&code(values), allocated.map(code).as_ref(), &symbols);
}

macro_rules! refused {
    ($($name:ident: $values:expr $(=> $allocated:expr)?, $message:literal;)*) => {$(
        #[test]
        #[should_panic(expected = $message)]
        fn $name() {
            check($values.into(), None$(.or(Some($allocated.into())))?);
        }
    )*};
}

refused! {
    a_refusal_shows_the_code: [add(1, [0, 2])],
        "does not give, in:\nr0 = const.u32 0\nr1 = add.u32 r0, r2\n";
    an_operand_past_the_registers: [add(1, [0, 8])], "`r1 = add.u32 r0, r8` reads a value";
    a_result_past_the_registers: [add(8, [0, 0])], "`r8 = add.u32 r0, r0` writes a register";
    a_second_write: [when(vec![add(1, [0, 0])], vec![]), add(1, [0, 0])], "is not its own";
    a_write_to_a_constant: [add(1, [0, 0]), add(0, [1, 1])], "`r0 = add.u32 r1, r1` writes a";
    a_read_before_the_write: [repeat(vec![add(1, [2, 2]), add(2, [0, 0])])],
        "`r1 = add.u32 r2, r2` reads a value";
    a_read_after_a_branch: [when(vec![add(1, [0, 0])], vec![]), add(2, [1, 1])],
        "`r2 = add.u32 r1, r1` reads a value";
    a_read_from_the_other_side: [when(vec![add(1, [0, 0])], vec![add(2, [1, 1])])],
        "`r2 = add.u32 r1, r1` reads a value";
    a_read_after_a_loop: [block(vec![repeat(vec![add(1, [0, 0]), exit()])]), add(2, [1, 1])],
        "`r2 = add.u32 r1, r1` reads a value";
    a_read_of_what_an_exit_skips:
        [block(vec![when(vec![add(1, [0, 0]), exit()], vec![]), add(2, [0, 0])]), add(3, [2, 2])],
        "`r3 = add.u32 r2, r2` reads a value";
    an_exit_outside_its_block: [block(vec![]), exit()], "`exit block0` is outside its block";
    too_few_operands: [node(Action::Shuffle, &[0], &[1])], "`r1 = shuffle r0` has the wrong number";
    too_many_results: [node(Action::Shuffle, &[0, 0], &[1, 2])], "has the wrong number";
    an_unknown_operation: [Node { operation: OperationId(1), ..add(1, [0, 0]) }], "does not exist";
    an_unknown_variable: [load(1, 0, None)], "`r1 = load.u32 ?#1[0 + r0]` refers to";
    an_unknown_label: [node(Action::Block(Label(1), vec![]), &[], &[])], "`block1` refers to";
    an_unknown_stretch: [node(Action::Reach(0), &[], &[])], "`reach(0)` refers to";
    an_unknown_argument: [node(Action::Input(Input::Argument(0), Scalar::U32), &[], &[1])],
        "does not exist";
    a_cell_past_its_variable: [load(0, 2, None)], "`r1 = load.u32 pair#0[2 + r0]` reaches outside";
    an_array_past_its_variable: [load(0, 0, Some(Indexed { start: 0, end: 3, stride: 1, step: 1 }))],
        "reaches outside";
    a_cell_past_its_array: [load(0, 1, Some(Indexed { start: 0, end: 1, stride: 1, step: 1 }))],
        "reaches outside";

    allocating_past_the_registers: [add(1, [0, 0])] => [add(8, [0, 0])], "does not exist";
    allocating_a_constant: [add(1, [0, 0]), add(2, [1, 1])] => [add(1, [0, 0]), add(0, [1, 1])],
        "`r0 = add.u32 r1, r1` writes a constant";
    allocating_an_operand: [add(1, [0, 0]), add(2, [1, 1])] => [add(1, [0, 0]), add(1, [1, 1])],
        "`r1 = add.u32 r1, r1` writes its own operand";
    overwriting_a_live_value: [add(1, [0, 0]), add(2, [0, 0]), add(3, [1, 2])]
        => [add(1, [0, 0]), add(1, [0, 0]), add(3, [1, 1])], "`r3 = add.u32 r1, r1` reads a register";
    overwriting_on_the_other_side: [add(1, [0, 0]), when(vec![add(2, [0, 0])], vec![add(3, [1, 1])])]
        => [add(1, [0, 0]), when(vec![add(1, [0, 0])], vec![add(3, [1, 1])])], "has lost its value";
    overwriting_for_the_next_turn: [add(1, [0, 0]), repeat(vec![add(2, [1, 1]), add(3, [2, 2])])]
        => [add(1, [0, 0]), repeat(vec![add(2, [1, 1]), add(1, [2, 2])])],
        "`r2 = add.u32 r1, r1` reads a register that has lost its value";
    overwriting_for_the_next_outer_turn:
        [add(1, [0, 0]), repeat(vec![repeat(vec![add(2, [1, 1])]), add(3, [0, 0])])]
        => [add(1, [0, 0]), repeat(vec![repeat(vec![add(2, [1, 1])]), add(1, [0, 0])])],
        "has lost its value";
}

#[test]
fn a_value_from_before_every_exit_outlives_its_block() {
    check(vec![block(vec![add(1, [0, 0]), when(vec![exit()], vec![])]), add(2, [1, 1])], None);
}
