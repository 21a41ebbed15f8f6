//! Respells OpenGL's and WebGL's versions of GLSL as Vulkan's, which is what SPIR-V is made from.

use std::collections::HashSet;

use super::stage::Stage;
use super::syntax::{Declaration, Function, Item, follows_type};
use super::token::{Token, Tokens, is_among};
use super::version::Version;
use crate::spirv::SUFFIX;

const PRECISIONS: &str = "lowp mediump highp";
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
const TEXTURE_FUNCTIONS: &str = "texelFetch texelFetchOffset texture textureGather textureGrad \
    textureGradOffset textureLod textureLodOffset textureOffset textureProj textureProjGrad \
    textureProjGradOffset textureProjLod textureProjLodOffset textureProjOffset textureSize";
/// The longest first.
const SHAPES: [&str; 8] = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube", "Buffer"];

/// Every float is judged as `highp`, so all that speaks of precision goes.
pub(super) fn drop_precision(items: &mut Vec<Item>) {
    for item in items.iter_mut() {
        while let Some(at) = (0..item.len())
            .find(|&at| item.text(at) == "precision" && is_among(item.text(at + 1), PRECISIONS))
        {
            let end = (at..item.len()).find(|&at| item.text(at) == ";");
            item.drain(at..end.map_or(item.len(), |end| end + 1));
        }
        item.retain(|token| !is_among(&token.text, PRECISIONS));
    }
    items.retain(|item| !item.is_empty());
}

/// Gives the qualifiers of inputs and outputs their later names.
pub(super) fn respell_storage(items: &mut Vec<Item>, stage: Stage) {
    let is_fragment = stage == Stage::Fragment;
    // Old versions repeat a vertex shader's `invariant` in the fragment shader.
    items.retain(|item| !(is_fragment && item.text(0) == "invariant" && item.len() == 3));
    for item in items {
        let Some(declaration) = Declaration::of(item) else { continue };
        let (count, is_said) = (declaration.qualifiers.len(), declaration.is("out"));
        let qualifiers = item[..count].iter().flat_map(|token| match &*token.text {
            "invariant" if is_fragment => Vec::new(),
            "varying" if is_said => Vec::new(),
            "varying" if !is_fragment => token.beside("out"),
            "varying" | "attribute" => token.beside("in"),
            _ => vec![token.clone()],
        });
        *item = qualifiers.chain(item[count..].iter().cloned()).collect();
    }
}

/// Moves the user's names out of the way of those of Vulkan's GLSL, and gives the old builtins their
/// new ones. `version` is the earliest among the units.
pub(super) fn respell_names(items: &mut [Item], version: Version) {
    let own = OwnNames::of(items, version);
    for item in items {
        let mut respelled = Vec::with_capacity(item.len());
        // What is added after each call of a shadow function that gave a vector.
        let (mut widened, mut layout_end) = (Vec::new(), 0);
        for (at, token) in item.iter().enumerate() {
            let (word, is_call) = (&*token.text, item.text(at + 1) == "(");
            if word == "layout" && is_call {
                layout_end = item.after(at + 1);
            }
            let new = match (word, is_call.then(|| modern_name(word)).flatten()) {
                _ if at < layout_end || !token.is_word() => None,
                _ if own.has(item, at) => Some(format!("{word}{SUFFIX}")),
                ("samplerExternalOES" | "__samplerExternal2DY2YEXT", _) => Some("sampler2D".into()),
                ("gl_FragDepthEXT", _) => Some("gl_FragDepth".into()),
                ("gl_VertexID", _) => Some("gl_VertexIndex".into()),
                ("gl_InstanceID" | "gl_InstanceIDARB", _) => Some("gl_InstanceIndex".into()),
                ("gl_DepthRange", _) => Some(DEPTH_RANGE.into()),
                ("gl_DepthRangeParameters", _) => Some(format!("{DEPTH_RANGE}Type")),
                (_, Some(new)) if word.starts_with("shadow") && !word.ends_with("EXT") => {
                    widened.push(item.after(at + 1) - 1);
                    Some(format!("vec4(vec3({new}"))
                }
                (_, new) => new,
            };
            respelled.extend(new.map_or_else(|| vec![token.clone()], |new| token.beside(&new)));
            if widened.pop_if(|last| *last == at).is_some() {
                respelled.extend(token.beside("), 1.0)"));
            }
        }
        *item = respelled;
    }
}

const DEPTH_RANGE: &str = "lantern_DepthRange";

/// Declares `gl_DepthRange` as it is unless a program changes it, if it is used.
pub(super) fn depth_range(items: &[Item]) -> String {
    let is_used = items.iter().flatten().any(|token| token.text.starts_with(DEPTH_RANGE));
    let members = "{ float near, far, diff; }";
    let text = format!("const struct {DEPTH_RANGE}Type {members} {DEPTH_RANGE} = {{ 0, 1, 1 }};\n");
    if is_used { text } else { String::new() }
}

/// What became of a function with the texture's shape in its name, such as `texture2DProjLodEXT`.
fn modern_name(word: &str) -> Option<String> {
    let stems = [("texture", "texture"), ("shadow", "texture")].into_iter();
    stems.chain(["texelFetch", "textureSize"].map(|it| (it, it))).find_map(|(old, new)| {
        let rest = word.strip_prefix(old)?;
        let rest = SHAPES.iter().find_map(|shape| rest.strip_prefix(shape))?;
        let form = ["EXT", "ARB", "OES", "NV"].iter().find_map(|it| rest.strip_suffix(it));
        let name = format!("{new}{}", form.unwrap_or(rest));
        is_among(&name, TEXTURE_FUNCTIONS).then_some(name)
    })
}

/// The words of Vulkan's GLSL that a shader declares as names of its own.
struct OwnNames {
    /// Keywords, and the names of structs.
    everywhere: HashSet<String>,
    /// Those that would hide a function that an old one is respelled as.
    variables: HashSet<String>,
    /// With the number of their parameters, so that the builtin can still be called beside them.
    functions: HashSet<(String, usize)>,
}

impl OwnNames {
    fn of(items: &[Item], version: Version) -> Self {
        // glslang would take it for its macro.
        let mut everywhere = HashSet::from(["VULKAN".to_owned()]);
        let (mut variables, mut functions, mut structs) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        let is_new =
            |word: &str| is_among(word, NEW_FUNCTIONS) || is_among(word, TEXTURE_FUNCTIONS);
        for item in items {
            for (at, Token { text, .. }) in item.iter().enumerate() {
                let is_listed = item.before(at) == "," && is_among(item.text(at + 1), "; = [");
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

    fn has(&self, item: &[Token], at: usize) -> bool {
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
        "[" => !item.get(item.after(at + 1)).is_some_and(Token::is_word),
        "(" => item.text(at) != "layout" && item.before(at) != "]",
        _ => !is_among(item.before(at), "const in inout out"),
    }
}
