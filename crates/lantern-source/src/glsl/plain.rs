//! Makes a plain function callable on its own.

use super::syntax::{Declaration, Function};
use super::token::{Token, Tokens};
use crate::spirv::SUFFIX;

/// A function that passes its parameters on to `function`. glslang takes only a `const in`
/// parameter by value, and gives the global variables their values in `main`.
pub(super) fn wrapper(item: &[Token], function: &Function) -> String {
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    for (position, range) in function.parameters.iter().enumerate() {
        let tokens = &item[range.clone()];
        let is_as_it_is = ["const", "out", "inout"].iter().any(|it| tokens.has(it));
        let qualifier = if is_as_it_is { "" } else { "const " };
        let own = Declaration::of(tokens).and_then(|it| Some(it.variables.first()?.name()));
        let name = own.map_or(format!("parameter{position}"), |name| name.text.clone());
        let added = if own.is_some() { "" } else { &name };
        parameters.push(format!("{qualifier}{} {added}", tokens.spelled()));
        arguments.push(name);
    }
    let (result, name) = (function.result.spelled(), &function.name.text);
    let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
    let give = if function.result.has("void") { "" } else { "return " };
    format!(
        "void main() {{}}\n{result} {name}{SUFFIX}({parameters}) {{ main(); {give}{name}({arguments}); }}"
    )
}
