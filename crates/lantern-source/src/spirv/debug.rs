//! Debug information, both the core kind and `NonSemantic.Shader.DebugInfo.100`.

use std::collections::HashMap;

use spirv::{Op, Word};

use super::instruction::Binary;

const DEBUG_SOURCE: Word = 35;
const DEBUG_LINE: Word = 103;
const DEBUG_NO_LINE: Word = 104;

/// A file that a binary was compiled from.
pub(super) struct Source {
    pub name: String,
    /// Empty unless it is embedded.
    pub text: String,
}

/// Gives each instruction its line, and takes out all that only describes the source.
pub(super) fn take(binary: &mut Binary) -> HashMap<Word, Source> {
    let source = |name| Source { name, text: String::new() };
    let mut sources: HashMap<_, _> =
        binary.all(Op::String).map(|it| (it.at(0), source(it.text(1)))).collect();
    let constants = binary.table(Op::Constant, 1, 2);
    let (ignored, debug_info) =
        (binary.imports("NonSemantic."), binary.imports("NonSemantic.Shader.DebugInfo"));
    let (mut files, mut last_source, mut line) = (HashMap::new(), 0, None);
    binary.rewrite(|_, mut instruction| {
        let mut embed = |file, text: String| sources.get_mut(&file).map(|it| it.text += &text);
        match (instruction.op, instruction.at(2), instruction.at(3)) {
            (Op::Line, ..) => line = Some((instruction.at(0), instruction.at(1))),
            (Op::NoLine, ..) => line = None,
            (Op::Source, file, _) => {
                last_source = file;
                embed(file, instruction.text(3));
            }
            (Op::SourceContinued, ..) => _ = embed(last_source, instruction.text(0)),
            (Op::ExtInst, set, DEBUG_SOURCE) if debug_info.contains(&set) => {
                let (file, text) = (instruction.at(4), instruction.at(5));
                files.insert(instruction.at(1), file);
                let text = sources.get(&text).map(|it| it.name.clone()).unwrap_or_default();
                sources.entry(file).and_modify(|it| it.text = text);
            }
            (Op::ExtInst, set, DEBUG_LINE) if debug_info.contains(&set) => {
                line = files
                    .get(&instruction.at(4))
                    .copied()
                    .zip(constants.get(&instruction.at(5)).copied());
            }
            (Op::ExtInst, set, DEBUG_NO_LINE) if debug_info.contains(&set) => line = None,
            (Op::ExtInst, set, _) if ignored.contains(&set) => {}
            (Op::ExtInstImport, ..) if ignored.contains(&instruction.at(0)) => {}
            (Op::String | Op::SourceExtension | Op::ModuleProcessed, ..) => {}
            // A line is kept from block to block: glslang does not repeat it.
            (op, ..) => {
                instruction.line = line.filter(|_| op != Op::FunctionEnd);
                line = instruction.line;
                return vec![instruction];
            }
        }
        Vec::new()
    });
    // For old versions of SPIR-V, glslang notes its options above the text.
    for Source { text, .. } in
        sources.values_mut().filter(|it| it.text.starts_with("// OpModuleProcessed"))
    {
        *text = text.split_once("#line 1\n").map_or("", |(_, own)| own).into();
    }
    sources
}
