//! SPIR-V that nests deeper than a compiler would write it.

const MAIN: u32 = 100;

/// A fragment shader that writes its colour `calls` functions deep, and there within `blocks` of `if`.
pub(super) fn nested(calls: usize, blocks: usize) -> Vec<u8> {
    let [void, signature, float, vector, pointer, color, one, white, boolean, yes] =
        std::array::from_fn(|at| at as u32 + 1);
    let (calls, blocks) = (calls as u32, blocks as u32);
    let first_block = MAIN + 3 * (calls + 1);
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, first_block + 2 * blocks, 0];
    let mut add = |opcode: u32, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    };
    add(17, &[1]); // OpCapability Shader
    add(14, &[0, 1]); // OpMemoryModel Logical GLSL450
    add(15, &[4, MAIN, u32::from_le_bytes(*b"main"), 0, color]); // OpEntryPoint Fragment
    add(16, &[MAIN, 7]); // OpExecutionMode OriginUpperLeft
    add(71, &[color, 30, 0]); // OpDecorate Location
    add(19, &[void]); // OpTypeVoid
    add(33, &[signature, void]); // OpTypeFunction
    add(22, &[float, 32]); // OpTypeFloat
    add(23, &[vector, float, 4]); // OpTypeVector
    add(32, &[pointer, 3, vector]); // OpTypePointer Output
    add(59, &[pointer, color, 3]); // OpVariable Output
    add(43, &[float, one, 1.0_f32.to_bits()]); // OpConstant
    add(44, &[vector, white, one, one, one, one]); // OpConstantComposite
    add(20, &[boolean]); // OpTypeBool
    add(41, &[boolean, yes]); // OpConstantTrue
    for depth in 0..=calls {
        let function = MAIN + 3 * depth;
        add(54, &[void, function, 0, signature]); // OpFunction
        add(248, &[function + 1]); // OpLabel
        if depth < calls {
            add(57, &[void, function + 2, function + 3]); // OpFunctionCall
        } else {
            let labels = (0..blocks).map(|at| [0, 1].map(|side| first_block + 2 * at + side));
            for [inside, after] in labels.clone() {
                add(247, &[after, 0]); // OpSelectionMerge
                add(250, &[yes, inside, after]); // OpBranchConditional
                add(248, &[inside]); // OpLabel
            }
            add(62, &[color, white]); // OpStore
            for [_, after] in labels.rev() {
                add(249, &[after]); // OpBranch
                add(248, &[after]); // OpLabel
            }
        }
        add(253, &[]); // OpReturn
        add(56, &[]); // OpFunctionEnd
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}
