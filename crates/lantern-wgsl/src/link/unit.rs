//! The prelude and the user's sources as one module, and the way back from it to their lines.

use std::ops::Range;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::SimpleFiles;
use naga::front::wgsl::parse_str;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, Span};

use super::sources::Source;
use super::{Error, Part};
use crate::quote;
use crate::syntax::{Declaration, declarations};

/// The index of the prelude among a unit's pieces.
const PRELUDE: usize = 0;

/// Something wrong with the joined text.
#[derive(Default)]
pub(super) struct Problem {
    pub(super) message: String,
    /// The most telling one first.
    pub(super) labels: Vec<(Span, String)>,
    pub(super) notes: Vec<String>,
}

impl Problem {
    /// Everything that it says, without the source.
    pub(super) fn text(&self) -> String {
        [std::slice::from_ref(&self.message), &self.notes].concat().join("\n")
    }
}

pub(super) fn compile(wgsl: &str) -> Result<(Module, ModuleInfo), Problem> {
    let module = parse_str(wgsl).map_err(|error| Problem {
        message: error.message().into(),
        labels: error.labels().map(|(span, label)| (span, label.into())).collect(),
        notes: error.notes().map(Into::into).collect(),
    })?;
    let info = validate(&module)?;
    Ok((module, info))
}

/// Allows whatever any adapter does. Bindings are dropped or refused later, so they may collide.
pub(super) fn validate(module: &Module) -> Result<ModuleInfo, Problem> {
    let flags = ValidationFlags::all() - ValidationFlags::BINDINGS;
    Validator::new(flags, Capabilities::all()).validate(module).map_err(|error| {
        let outermost: &dyn std::error::Error = error.as_inner();
        let causes = std::iter::successors(Some(outermost), |cause| cause.source());
        let narrowest = error.spans().map(|(span, _)| *span).last();
        let mut causes: Vec<_> = causes.map(ToString::to_string).collect();
        // The outer ones only number the function and the expression, which the label shows.
        while causes.len() > 1 && causes[0].ends_with("is invalid") {
            causes.remove(0);
        }
        Problem {
            message: causes.join(": "),
            labels: narrowest.map(|span| (span, String::new())).into_iter().collect(),
            notes: Vec::new(),
        }
    })
}

struct Piece {
    source: Source,
    /// Where it lies in the joined text.
    range: Range<usize>,
    /// Whether it ends inside a declaration.
    cut_off: bool,
}

pub(super) struct Unit {
    /// Every `enable`, then each piece with its directives blanked, so that offsets still hold.
    pub(super) wgsl: String,
    pieces: Vec<Piece>,
}

impl Unit {
    pub(super) fn new(prelude: &str, files: Vec<Source>) -> Self {
        let replaced: Vec<_> =
            declarations(prelude).iter().filter_map(Declaration::value_name).collect();
        let prelude = Source { name: "prelude".into(), text: prelude.into() };
        let sources: Vec<_> = [prelude].into_iter().chain(files).collect();
        let mut wgsl: String = sources.iter().flat_map(|source| enables(&source.text)).collect();
        let mut pieces = Vec::new();
        for source in sources {
            let (start, mut cut_off) = (wgsl.len(), false);
            wgsl += &source.text;
            for declaration in declarations(&source.text) {
                let is_replaced = pieces.len() != PRELUDE
                    && declaration.is_set_from_outside()
                    && declaration.value_name().is_some_and(|name| replaced.contains(&name));
                if declaration.is_directive() || is_replaced {
                    let range = declaration.range();
                    let blank = " ".repeat(range.len());
                    wgsl.replace_range(start + range.start..start + range.end, &blank);
                }
                cut_off = !declaration.finished;
            }
            pieces.push(Piece { source, range: start..wgsl.len(), cut_off });
            wgsl.push('\n');
        }
        Self { wgsl, pieces }
    }

    /// Whether the user's WGSL is valid by itself.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Err(problem) = compile(&self.wgsl) else { return Ok(()) };
        // A piece that is cut off would have its error found in the next one.
        let cut_off = self.pieces.iter().find(|piece| piece.cut_off);
        let earlier = cut_off.and_then(|piece| compile(&self.wgsl[..piece.range.end]).err());
        Err(self.blame(&earlier.unwrap_or(problem)))
    }

    /// The error for a problem, by where it lies.
    pub(super) fn blame(&self, problem: &Problem) -> Error {
        let labels: Vec<_> =
            problem.labels.iter().filter_map(|(span, text)| self.label(*span, text)).collect();
        let part = match labels.first() {
            None => Part::Sources,
            Some(_) if labels.iter().all(|label| label.file_id == PRELUDE) => Part::Prelude,
            Some(_) => return Error::Wgsl(self.render(problem, labels)),
        };
        Error::Case { part, message: problem.text() }
    }

    fn label(&self, span: Span, text: &str) -> Option<Label<usize>> {
        let span = span.to_range()?;
        let index = self.pieces.iter().rposition(|piece| piece.range.start <= span.start)?;
        let Range { start, end } = self.pieces[index].range;
        let within = span.start.min(end) - start..span.end.min(end) - start;
        Some(Label::primary(index, within).with_message(text))
    }

    fn render(&self, problem: &Problem, labels: Vec<Label<usize>>) -> String {
        let mut files = SimpleFiles::new();
        for Piece { source, .. } in &self.pieces {
            files.add(&source.name, &source.text);
        }
        let diagnostic = Diagnostic::error()
            .with_message(&problem.message)
            .with_labels(labels)
            .with_notes(problem.notes.clone());
        quote(&files, &diagnostic)
    }
}

/// One line for each extension that `source` enables and naga knows. Any other is an error only
/// where it is used, and `requires` and `diagnostic` change no value.
fn enables(source: &str) -> Vec<String> {
    let directives = declarations(source).into_iter().filter(Declaration::is_directive);
    directives
        .filter(|directive| directive.tokens[0].text == "enable")
        .flat_map(|directive| directive.tokens)
        .map(|extension| format!("enable {};\n", extension.text))
        .filter(|line| parse_str(line).is_ok())
        .collect()
}
