//! The paths of WESL's `import` and naga_oil's `#import`, which are written alike.

use crate::error::Problem;
use crate::map::Place;
use crate::token::{Token, Tokens};

const MAX_NESTING: usize = 32;

/// A name that stands for a module or for an item of one.
#[derive(Clone, Debug)]
pub(super) struct Import {
    pub name: String,
    /// The first segment may be a file's path, in its quotes.
    pub path: Vec<String>,
    pub place: Place,
    /// Whether it may be a module all of whose names are wanted: `a::*`, or a bare `#import a`.
    pub is_whole: bool,
    /// Whether it is an `#import`.
    pub is_directive: bool,
}

impl Import {
    /// An `#import` holds from its line on, and an `import` in its whole module.
    pub(super) fn holds_at(&self, place: Place) -> bool {
        !self.is_directive || place.file != self.place.file || self.place.start < place.start
    }
}

/// Flattens a tree such as `a::{b, c::d as e}`. `statement` is where the whole of it stands.
pub(super) fn imports(
    tokens: &[Token],
    statement: Place,
    is_directive: bool,
) -> Result<Vec<Import>, Problem> {
    let mut reader = Reader { tokens, at: 0, imports: Vec::new(), is_directive };
    let is_read = reader.list(&[], 0).is_some() && matches!(tokens.text(reader.at), "" | ";");
    if !is_read || reader.imports.is_empty() && !tokens.iter().any(|token| token.text == "{") {
        let place = tokens.get(reader.at).map_or(statement, |token| token.place);
        return Err(Problem::at(place, "cannot read this import"));
    }
    if let [import] = &mut reader.imports[..] {
        import.is_whole |= is_directive && !tokens.iter().any(|it| matches!(it.text(), "as" | "{"));
    }
    Ok(reader.imports)
}

struct Reader<'a> {
    tokens: &'a [Token],
    at: usize,
    imports: Vec<Import>,
    is_directive: bool,
}

impl<'a> Reader<'a> {
    fn take(&mut self, text: &str) -> bool {
        let found = self.tokens.text(self.at) == text;
        self.at += usize::from(found);
        found
    }

    fn segment(&mut self) -> Option<&'a Token> {
        let is_segment = |it: &&Token| it.is_name() || it.unquoted().is_some() || it.text == "*";
        self.tokens.get(self.at).filter(is_segment).inspect(|_| self.at += 1)
    }

    fn list(&mut self, prefix: &[String], depth: usize) -> Option<()> {
        while !matches!(self.tokens.text(self.at), "" | ";" | "}") {
            self.tree(prefix.to_vec(), depth)?;
            if !self.take(",") {
                break;
            }
        }
        Some(())
    }

    fn tree(&mut self, mut path: Vec<String>, depth: usize) -> Option<()> {
        let last = loop {
            if depth < MAX_NESTING && self.take("{") {
                return self.list(&path, depth + 1).filter(|()| self.take("}"));
            }
            let segment = self.segment()?;
            path.extend((segment.text != "*").then(|| segment.text.clone()));
            if !self.take("::") {
                break segment;
            }
        };
        let name = match self.take("as") {
            true => self.segment()?,
            // naga_oil's older form, `#import a::b c, d`.
            false
                if depth < MAX_NESTING && self.tokens.get(self.at).is_some_and(Token::is_name) =>
            {
                return self.list(&path, depth + 1);
            }
            false => last,
        };
        self.imports.push(Import {
            name: name.text.clone(),
            path,
            place: last.place,
            is_whole: last.text == "*",
            is_directive: self.is_directive,
        });
        Some(())
    }
}
