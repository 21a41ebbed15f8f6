//! Writes one module of a random project.

use fastrand::Rng;

use super::Dialect;
use super::spelling::{definition, pick};
use crate::ENTRY;

/// Names of `u32` constants, and of functions of two `u32`. Some are also names of modules, and
/// `min` is also WGSL's.
const CONSTANTS: [&str; 4] = ["k", "j", "b", "n"];
const FUNCTIONS: [&str; 4] = ["f", "g", "min", "h"];

/// What other modules may use.
pub(super) struct Module {
    path: &'static str,
    items: Vec<&'static str>,
}

pub(super) struct Writer<'a> {
    dialect: Dialect,
    random: &'a mut Rng,
    own: Module,
    others: &'a [Module],
    /// Whether it may have a `#define`.
    is_root: bool,
    /// The plain names that mean something so far.
    visible: Vec<&'static str>,
    /// The modules that were imported, under their names.
    aliases: Vec<(&'static str, &'a Module)>,
    /// How many more calls this function may make. The interpreter inlines them all.
    calls: u32,
}

fn is_function(name: &str) -> bool {
    FUNCTIONS.contains(&name)
}

impl<'a> Writer<'a> {
    pub(super) fn write(
        dialect: Dialect,
        random: &'a mut Rng,
        path: &'static str,
        others: &'a [Module],
        is_root: bool,
    ) -> (Module, String) {
        let mut names = [CONSTANTS, FUNCTIONS].concat();
        random.shuffle(&mut names);
        let (imported, rest) = names.split_at(random.usize(..=3));
        let mut declared = rest[random.usize(..2)..].to_vec();
        // Lantern refuses that one, where `wesl` lets it into every module.
        declared.retain(|&name| !(name == "min" && is_root && dialect == Dialect::Wesl));
        let is_builtin = |name: &&str| *name == "min" && !declared.contains(name);
        let visible = names.iter().copied().filter(is_builtin).collect();
        let (own, aliases) = (Module { path, items: Vec::new() }, Vec::new());
        let mut writer = Self { dialect, random, own, others, is_root, visible, aliases, calls: 0 };
        let mut text = match dialect {
            Dialect::Oil => format!("#define_import_path {path}\n"),
            Dialect::Wesl => String::new(),
        };
        // Only naga_oil's imports may follow a declaration.
        let early = if dialect == Dialect::Oil { writer.random.usize(..2) } else { 0 };
        text.extend(declared[..early].iter().map(|name| writer.declaration(name)));
        if !others.is_empty() {
            text += &writer.module_import();
            text.extend(imported.iter().map(|name| writer.item_import(name)));
            text += &writer.overriding();
        }
        text.extend(declared[early..].iter().map(|name| writer.declaration(name)));
        if is_root {
            text += &format!("fn {ENTRY}() -> u32 {{\nlet x = 1u; let y = 2u;\n{}", writer.body(8));
        }
        (writer.own, text)
    }

    fn other(&mut self) -> &'a Module {
        &self.others[self.random.usize(..self.others.len())]
    }

    /// An item of another module, by a path that an import may have, or else by one that only code may.
    fn foreign(&mut self, wants_function: bool, may_be_aliased: bool) -> Option<String> {
        let (path, module) = match self.random.choice(&self.aliases) {
            Some(&(alias, module)) if may_be_aliased && self.random.bool() => {
                (alias.into(), module)
            }
            _ if self.others.is_empty() => return None,
            _ => {
                let module = self.other();
                (self.dialect.path(self.random, self.own.path, module.path), module)
            }
        };
        // In code, a name that was imported hides the package of that name.
        let first = path.split("::").next()?;
        if may_be_aliased && self.visible.contains(&first) && !self.own.items.contains(&first) {
            return None;
        }
        let items = module.items.iter().filter(|item| is_function(item) == wants_function);
        Some(format!("{path}::{}", self.random.choice(items.collect::<Vec<_>>())?))
    }

    fn module_import(&mut self) -> String {
        let module = self.other();
        let own_name = module.path.rsplit("::").next().unwrap();
        let name = match self.dialect {
            Dialect::Wesl if own_name == "a" => own_name,
            Dialect::Oil if own_name == module.path && own_name == "a" => own_name,
            _ => "m",
        };
        self.aliases.push((name, module));
        let path = self.dialect.path(self.random, self.own.path, module.path);
        // An import cannot end in `super`.
        let path = if path.ends_with("super") { format!("package::{}", module.path) } else { path };
        self.dialect.import(self.random, &path, name)
    }

    fn item_import(&mut self, name: &'static str) -> String {
        let is_public = self.dialect == Dialect::Wesl && self.random.bool();
        let attribute = if is_public { "@publish " } else { "" };
        let arms: Vec<_> = (0..self.random.usize(1..=3))
            .filter_map(|_| {
                let path = self.foreign(is_function(name), false)?;
                Some(format!("{attribute}{}", self.dialect.import(self.random, &path, name)))
            })
            .collect();
        if arms.is_empty() {
            return String::new();
        }
        self.visible.push(name);
        self.own.items.extend(is_public.then_some(name));
        self.dialect.choice(self.random, &arms, true)
    }

    /// Now and then, an `override fn`.
    fn overriding(&mut self) -> String {
        let is_wanted = self.dialect == Dialect::Oil && self.random.u8(..3) == 0;
        let Some(path) = self.foreign(true, true).filter(|_| is_wanted) else {
            return String::new();
        };
        let number = self.number();
        format!(
            "override fn {path}(x: u32, y: u32) -> u32 {{ return {path}(y, x) * 3u + {number}; }}\n"
        )
    }

    fn declaration(&mut self, name: &'static str) -> String {
        let modifier = if self.dialect == Dialect::Oil { "virtual " } else { "" };
        let arms: Vec<_> = (0..self.random.usize(1..=2))
            .map(|_| match is_function(name) {
                true => format!("{modifier}fn {name}(x: u32, y: u32) -> u32 {{\n{}", self.body(2)),
                false => format!("const {name} = {} + {};\n", self.number(), self.constant()),
            })
            .collect();
        self.visible.push(name);
        self.own.items.push(name);
        self.dialect.choice(self.random, &arms, true)
    }

    fn body(&mut self, length: u32) -> String {
        self.calls = length / 2;
        let statements = self.statements(length, 2, Some(&mut Vec::new()));
        format!("var sum = x * 7u + y;\n{statements}return sum;\n}}\n")
    }

    /// `locals` are those of the block, if it may have any.
    fn statements(
        &mut self,
        count: u32,
        depth: u32,
        mut locals: Option<&mut Vec<&'static str>>,
    ) -> String {
        (0..count).map(|_| self.statement(depth, locals.as_deref_mut())).collect()
    }

    fn statement(&mut self, depth: u32, mut locals: Option<&mut Vec<&'static str>>) -> String {
        let name = pick(self.random, &CONSTANTS);
        let may_hide = self.visible.contains(&name);
        match (self.random.u8(..10), &mut locals) {
            (0 | 1, Some(locals)) if may_hide && !locals.contains(&name) => {
                locals.push(name);
                let arm = format!("let {name} = {} + sum;\n", self.constant());
                let is_certain = self.random.bool();
                self.dialect.choice(self.random, &[arm], is_certain)
            }
            (2, _) if depth > 0 => {
                let header = match self.random.u8(..3) {
                    0 => format!("for (var {name} = 0u; {name} < 2u; {name}++) "),
                    1 => format!("if sum % 3u < {} % 4u ", self.constant()),
                    _ => String::new(),
                };
                format!("{header}{{\n{}}}\n", self.statements(2, depth - 1, Some(&mut Vec::new())))
            }
            (3 | 4, _) if depth > 0 => {
                let arms: Vec<_> = (0..self.random.usize(1..=3))
                    .map(|_| match self.dialect {
                        Dialect::Oil => self.statements(2, depth - 1, locals.as_deref_mut()),
                        // Versions of `wesl` differ on whether this block is a scope.
                        Dialect::Wesl => format!("{{\n{}}}\n", self.statements(2, depth - 1, None)),
                    })
                    .collect();
                let is_total = self.random.bool();
                self.dialect.choice(self.random, &arms, is_total)
            }
            (5, _) if self.dialect == Dialect::Oil && self.is_root => definition(self.random),
            (6, _) => self.dialect.comment(self.random) + &self.step(),
            _ => self.step(),
        }
    }

    fn step(&mut self) -> String {
        let function =
            (self.calls > 0 && self.random.u8(..4) > 0).then(|| self.name(true)).flatten();
        self.calls -= u32::from(function.is_some());
        let constant = self.constant();
        let term =
            function.map_or(constant.clone(), |function| format!("{function}(sum, {constant})"));
        format!("sum = sum * 31u + {term};\n")
    }

    fn constant(&mut self) -> String {
        match self.random.u8(..5) {
            0 => self.dialect.substitution(self.random),
            _ => self.name(false).unwrap_or_else(|| self.number()),
        }
    }

    fn name(&mut self, wants_function: bool) -> Option<String> {
        let plain = self.visible.iter().filter(|name| is_function(name) == wants_function);
        match self.random.choice(plain.collect::<Vec<_>>()) {
            Some(&name) if self.random.bool() => Some(name.into()),
            _ => self.foreign(wants_function, true),
        }
    }

    fn number(&mut self) -> String {
        format!("{}u", self.random.u32(1..100_000))
    }
}
