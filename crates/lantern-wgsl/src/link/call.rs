//! A case's `call`, wrapped in a function.

use naga::common::wgsl::TypeContext;
use naga::proc::TypeResolution;
use naga::valid::ModuleInfo;
use naga::{Module, TypeInner};

use super::unit::{Problem, Unit, compile};
use super::{Error, Part};
use crate::signature::Signature;
use crate::syntax::tokens;

pub(super) struct Call<'a> {
    unit: &'a Unit,
    signature: &'a Signature,
    /// Begins every name that is added to the user's, and occurs nowhere in their text.
    prefix: String,
    expression: String,
}

impl<'a> Call<'a> {
    /// A name in scope wins over the user's value of that name, but not over their function.
    pub(super) fn new(unit: &'a Unit, signature: &'a Signature, call: &str) -> Self {
        let mut prefix = String::from("lantern_");
        while unit.wgsl.contains(&prefix) || call.contains(&prefix) {
            prefix.insert(0, 'x');
        }
        let (tokens, mut expression) = (tokens(call), call.to_owned());
        let text = |index: usize| tokens.get(index).map(|token| token.text);
        for (index, token) in tokens.iter().enumerate().rev() {
            let is_value = text(index.wrapping_sub(1)) != Some(".") && text(index + 1) != Some("(");
            if is_value && signature.scope.iter().any(|&(name, _)| name == token.text) {
                expression.insert_str(token.start, &prefix);
            }
        }
        Self { unit, signature, prefix, expression }
    }

    /// Whether it is an expression of the term's type.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { prefix, expression, .. } = self;
        let wanted = self.signature.result.wgsl();
        if tokens(expression).is_empty() {
            return Err(self.refusal(format!("`call` is empty; it should give {wanted}")));
        }
        let probe = self.wrapped(&format!("{{ let {prefix}value = ({expression}\n); }}"));
        let (module, info) = self.compile(&probe)?;
        let given = module.functions.iter().find_map(|(handle, function)| {
            let mut named = function.named_expressions.iter();
            let (&value, _) = named.find(|(_, name)| **name == format!("{prefix}value"))?;
            let given = info[handle][value].ty.inner_with(&module.types).clone();
            Some(match given {
                TypeInner::Struct { .. } => "a struct".into(),
                given => module.to_ctx().type_resolution_to_string(&TypeResolution::Value(given)),
            })
        });
        match given {
            Some(given) if given != wanted => {
                Err(self.refusal(format!("`call` gives {given}, but it should give {wanted}")))
            }
            _ => Ok(()),
        }
    }

    /// The user's module, whose last entry point does nothing but evaluate the call.
    pub(super) fn module(&self) -> Result<Module, Error> {
        let Self { prefix, expression, signature, .. } = self;
        let result = signature.result.wgsl();
        let mut wgsl = self.wrapped(&format!("-> {result} {{ return ({expression}\n); }}"));
        let mut arguments = String::new();
        for (index, &(name, kind)) in signature.scope.iter().enumerate() {
            if kind.width() == 0 {
                wgsl +=
                    &format!("@group(0) @binding({index}) var {prefix}{name}: {};", kind.wgsl());
                arguments += &format!("{prefix}{name},");
            } else {
                arguments += &format!("{}(),", kind.wgsl());
            }
        }
        wgsl += &format!("@fragment fn {prefix}root() {{ _ = {prefix}call({arguments}); }}");
        let (mut module, _) = self.compile(&wgsl)?;
        module.entry_points.retain(|entry| entry.name == format!("{prefix}root"));
        Ok(module)
    }

    fn wrapped(&self, rest: &str) -> String {
        let Self { unit, prefix, signature, .. } = self;
        let parameters = signature.scope.iter();
        let parameters: String =
            parameters.map(|(name, kind)| format!("{prefix}{name}: {},", kind.wgsl())).collect();
        format!("{}fn {prefix}call({parameters}) {rest}\n", unit.wgsl)
    }

    /// The user's WGSL is valid by itself, so any problem is the call's.
    fn compile(&self, wgsl: &str) -> Result<(Module, ModuleInfo), Error> {
        compile(wgsl).map_err(|problem| self.blame(problem, wgsl))
    }

    fn blame(&self, mut problem: Problem, wgsl: &str) -> Error {
        let mut quoted = problem.labels.iter().filter_map(|(span, _)| wgsl.get(span.to_range()?));
        if let Some(place) = quoted.find(|&text| !text.is_empty() && self.expression.contains(text))
            && !problem.message.contains(&format!("`{place}`"))
        {
            problem.message += &format!(", at `{place}`");
        }
        let mut message = problem.text();
        if message.starts_with("no definition in scope") {
            let names: Vec<_> = self.signature.scope.iter().map(|&(name, _)| name).collect();
            message += &format!("\nbesides your own, the names in scope are {}", names.join(", "));
        }
        self.refusal(message)
    }

    fn refusal(&self, message: String) -> Error {
        Error::Case { part: Part::Call, message: message.replace(&self.prefix, "") }
    }
}
