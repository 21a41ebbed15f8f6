//! Many forms in one shader, since compilers are slow to start.
//!
//! Each form has [`INVOCATIONS`] of its own: a workgroup, or a block of 8×4 pixels. Every invocation
//! has other [`OPERANDS`], and leaves four floats and four integers, which `show` sets.

use fastrand::Rng;
use itertools::{Itertools, iproduct};

use crate::dialect::Dialect;
use crate::experiment::{Block, Experiment, Input, Work};

pub(crate) const INVOCATIONS: usize = 32;
const WIDTH: usize = 8;

/// Each has four sizes: `a1` is a `float`, `a2` a `vec2`, and so on. Besides, `i` counts the form's
/// invocations, `xy` is their place in the block, and `m32` and `n32` are of type `mat3x2`.
const OPERANDS: [(&str, &str, &str); 18] = [
    // From ⅛ to 2, of either sign.
    ("vec", "a", "reals[3 * i]"),
    ("vec", "b", "reals[3 * i + 1]"),
    ("vec", "c", "reals[3 * i + 2]"),
    // Positive; between 0 and 1; halves, which meet ties.
    ("vec", "p", "abs(b4.wzyx) * 2.0"),
    ("vec", "t", "abs(c4.yzwx) * 0.5"),
    ("vec", "h", "floor(a4.zwxy * 3.0) * 0.5"),
    // From 0 to 15; from 1 to 8; from -15 to 15.
    ("ivec", "s", "ivec4(abs(a4) * 8.0)"),
    ("ivec", "d", "ivec4(abs(b4) * 4.0) + 1"),
    ("ivec", "z", "ivec4(c4 * 8.0)"),
    ("bvec", "e", "lessThan(a4, b4)"),
    ("bvec", "f", "lessThan(c4, b4.yzwx)"),
    ("bvec", "g", "lessThan(c4.wzyx, vec4(0))"),
    // Any word, and often one at an edge. The legacy dialects have none of these.
    ("ivec", "j", "words[2 * i]"),
    ("ivec", "k", "words[2 * i + 1]"),
    ("uvec", "u", "uvec4(j4.yzwx)"),
    ("uvec", "v", "uvec4(k4.wzyx)"),
    // From 0 to 31; from 1 to 8.
    ("uvec", "r", "uvec4(k4) >> 27"),
    ("uvec", "w", "uvec4(d4)"),
];
const LEGACY_OPERANDS: usize = 12;

/// A piece of GLSL to try.
#[derive(Clone)]
pub(crate) struct Form {
    /// What a failure calls it.
    pub(crate) name: String,
    /// Its own functions and macros.
    pub(crate) declarations: String,
    /// Statements that end by calling `show`.
    pub(crate) code: String,
}

/// What the forms of a sheet have in common.
#[derive(Clone, Default)]
pub(crate) struct Setting {
    pub(crate) declarations: String,
    /// Those that are declared only where a form names them.
    pub(crate) resources: Vec<Resource>,
}

#[derive(Clone)]
pub(crate) struct Resource {
    pub(crate) name: String,
    pub(crate) declaration: String,
    /// None for a block that shares the binding of another.
    pub(crate) input: Option<Input>,
}

#[derive(Clone, Copy)]
pub(crate) struct Sheet<'a> {
    pub(crate) dialect: Dialect,
    pub(crate) setting: &'a Setting,
    pub(crate) forms: &'a [Form],
}

impl Sheet<'_> {
    pub(crate) fn experiment(self) -> Experiment {
        let Self { dialect, setting, forms } = self;
        let is_named = |it: &&Resource| forms.iter().any(|form| has_word(&form.code, &it.name));
        let resources = setting.resources.iter().filter(is_named);
        let mut inputs = operand_inputs(dialect);
        inputs
            .extend(resources.clone().filter_map(|it| Some((it.name.clone(), it.input.clone()?))));
        let work = if dialect.is_compute {
            let bytes = vec![0; 16 * INVOCATIONS * forms.len()];
            for (name, binding) in [("floats", 0), ("integers", 1)] {
                let block = Block { is_uniform: false, binding, bytes: bytes.clone() };
                inputs.push((name.into(), Input::Block(block)));
            }
            Work::Dispatch { workgroups: forms.len() as u32 }
        } else {
            Work::Draw { size: [WIDTH, forms.len() * INVOCATIONS / WIDTH].map(|it| it as u32) }
        };

        let [interface, start, end] = frame(dialect);
        let mut lines =
            vec![dialect.header(), interface, shows(dialect), setting.declarations.clone()];
        lines.extend(resources.map(|it| it.declaration.clone()));
        lines.extend(forms.iter().map(|it| it.declarations.clone()).filter(|it| !it.is_empty()));
        lines.extend([format!("void main() {{\n{start}"), operands(dialect)]);
        let guarded = |(at, form): (_, &Form)| format!("if (form == {at}) {{ {} }}", form.code);
        lines.extend(forms.iter().enumerate().map(guarded));
        lines.push(format!("{end}\n}}\n"));
        Experiment { dialect, source: lines.join("\n"), work, inputs }
    }
}

fn has_word(code: &str, word: &str) -> bool {
    code.split(|it: char| !it.is_alphanumeric() && it != '_').contains(word)
}

/// The type of `size` components, for a `family` such as `ivec`.
pub(crate) fn type_name(family: &str, size: usize) -> String {
    match (family, size) {
        ("vec", 1) => "float".into(),
        ("ivec", 1) => "int".into(),
        ("uvec", 1) => "uint".into(),
        ("bvec", 1) => "bool".into(),
        _ => format!("{family}{size}"),
    }
}

/// The stage's outputs, how `main` finds `form` and `i`, and how it ends.
fn frame(dialect: Dialect) -> [String; 3] {
    let (outputs, end) = if dialect.is_compute {
        (
            "layout(local_size_x = 32) in;
            layout(std430, binding = 0) writeonly buffer Floats { vec4 at[]; } floats;
            layout(std430, binding = 1) writeonly buffer Integers { ivec4 at[]; } integers;",
            "floats.at[32 * form + i] = shown_floats; integers.at[32 * form + i] = shown_integers;",
        )
    } else if dialect.is_legacy() {
        // ES 100's output is `mediump`. Mesa rounds it if it comes straight from a branch, so it is
        // multiplied by a 1 that no compiler knows.
        ("", "gl_FragColor = (shown_floats + vec4(shown_integers)) * sign(p1);")
    } else {
        (
            "layout(location = 0) out vec4 floats; layout(location = 1) out ivec4 integers;",
            "floats = shown_floats; integers = shown_integers;",
        )
    };
    let start = match dialect.is_compute {
        true => "int form = int(gl_WorkGroupID.x); i = int(gl_LocalInvocationIndex);",
        false => {
            "int form = int(gl_FragCoord.y) / 4;
            i = int(gl_FragCoord.x) + 8 * int(gl_FragCoord.y) - 32 * form;"
        }
    };
    let words = if dialect.is_legacy() { "" } else { "uniform ivec4 words[64];" };
    let globals = "int i = 0; vec4 shown_floats = vec4(0); ivec4 shown_integers = ivec4(0);";
    [format!("{outputs}\nuniform vec4 reals[96]; {words}\n{globals}"), start.into(), end.into()]
}

/// The columns, rows and name of each type of matrix.
fn matrices(dialect: Dialect) -> impl Iterator<Item = (usize, usize, String)> {
    iproduct!(2..=4, 2..=4).filter_map(move |(columns, rows)| match columns == rows {
        true => Some((columns, rows, format!("mat{rows}"))),
        false => (dialect.version > 100).then(|| (columns, rows, format!("mat{columns}x{rows}"))),
    })
}

/// `show` for each type. Of a matrix, the invocations show the columns in turn.
fn shows(dialect: Dialect) -> String {
    let families = ["vec", "bvec", "ivec", "uvec"];
    let families = &families[..4 - usize::from(dialect.is_legacy())];
    let vectors = iproduct!(families, 1..=4).map(|(&family, size)| {
        let (into, wide) = if family == "vec" { ("floats", "vec") } else { ("integers", "ivec") };
        let (ty, wide, lanes) = (type_name(family, size), type_name(wide, size), &"xyzw"[..size]);
        format!("void show({ty} it) {{ shown_{into}.{lanes} = {wide}(it); }}")
    });
    let matrices = matrices(dialect).map(|(count, _, ty)| {
        format!("void show({ty} it) {{ show(it[i - i / {count} * {count}]); }}")
    });
    vectors.chain(matrices).join("\n")
}

fn operands(dialect: Dialect) -> String {
    let known = if dialect.is_legacy() { &OPERANDS[..LEGACY_OPERANDS] } else { &OPERANDS };
    let vectors = known.iter().map(|(family, name, value)| {
        let part = |size| {
            format!("{} {name}{size} = {name}4.{};", type_name(family, size), &"xyzw"[..size])
        };
        format!("{family}4 {name}4 = {value}; {}", (1..4).map(part).join(" "))
    });
    // The diagonal keeps `m` far from singular.
    let whole = "vec2 xy = vec2(i - i / 8 * 8, i / 8);
        mat4 m = mat4(a4, b4, c4, h4) + mat4(8), n = mat4(c4.wzyx, p4, a4.yzwx, t4);";
    let matrices = matrices(dialect).map(|(columns, rows, ty)| {
        format!("{ty} m{columns}{rows} = {ty}(m), n{columns}{rows} = {ty}(n);")
    });
    vectors.chain([whole.into()]).chain(matrices).join("\n")
}

fn operand_inputs(dialect: Dialect) -> Vec<(String, Input)> {
    const EDGES: [i32; 8] = [0, 0, 1, -1, -1, 0x8000, i32::MIN, i32::MAX];
    let mut random = Rng::with_seed(1);
    let reals = (0..12 * INVOCATIONS)
        .map(|_| f32::from(random.u8(8..126)) / if random.bool() { 64.0 } else { -64.0 })
        .collect();
    let words = (0..8 * INVOCATIONS).map(|_| match random.u8(..3) {
        0 => random.choice(EDGES).unwrap(),
        1 => random.i32(..) >> random.u8(..32),
        _ => random.i32(..),
    });
    let words = (!dialect.is_legacy()).then(|| ("words".into(), Input::Integers(words.collect())));
    [("reals".into(), Input::Floats(reals))].into_iter().chain(words).collect()
}
