//! A case's `call`, wrapped in a function.

use itertools::Itertools;
use lantern_source::{File, Language, Request, Shader, Token, tokens};
use naga::TypeInner;
use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;

use super::{LinkError, Part};
use crate::signature::{Kind, Signature};

pub(crate) const FUNCTION: &str = "lantern_call";
/// What messages call the text of that function.
pub const FILE: &str = "call";
/// Sets a name in scope apart from the user's function of that name.
const PREFIX: &str = "lantern_scope_";

pub(super) struct Call<'a> {
    source: Request,
    signature: &'a Signature,
    parameters: Vec<(String, Kind)>,
    expression: String,
}

impl<'a> Call<'a> {
    /// A name in scope wins over the user's value of that name, but not over their function.
    pub(super) fn new(source: Request, signature: &'a Signature, call: &str) -> Self {
        let (tokens, mut expression) = (tokens(call), call.to_owned());
        let text = |index: usize| tokens.get(index).map_or("", Token::text);
        let clashes = |name: &str| {
            signature.scope.iter().any(|&(own, _)| own == name)
                && (0..tokens.len()).any(|index| text(index) == name && text(index + 1) == "(")
        };
        for (index, token) in tokens.iter().enumerate().rev() {
            let is_value =
                !matches!(text(index.wrapping_sub(1)), "." | "::") && text(index + 1) != "(";
            if is_value && clashes(token.text()) {
                expression.insert_str(token.range().start, PREFIX);
            }
        }
        let parameter = |&(name, kind): &(&str, Kind)| {
            (format!("{}{name}", if clashes(name) { PREFIX } else { "" }), kind)
        };
        Self {
            source,
            signature,
            parameters: signature.scope.iter().map(parameter).collect(),
            expression,
        }
    }

    /// The user's source, with the function.
    pub(super) fn load(&self) -> Result<Shader, LinkError> {
        let (expression, wanted) = (&self.expression, self.signature.result);
        if tokens(expression).is_empty() {
            return Err(refusal(format!("`call` is empty; it should give {}", wanted.wgsl)));
        }
        let body = format!("{{ return (\n{expression}\n); }}");
        let function = match self.source.language() {
            Language::Glsl => {
                let declared = |(name, kind): &(_, Kind)| Some(format!("{} {name}", kind.glsl?));
                let parameters = self.parameters.iter().filter_map(declared).join(", ");
                format!("{} {FUNCTION}({parameters}) {body}", wanted.glsl.unwrap_or_default())
            }
            _ => self.wgsl(&format!("-> {} {body}", wanted.wgsl)),
        };
        self.load_with(function).map_err(|error| match self.given_type() {
            Some(given) if given != wanted.wgsl => {
                refusal(format!("`call` gives {given}, but it should give {}", wanted.wgsl))
            }
            _ => self.blame(error),
        })
    }

    fn wgsl(&self, rest: &str) -> String {
        let parameters =
            self.parameters.iter().map(|(name, kind)| format!("{name}: {}, ", kind.wgsl));
        format!("fn {FUNCTION}({}) {rest}", parameters.collect::<String>())
    }

    fn load_with(&self, function: String) -> Result<Shader, lantern_source::Error> {
        let mut request = Request { entry: Some(FUNCTION.into()), ..self.source.clone() };
        request.files.push(File::new(FILE, function));
        lantern_source::load(&request)
    }

    /// The type of the expression, if it is valid WGSL.
    fn given_type(&self) -> Option<String> {
        let probe = self.wgsl(&format!("{{ let {PREFIX} = (\n{}\n); }}", self.expression));
        let Shader { module, info, .. } = &self.load_with(probe).ok()?;
        let (handle, function) = module.functions.iter().next_back()?;
        let (&value, _) = function.named_expressions.iter().find(|(_, name)| *name == PREFIX)?;
        Some(match info[handle][value].ty.inner_with(&module.types).clone() {
            TypeInner::Struct { .. } => "a struct".into(),
            given => module.to_ctx().type_resolution_to_string(&TypeResolution::Value(given)),
        })
    }

    fn blame(&self, error: lantern_source::Error) -> LinkError {
        let Some((_, place)) = error.quotes.iter().find(|(at, _)| at.file == FILE) else {
            return error.into();
        };
        let (mut first, notes) = match error.message.split_once('\n') {
            Some((first, notes)) => (first.to_owned(), format!("\n{notes}")),
            None => (error.message.clone(), String::new()),
        };
        if !place.is_empty()
            && self.expression.contains(place)
            && !first.contains(&format!("`{place}`"))
        {
            first += &format!(", at `{place}`");
        }
        if first.starts_with("no definition in scope") || first.contains("undeclared identifier") {
            let names: Vec<_> = self.signature.scope.iter().map(|&(name, _)| name).collect();
            first += &format!("\nbesides your own, the names in scope are {}", names.join(", "));
        }
        refusal(first + &notes)
    }
}

fn refusal(message: String) -> LinkError {
    LinkError::Case { part: Part::Call, message: message.replace(PREFIX, "") }
}
