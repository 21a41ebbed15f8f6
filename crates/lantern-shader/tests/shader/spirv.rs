//! What other compilers than glslang write in SPIR-V.

use std::array::from_fn;
use std::collections::HashMap;

use lantern_source::{Error, File, Request};
use spirv::Op;

use crate::glsl::assert_gives;
use crate::{Case, Form, bounds};

/// Eight invocations, each of which stores `%result`. The body knows `%i`, its index.
const KERNEL: &str = "
    EntryPoint 5 %main 'main' %id; ExecutionMode %main 17 8 1 1; HEADER
    Decorate %id 11 29; Decorate %ints 6 4; MemberDecorate %Out 0 35 0; Decorate %Out 2
    TypeVoid %void; TypeFunction %plain %void; TypeBool %bool
    TypeInt %int 32 1; TypeInt %uint 32 0; TypeFloat %float 32; TypeVector %int2 %int 2
    Constant %int %0 0; Constant %int %1 1; Constant %int %2 2; Constant %int %3 3; Constant %int %8 8
    Constant %uint %big 0xfffffff8; Constant %float %two 0x40000000; Constant %float %nan 0x7fc00000
    TypeArray %ints %int %8; TypeStruct %Out %ints; TypePointer %ToOut 12 %Out; TypePointer %ToInt 12 %int
    TypePointer %Input 1 %uint; Variable %Input %id 1; Variable %ToOut %out 12
    Function %void %main 0 %plain; Label %start; Load %uint %i %id; BODY
    AccessChain %ToInt %own %out %0 %i; Store %own %result; Return; FunctionEnd";

/// Operands stand in the order of their words, and a `;` ends an instruction as a line does.
fn assemble(text: &str) -> Vec<u32> {
    let opcodes: HashMap<_, _> =
        (0..7000).filter_map(|code| Some((format!("{:?}", Op::from_u32(code)?), code))).collect();
    let (mut ids, mut words) = (HashMap::new(), vec![0x0723_0203, 0x0001_0500, 0, 1000, 0]);
    for line in text.split([';', '\n']) {
        let mut operands = line.split_whitespace();
        let (Some(name), start) = (operands.next(), words.len()) else { continue };
        words.push(name.parse().unwrap_or_else(|_| opcodes[name]));
        for operand in operands {
            let next = ids.len() as u32 + 1;
            match (&operand[..1], operand.strip_prefix("0x")) {
                ("%", _) => words.push(*ids.entry(operand).or_insert(next)),
                ("'", _) => {
                    words.extend([u32::from_le_bytes(from_fn(|at| operand.as_bytes()[1 + at])), 0]);
                }
                (_, Some(digits)) => words.push(u32::from_str_radix(digits, 16).unwrap()),
                _ => words.push(operand.parse().unwrap()),
            }
        }
        words[start] |= ((words.len() - start) as u32) << 16;
    }
    words
}

fn load(words: &[u32]) -> Result<Case, Error> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.spv");
    std::fs::write(&path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())
        .unwrap();
    let shader =
        lantern_source::load(&Request { files: vec![File::read(&path)?], ..Request::default() })?;
    Ok(Case { shader, description: Default::default() }.dispatch([1; 3]))
}

fn words(header: &str, body: &str) -> Vec<u32> {
    assemble(&KERNEL.replace("HEADER", header).replace("BODY", body))
}

fn kernel(body: &str) -> Case {
    load(&words("", body)).unwrap_or_else(|error| panic!("{body}: {error}"))
}

#[test]
fn the_opcode_says_whether_an_operand_has_a_sign() {
    let choose = "Select %int %result %truth %1 %0";
    let forms: [Form<String>; 7] = [
        ("SDiv %int %result %x %2".into(), |x| x / 2),
        ("UDiv %uint %q %y %big; Bitcast %int %result %q".into(), |x| {
            (x as u32 / 0xffff_fff8) as i32
        }),
        ("ShiftRightArithmetic %int %result %x %1".into(), |x| x >> 1),
        ("ShiftRightLogical %int %result %y %1".into(), |x| (x as u32 >> 1) as i32),
        (format!("SLessThan %bool %truth %x %0; {choose}"), |x| (x < 0).into()),
        (format!("ULessThan %bool %truth %y %2; {choose}"), |x| ((x as u32) < 2).into()),
        ("ConvertSToF %float %f %x; ConvertFToS %int %result %f".into(), |x| x),
    ];
    for (form, expected) in forms {
        let case = kernel(&format!("ISub %uint %x %i %3; ISub %int %y %i %3; {form}"));
        assert_gives(&case, from_fn(|i| expected(i as i32 - 3)));
    }
}

#[test]
fn only_an_unordered_comparison_holds_of_a_nan() {
    type Relation = fn(&i32, &i32) -> bool;
    let relations: [(_, Relation); 6] = [
        ("Equal", i32::eq),
        ("NotEqual", i32::ne),
        ("LessThan", i32::lt),
        ("LessThanEqual", i32::le),
        ("GreaterThan", i32::gt),
        ("GreaterThanEqual", i32::ge),
    ];
    for (kind, (name, holds)) in itertools::iproduct!(["Ord", "Unord"], relations) {
        let against = |other| {
            kernel(&format!(
                "ConvertUToF %float %x %i; F{kind}{name} %bool %is %x {other}; Select %int %result %is %1 %0"
            ))
        };
        assert_gives(&against("%two"), from_fn(|i| holds(&(i as i32), &2).into()));
        let of_nan = bounds(&against("%nan").launch()).values.outputs[0].values.at(0);
        assert_eq!(of_nan, f64::from(kind == "Unord"), "F{kind}{name}");
    }
}

#[test]
fn an_undefined_value_is_a_hazard_only_if_it_reaches_an_output() {
    let part = |index| {
        kernel(&format!(
            "Undef %int2 %none; CompositeInsert %int2 %half %2 %none 0; CompositeExtract %int %result %half {index}"
        ))
    };
    assert_gives(&part(0), [2; 8]);
    let found = bounds(&part(1).launch()).hazards;
    assert_eq!(
        found.iter().map(|it| &it.message).collect::<Vec<_>>(),
        ["`OpUndef` is read before it is written"]
    );
}

#[test]
fn a_relaxed_result_has_16_bits_on_a_phone() {
    let body = "IMul %int %eights %i %8; ShiftLeftLogical %int %large %eights %8; IMul %int %result %large %8";
    let on_a_phone = |header| {
        let case = load(&words(header, body)).unwrap();
        assert_gives(&case, from_fn(|i| i as i32 * 16384));
        let lowest = case.launch().at_lowest_precision(&case.shader, Default::default()).unwrap();
        lowest.map(|it| it.values(&Default::default()).unwrap().outputs[0].values.clone())
    };
    assert_eq!(on_a_phone(""), None);
    let wrapped = (0..8).map(|i| f64::from((i * 16384) as i16)).collect();
    assert_eq!(on_a_phone("Decorate %result 0"), Some(wrapped));
}

/// Swaps `a` and `b` in each of `i` turns, though a switch leaves the loop in the fifth.
const OPTIMISED_LOOP: &str = "
    Branch %head; Label %head
    Phi %int %a %1 %start %b %next; Phi %int %b %2 %start %a %next; Phi %int %n %0 %start %more %next
    IMul %int %tens %n %8; SLessThan %bool %goes %n %i; LoopMerge %end %next 0; BranchConditional %goes %turn %end
    Label %turn; SelectionMerge %after 0; Switch %n %after 4 %leave
    Label %leave; Branch %end
    Label %after; IAdd %int %more %n %1; Branch %next
    Label %next; Branch %head
    Label %end; Phi %int %last %a %head %3 %leave; IAdd %int %result %tens %last";

#[test]
fn values_pass_between_blocks_and_out_of_loops() {
    assert_gives(&kernel(OPTIMISED_LOOP), [1, 10, 17, 26, 33, 35, 35, 35]);
    let one_block = "Branch %head; Label %head; Phi %int %n %0 %start %result %head; IAdd %int %result %n %3
        SLessThan %bool %goes %result %i; LoopMerge %end %head 0; BranchConditional %goes %head %end; Label %end";
    assert_gives(&kernel(one_block), [3, 3, 3, 3, 6, 6, 6, 9]);
}

#[test]
fn the_workgroup_size_builtin_overrides_the_execution_mode() {
    let header = "Decorate %size 11 25";
    let text = KERNEL.replace("HEADER", header).replace("BODY", "IAdd %int %result %i %1").replace(
        "Function %void %main",
        "TypeVector %int3 %int 3; ConstantComposite %int3 %size %3 %1 %1; Function %void %main",
    );
    assert_gives(&load(&assemble(&text)).unwrap(), [1, 2, 3, 0, 0, 0, 0, 0]);
}

#[test]
fn what_is_not_carried_is_refused_by_name() {
    let sum = "IAdd %int %result %i %1";
    for (header, body, name) in [
        ("Decorate %result 4469", sum, "the decoration `NoSignedWrap`"),
        ("Decorate %out 60000", sum, "the decoration 60000"),
        ("ExecutionMode %main 4463 32", sum, "the execution mode `RoundingModeRTZ`"),
        ("", "ReadClockKHR %int %result %3", "`OpReadClockKHR`"),
        ("", "60000 %int %result", "the opcode 60000"),
        ("", &format!("ControlBarrier %1 %1 %0; {sum}"), "a barrier with the scope `Device`"),
    ] {
        let error = load(&words(header, body)).err().unwrap();
        assert!(error.message.starts_with(&format!("{name} is not supported")), "{error}");
    }
}

#[test]
fn a_binary_with_any_word_changed_loads_or_is_refused() {
    let (whole, mut random) = (words("", OPTIMISED_LOOP), fastrand::Rng::with_seed(1));
    let loads = (0..3000).filter(|_| {
        let (mut changed, at) = (whole.clone(), random.usize(5..whole.len()));
        changed[at] =
            if random.bool() { whole[random.usize(..whole.len())] } else { random.u32(..50) };
        load(&changed).inspect_err(|error| assert!(error.is_bad_input)).is_ok()
    });
    assert!((100..2000).contains(&loads.count()));
}
