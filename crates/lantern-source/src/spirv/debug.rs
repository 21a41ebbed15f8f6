//! Debug information, both the core kind and `NonSemantic.Shader.DebugInfo.100`.

use std::collections::HashMap;

use spirv::{Op, Word};

use super::binary::Instruction;

const DEBUG_SOURCE: Word = 35;
const DEBUG_SOURCE_CONTINUED: Word = 102;
const DEBUG_LINE: Word = 103;
const DEBUG_NO_LINE: Word = 104;

/// A file that a binary was compiled from.
pub(super) struct Source {
    pub name: String,
    /// Empty unless it is embedded.
    pub text: String,
}

/// Gives each instruction its line, and takes out all that only describes the source.
pub(super) fn take(instructions: &mut Vec<Instruction>) -> HashMap<Word, Source> {
    let all = |op| instructions.iter().filter(move |it| it.op == op);
    let strings: HashMap<_, _> = all(Op::String).map(|it| (it.at(0), it.text(1))).collect();
    let constants: HashMap<_, _> = all(Op::Constant).map(|it| (it.at(1), it.at(2))).collect();
    let imports = |prefix| -> Vec<_> {
        all(Op::ExtInstImport)
            .filter(|it| it.text(1).starts_with(prefix))
            .map(|it| it.at(0))
            .collect()
    };
    let (ignored, debug_info) = (imports("NonSemantic."), imports("NonSemantic.Shader.DebugInfo"));
    let string = |id| strings.get(&id).cloned().unwrap_or_default();
    let (mut texts, mut files) = (HashMap::<_, String>::new(), HashMap::new());
    let (mut last_file, mut line) = (0, None);
    instructions.retain_mut(|it| {
        let is_extended = matches!(it.op, Op::ExtInst | Op::ExtInstWithForwardRefsKHR);
        let debug = (is_extended && debug_info.contains(&it.at(2))).then(|| it.at(3));
        match (it.op, debug) {
            (Op::Line, _) => line = Some((it.at(0), it.at(1))),
            (Op::NoLine, _) | (_, Some(DEBUG_NO_LINE)) => line = None,
            (Op::Source, _) => {
                last_file = it.at(2);
                texts.insert(last_file, it.text(3));
            }
            (Op::SourceContinued, _) => *texts.entry(last_file).or_default() += &it.text(0),
            (_, Some(DEBUG_SOURCE)) => {
                last_file = it.at(4);
                files.insert(it.at(1), last_file);
                texts.insert(last_file, string(it.at(5)));
            }
            (_, Some(DEBUG_SOURCE_CONTINUED)) => {
                *texts.entry(last_file).or_default() += &string(it.at(4));
            }
            (_, Some(DEBUG_LINE)) => {
                line = files.get(&it.at(4)).copied().zip(constants.get(&it.at(5)).copied());
            }
            _ if is_extended && ignored.contains(&it.at(2)) || it.is_nothing() => {}
            (Op::String | Op::SourceExtension | Op::ModuleProcessed, _) => {}
            // A line is kept from block to block: glslang does not repeat it.
            (op, _) => {
                line = line.filter(|_| op != Op::FunctionEnd);
                it.line = line;
                return true;
            }
        }
        false
    });
    place_variables(instructions);
    let source = |(id, name): (&Word, &String)| {
        (*id, Source { name: name.clone(), text: own_text(texts.remove(id).unwrap_or_default()) })
    };
    strings.iter().map(source).collect()
}

/// For old versions of SPIR-V, glslang notes its options above the text.
fn own_text(text: String) -> String {
    match text.starts_with("// OpModuleProcessed") {
        true => text.split_once("#line 1\n").map_or("", |(_, own)| own).into(),
        false => text,
    }
}

/// A variable has no line of its own, so it takes that of its first use, or else the code's first.
fn place_variables(instructions: &mut [Instruction]) {
    let (code, mut lines) =
        (instructions.iter().skip_while(|it| it.op != Op::Function), HashMap::new());
    let mut first = None;
    for it in code {
        first = first.or(it.line);
        match it.op {
            Op::Store => lines.entry(it.at(0)).or_insert(it.line),
            Op::AccessChain | Op::Load => lines.entry(it.at(2)).or_insert(it.line),
            _ => continue,
        };
    }
    for variable in instructions.iter_mut().filter(|it| it.op == Op::Variable) {
        variable.line = lines.get(&variable.at(1)).copied().flatten().or(variable.line).or(first);
    }
}
