//! Whole compute kernels. In their sources, the lines marked `guard:NAME` are one barrier or bounds
//! check, and those marked `at:NAME` are the accesses that need it.

use std::collections::BTreeSet;

use lantern_interp::{Bounded, Bounds, HazardKind};
use lantern_shader::Launch;

use crate::{Case, bounds, narrow_share, outside, passing};

struct Kernel {
    wgsl: String,
    inputs: String,
    dispatch: [u32; 3],
    /// Of `output`, by a calculation of its own.
    expected: Vec<f64>,
    tolerance: f64,
}

impl Kernel {
    fn new(wgsl: &str, input: &[f64], expected: Vec<f64>, workgroups: u32) -> Self {
        let inputs = format!("input = {input:?}\noutput = {{ length = {} }}\n", expected.len());
        Self { wgsl: wgsl.into(), inputs, dispatch: [workgroups, 1, 1], expected, tolerance: 0.0 }
    }

    fn case(&self, wgsl: &str) -> Case {
        Case::new(wgsl).inputs(&self.inputs).dispatch(self.dispatch)
    }

    /// With no hazard, and at least this `share` narrow. A dozen roundings to f16 are wider than that.
    fn quiet(&self, launch: &Launch, share: f64) -> Bounds {
        if self.wgsl.contains("enable f16") {
            let bounds = bounds(launch);
            assert!(bounds.hazards.iter().all(|it| it.advisory), "{:?}", bounds.hazards);
            assert!(outside(launch, &bounds).iter().all(|(_, count)| *count == 0));
            assert!(narrow_share(&bounds) > 0.25, "{}", narrow_share(&bounds));
            return bounds;
        }
        let bounds = passing(launch);
        assert!(narrow_share(&bounds) >= share, "{}", launch.case_text("kernel.wgsl"));
        bounds
    }

    /// `output` on the CPU, once every adapter has agreed.
    fn output(&self) -> Vec<f64> {
        let launch = self.case(&self.wgsl).launch();
        assert_eq!(launch.made_up(), [""; 0]);
        let bounds = self.quiet(&launch, 1.0);
        bounds
            .values
            .outputs
            .iter()
            .find(|it| launch.output_name(it) == "output")
            .unwrap()
            .values
            .to_vec()
    }

    fn check(&self) {
        let output = self.output();
        assert_eq!(output.len(), self.expected.len());
        for (at, (found, wanted)) in output.iter().zip(&self.expected).enumerate() {
            assert!((found - wanted).abs() <= self.tolerance, "[{at}] is {found}, not {wanted}");
        }
    }
}

/// From −1 to 1, and exact in f16.
fn floats(count: usize, seed: u64) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|_| f64::from(random.i32(-1000..=1000)) / 1024.0).collect()
}

fn integers(count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(|_| random.u32(1..1000).into()).collect()
}

fn matrix_product() -> Kernel {
    let (rows, inner, columns) = (13, 19, 11);
    let (left, right) = (floats(rows * inner, 1), floats(inner * columns, 2));
    let entry = |at: usize| {
        (0..inner).map(|k| left[at / columns * inner + k] * right[k * columns + at % columns]).sum()
    };
    Kernel {
        wgsl: include_str!("kernels/matrix_product.wgsl").into(),
        inputs: format!(
            "sides = {{ rows = {rows}, inner = {inner}, columns = {columns} }}
             left = {left:?}\nright = {right:?}\noutput = {{ length = {} }}",
            rows * columns
        ),
        dispatch: [2, 2, 1],
        expected: (0..rows * columns).map(entry).collect(),
        tolerance: 1e-6,
    }
}

fn reduction() -> Kernel {
    let input = floats(300, 3);
    let sums = input.chunks(64).map(|chunk| chunk.iter().sum()).collect();
    Kernel::new(include_str!("kernels/reduction.wgsl"), &input, sums, 5)
}

fn prefix_sum() -> Kernel {
    let input = integers(100);
    let sums = (1..=input.len()).map(|end| input[..end].iter().sum()).collect();
    Kernel::new(include_str!("kernels/prefix_sum.wgsl"), &input, sums, 1)
}

fn histogram() -> Kernel {
    let input = integers(1000);
    let counts =
        (0..16).map(|bin| input.iter().filter(|&it| it % 16.0 == f64::from(bin)).count() as f64);
    Kernel::new(include_str!("kernels/histogram.wgsl"), &input, counts.collect(), 16)
}

fn compaction() -> Kernel {
    let input = integers(500);
    let kept = input.iter().copied().filter(|it| it % 3.0 == 0.0).collect();
    let mut kernel = Kernel::new(include_str!("kernels/compaction.wgsl"), &input, kept, 8);
    kernel.inputs += "count = 0";
    kernel
}

fn softmax() -> Kernel {
    let input = floats(3 * 12, 4);
    let row = |row: &[f64]| {
        let sum: f64 = row.iter().map(|it| it.exp()).sum();
        row.iter().map(|it| it.exp() / sum).collect::<Vec<_>>()
    };
    let mut kernel = Kernel::new(
        include_str!("kernels/softmax.wgsl"),
        &input,
        input.chunks(12).flat_map(row).collect(),
        3,
    );
    kernel.inputs += "columns = 12";
    Kernel { tolerance: 1e-7, ..kernel }
}

fn half_softmax() -> Kernel {
    let full = softmax();
    let wgsl = full.wgsl.replace("alias Real = f32", "enable f16; alias Real = f16");
    Kernel { wgsl, tolerance: 5e-4, ..full }
}

fn bitonic_sort() -> Kernel {
    let input = integers(100);
    let mut sorted = input.clone();
    sorted.sort_by(f64::total_cmp);
    Kernel::new(include_str!("kernels/bitonic_sort.wgsl"), &input, sorted, 1)
}

/// Of a board whose cells are three texels wide, so that a new texel covers one, two or four.
fn downsample() -> Kernel {
    let board = lantern_core::Pattern::Checker { cell: 3 }.draw(lantern_core::Size::new(20, 12));
    let mean = |at: usize| {
        let corner = at / 4 / 10 * 40 + at / 4 % 10 * 2;
        [0, 1, 20, 21]
            .map(|step| f64::from(board.pixels()[corner + step][at % 4]))
            .iter()
            .sum::<f64>()
            / 1020.0
    };
    Kernel {
        wgsl: include_str!("kernels/downsample.wgsl").into(),
        inputs: "input = { pattern = 'checker', cell = 3, size = [20, 12] }\noutput = { size = [10, 6] }".into(),
        dispatch: [2, 1, 1],
        expected: (0..10 * 6 * 4).map(mean).collect(),
        tolerance: 2.5e-4,
    }
}

const KERNELS: [fn() -> Kernel; 9] = [
    matrix_product,
    reduction,
    prefix_sum,
    histogram,
    compaction,
    softmax,
    half_softmax,
    bitonic_sort,
    downsample,
];

macro_rules! equals_its_own_calculation {
    ($($kernel:ident)*) => {
        mod equals_its_own_calculation {
            $(#[test] fn $kernel() { super::$kernel().check(); })*
        }
    };
}

equals_its_own_calculation!(matrix_product reduction prefix_sum histogram softmax half_softmax bitonic_sort downsample);

#[test]
fn compaction_keeps_the_right_set() {
    let kernel = compaction();
    let sets = [kernel.output(), kernel.expected].map(|mut values| {
        values.sort_by(f64::total_cmp);
        values
    });
    assert_eq!(sets[0], sets[1]);
}

#[test]
fn every_kernel_is_quiet_on_made_up_inputs() {
    for kernel in KERNELS.map(|kernel| kernel()) {
        kernel.quiet(&Case::new(&kernel.wgsl).launch(), 0.9);
    }
}

#[test]
fn every_missing_barrier_and_bounds_check_is_reported_at_its_line() {
    let (mut removed, mut missed) = (0, Vec::new());
    for kernel in KERNELS.map(|kernel| kernel()) {
        let lines: Vec<_> = kernel.wgsl.lines().collect();
        let guards: BTreeSet<_> =
            lines.iter().filter_map(|line| Some(line.split_once("guard:")?.1)).collect();
        for guard in guards {
            let is_guard = |line: &str| line.ends_with(&format!("guard:{guard}"));
            let is_barrier = lines.iter().any(|line| is_guard(line) && line.contains("Barrier"));
            let kept: Vec<_> =
                lines.iter().map(|&line| if is_guard(line) { "" } else { line }).collect();
            let case = kernel.case(&kept.join("\n"));
            let mut hazards = bounds(&case.launch()).hazards;
            hazards.retain(|hazard| hazard.kind != HazardKind::Unstable);
            // Made-up lengths are fitted to the shader, but must not hide a missing barrier.
            let made_up = || bounds(&Case::new(&kept.join("\n")).launch()).hazards;
            if is_barrier && !made_up().iter().any(|hazard| hazard.kind == HazardKind::Race) {
                missed.push(format!("on made-up inputs, without `{guard}` in {}", lines[0]));
            }
            let is_marked = |span| {
                lines[case.line(span) as usize - 1].split(' ').any(|it| it == format!("at:{guard}"))
            };
            let is_right = |hazard: &lantern_interp::Hazard| {
                let is_of_its_kind = hazard.kind == HazardKind::Race
                    || !is_barrier && hazard.kind == HazardKind::OutOfBounds;
                is_of_its_kind
                    && is_marked(hazard.span)
                    && hazard.related.iter().all(|(span, _)| is_marked(*span))
            };
            if hazards.is_empty() || !hazards.iter().all(is_right) {
                missed
                    .push(format!("without `{guard}` in\n{}\n{hazards:#?}", lines[..3].join("\n")));
            }
            removed += 1;
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
    assert_eq!(removed, 29);
}

#[test]
fn a_long_dot_product_is_narrow_and_misses_no_term() {
    let (left, right) = (floats(4096, 5), floats(4096, 6));
    let without = |dropped: usize| {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage> left: array<f32>;
             @group(0) @binding(1) var<storage> right: array<f32>;
             @group(0) @binding(2) var<storage, read_write> output: f32;
             @compute @workgroup_size(1) fn main() {{
                 var sum = 0.0;
                 for (var i = 0u; i < 4096; i++) {{ if i != {dropped} {{ sum += left[i] * right[i]; }} }}
                 output = sum;
             }}"
        );
        Case::new(&wgsl).inputs(&format!("left = {left:?}\nright = {right:?}")).launch()
    };
    let whole = passing(&without(4096));
    assert_eq!(narrow_share(&whole), 1.0);
    let terms: Vec<_> = left.iter().zip(&right).map(|(left, right)| left * right).collect();
    assert!((whole.values.outputs[0].values.at(0) - terms.iter().sum::<f64>()).abs() < 1e-3);

    let mut by_size: Vec<_> = (0..terms.len()).collect();
    by_size.sort_by(|&a, &b| terms[a].abs().total_cmp(&terms[b].abs()));
    let counts = outside(&without(by_size[terms.len() / 2]), &whole);
    assert!(
        counts.iter().all(|(_, count)| *count == 1),
        "{counts:?} in {:?}",
        whole.ranges[0].bound(0)
    );
}

#[test]
fn a_function_may_take_a_pointer_into_a_buffer() {
    let wgsl = "struct Row { cells: array<u32, 2> }
        @group(0) @binding(0) var<storage, read_write> output: array<Row, 3>;
        var<workgroup> base: u32;
        fn put(into: ptr<storage, u32, read_write>, value: u32) { *into = value; }
        fn read(it: ptr<workgroup, u32>) -> u32 { return *it; }
        fn fill(first: u32, row: ptr<storage, Row, read_write>) {
            for (var i = 0; i < 2; i++) { put(&(*row).cells[i], first + read(&base) + u32(i)); }
        }
        @compute @workgroup_size(1) fn main() {
            base = 100;
            fill(10, &output[0]);
            fill(min(20u, 30u), &output[2]);
            put(&output[1].cells[1], 7);
        }";
    let bounds = passing(&Case::new(wgsl).launch());
    assert_eq!(bounds.values.outputs[0].values, [110.0, 111.0, 0.0, 7.0, 120.0, 121.0]);
}

#[test]
fn an_override_may_size_workgroup_memory() {
    let wgsl = "override WIDTH = 2u;
        @group(0) @binding(0) var<storage, read_write> output: array<u32, 4>;
        var<workgroup> cells: array<u32, WIDTH>;
        @compute @workgroup_size(WIDTH) fn main(@builtin(local_invocation_index) local: u32) {
            cells[local] = local;
            workgroupBarrier();
            output[local] = cells[WIDTH - 1 - local];
        }";
    let bounds = passing(&Case::new(wgsl).inputs("WIDTH = 4").launch());
    assert_eq!(bounds.values.outputs[0].values, [3.0, 2.0, 1.0, 0.0]);
}
