//! The user's names that clash with those of Vulkan's GLSL.

use std::collections::HashSet;

use super::dialect::{TEXTURE_FUNCTIONS, modern_name};
use super::syntax::{Function, Item, follows_type};
use super::token::{Token, Tokens, is_among};
use super::version::Version;

/// Words that Vulkan's GLSL reserves, and some other version leaves to the user.
const NEW_KEYWORDS: &str = "active buffer case centroid coherent common dmat2 dmat3 dmat4 filter flat \
    image1D image2D image3D invariant layout noperspective partition patch precise precision \
    readonly resource restrict sample sampler samplerShadow shared smooth subpassInput subroutine \
    texture1D texture2D texture2DArray texture3D textureBuffer textureCube uint writeonly";
/// Functions that users of some version had to write themselves, beside those for textures.
const NEW_FUNCTIONS: &str = "acosh asinh atanh bitCount bitfieldExtract bitfieldInsert \
    bitfieldReverse cosh dFdx dFdy determinant findLSB findMSB floatBitsToInt floatBitsToUint fma \
    frexp fwidth imulExtended intBitsToFloat inverse isinf isnan ldexp modf noise1 noise2 noise3 \
    noise4 outerProduct packHalf2x16 packSnorm2x16 packSnorm4x8 packUnorm2x16 packUnorm4x8 round \
    roundEven sinh tanh transpose trunc uaddCarry uintBitsToFloat umulExtended unpackHalf2x16 \
    unpackSnorm2x16 unpackSnorm4x8 unpackUnorm2x16 unpackUnorm4x8 usubBorrow";

/// The words of Vulkan's GLSL that a shader declares as names of its own.
pub(super) struct OwnNames {
    /// Keywords, and the names of structs.
    everywhere: HashSet<String>,
    /// Those that would hide a function that an old one is respelled as.
    variables: HashSet<String>,
    /// With the number of their parameters, so that the builtin can still be called beside them.
    functions: HashSet<(String, usize)>,
}

impl OwnNames {
    pub(super) fn of(items: &[Item], version: Version) -> Self {
        // glslang would take it for its macro.
        let mut everywhere = HashSet::from(["VULKAN".to_owned()]);
        let (mut variables, mut functions, mut structs) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        let is_new =
            |word: &str| is_among(word, NEW_FUNCTIONS) || is_among(word, TEXTURE_FUNCTIONS);
        for item in items {
            for (at, Token { text, .. }) in item.iter().enumerate() {
                // As in `float a, sample;` and `uniform Block { … } buffer;`.
                let is_listed =
                    is_among(item.before(at), ", }") && is_among(item.text(at + 1), "; = [");
                if item.before(at) == "struct" {
                    structs.insert(&**text);
                    everywhere.extend(
                        (is_new(text) || is_among(text, NEW_KEYWORDS)).then(|| text.clone()),
                    );
                } else if !is_listed && !follows_type(item, at) {
                    continue;
                } else if is_among(text, NEW_KEYWORDS) && is_name(item, at) {
                    everywhere.insert(text.clone());
                } else if is_among(text, TEXTURE_FUNCTIONS) {
                    variables.insert(text.clone());
                }
            }
            let Some(Function { name, parameters, .. }) = Function::of(item) else { continue };
            let mut words = parameters.iter().flat_map(|it| &item[it.clone()]);
            // One that takes a struct is a plain overload, which any version may have.
            let may_clash =
                version.0 < Version::COMPILED.0 && !words.any(|it| structs.contains(&*it.text));
            if may_clash && is_new(&name.text) || modern_name(&name.text).is_some() {
                functions.insert((name.text.clone(), parameters.len()));
            }
        }
        Self { everywhere, variables, functions }
    }

    /// Whether the token at `at` is one of them.
    pub(super) fn has(&self, item: &[Token], at: usize) -> bool {
        let word = item.text(at);
        match item.text(at + 1) {
            "(" if self.functions.iter().any(|(name, _)| name == word) => {
                self.functions.contains(&(word.into(), item.list_at(at + 1).len()))
            }
            "(" => self.everywhere.contains(word) && modern_name(word).is_none(),
            _ => self.everywhere.contains(word) || self.variables.contains(word),
        }
    }
}

/// Whether a keyword after a word is a name, and not the type in `const uint[2] a` or a qualifier.
fn is_name(item: &[Token], at: usize) -> bool {
    match item.text(at + 1) {
        "[" => {
            let next = item[at..].outer().skip(1).find(|&it| item.text(at + it) != "[");
            let next = next.map_or("", |it| item.text(at + it));
            next == ";" || next == "=" || is_among(next, ", )") && item.before(at) != ","
        }
        "(" => item.text(at) != "layout" && item.before(at) != "]",
        _ => !is_among(item.before(at), "const in inout out"),
    }
}
