//! The tables in `tables/`, which hold every operator and builtin in each of its forms.
//!
//! A table begins with declarations. One with a note after `//=` is a resource, which gets its
//! input from here: a sampler's note is its state, and a block's is its size in bytes, or `shared`
//! if another has its binding.
//!
//! A line such as `== 300.frag 450.comp` starts a section, whose forms are dealt to those dialects
//! in turn. Each further line is an expression over the sheet's operands, perhaps after some
//! statements. It stands for all the forms that these give:
//!
//! | written         | stands for                       |
//! | --------------- | -------------------------------- |
//! | `` `sin cos` `` | each of the words                |
//! | `#`             | 1 to 4, where `vec1` is `float`  |
//! | `$C` `$R` `$K`  | 2 to 4, each apart from the rest |

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use fastrand::Rng;
use itertools::Itertools;

use crate::dialect::Dialect;
use crate::experiment::{Block, Input};
use crate::judge::{Heard, Hearing, hear};
use crate::sheet::{Form, Resource, Setting, Sheet, type_name};
use crate::textures::Texture;

/// Compilers take more than twice as long over twice as many.
const FORMS_IN_A_SHEET: usize = 128;

macro_rules! tables {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check(stringify!($name));
        }
    )*};
}

tables!(operators functions matrices statements layouts atomics images textures shadows texels);

fn check(name: &str) {
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/witness/tables/{name}.txt"));
    let (setting, dealt) = parse(&fs::read_to_string(path).unwrap());
    let sheets = dealt.iter().flat_map(|(&dialect, forms)| {
        let size = forms.len().div_ceil(forms.len().div_ceil(FORMS_IN_A_SHEET));
        let setting = &setting;
        forms.chunks(size).map(move |forms| Sheet { dialect, setting, forms })
    });
    let hearings = sheets.map(|sheet| hear(sheet, Heard::WitnessAndAdapters));
    let mut hearing = hearings.reduce(Hearing::and).unwrap();
    for worth in hearing.worths.iter().filter(|it| it.narrow <= 0.5 || it.telling < 0.125) {
        let (form, narrow, telling) = (&worth.form, worth.narrow, worth.telling);
        hearing.faults.push(format!("{form} says too little: {narrow} narrow, {telling} telling"));
    }
    println!("{name}: {} forms", hearing.worths.len());
    hearing.assert_no_fault();
}

pub(crate) fn parse(table: &str) -> (Setting, BTreeMap<Dialect, Vec<Form>>) {
    let mut sections = table.split("\n== ");
    let (mut setting, mut random) = (Setting::default(), Rng::with_seed(2));
    for declaration in sections.next().unwrap().replace("\n    ", " ").replace("\n}", " }").lines()
    {
        match declaration.split_once("//=") {
            Some((text, note)) => {
                setting.resources.push(resource(text.trim(), note.trim(), &mut random));
            }
            None => setting.declarations += &format!("{declaration}\n"),
        }
    }
    let mut dealt = BTreeMap::<_, Vec<_>>::new();
    for section in sections {
        let mut lines = section.lines().filter(|line| !line.is_empty() && !line.starts_with("//"));
        let dialects = lines.next().unwrap().split(' ').map(Dialect::named).cycle();
        for (dialect, text) in dialects.zip(lines.flat_map(expand)) {
            dealt.entry(dialect).or_default().push(form(&text));
        }
    }
    (setting, dealt)
}

fn expand(line: &str) -> Vec<String> {
    let sizes = [("#", 1), ("$C", 2), ("$R", 2), ("$K", 2)];
    if let Some((before, words, after)) = line.splitn(3, '`').collect_tuple() {
        words.split(' ').flat_map(|word| expand(&format!("{before}{word}{after}"))).collect()
    } else if let Some((mark, least)) = sizes.into_iter().find(|(mark, _)| line.contains(mark)) {
        (least..=4).flat_map(|size| expand(&line.replace(mark, &size.to_string()))).collect()
    } else {
        let respell =
            |line: String, family| line.replace(&format!("{family}1"), &type_name(family, 1));
        vec![["ivec", "uvec", "bvec", "vec"].into_iter().fold(line.into(), respell)]
    }
}

fn form(text: &str) -> Form {
    let (statements, expression) = text.split_at(text.rfind([';', '}']).map_or(0, |end| end + 1));
    let code = format!("{statements} show({});", expression.trim());
    Form { name: format!("`{text}`"), declarations: String::new(), code }
}

fn resource(declaration: &str, note: &str, random: &mut Rng) -> Resource {
    let (start, declarator) = declaration.trim_end_matches(';').rsplit_once(' ').unwrap();
    let (name, length) = declarator.split_once('[').unwrap_or((declarator, ""));
    let words: Vec<_> =
        start.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
    let after = |word| words[words.iter().position(|&it| it == word).unwrap() + 1];
    let binding = || after("binding").parse().unwrap();
    let ty = words[words.len() - 1];
    let input = if start.ends_with('}') {
        let is_uniform = words.contains(&"uniform");
        let block = |size| Block { is_uniform, binding: binding(), bytes: noise(size, random) };
        (note != "shared").then(|| Input::Block(note.parse().map(block).unwrap()))
    } else if ty.contains("image") {
        Some(Input::Texture(Texture::image(ty, after("layout"), binding(), random)))
    } else {
        let keys = ["filter", "wrap", "compare"].into_iter().zip(note.split_whitespace());
        let sampler: Vec<_> = keys.map(|(key, word)| (key.into(), word.into())).collect();
        let mut texture = || Texture::sampled(ty, sampler.clone(), random);
        Some(match length.trim_end_matches(']').parse() {
            Ok(length) => Input::Textures(std::iter::repeat_with(texture).take(length).collect()),
            Err(_) => Input::Texture(texture()),
        })
    };
    Resource { name: name.into(), declaration: declaration.into(), input }
}

/// Words that do for any type: as floats they are modest, and as booleans some are false.
fn noise(bytes: usize, random: &mut Rng) -> Vec<u8> {
    let word = |_| if random.u8(..4) == 0 { 0.0 } else { f32::from(random.i16(..)) / 8192.0 };
    (0..bytes / 4).map(word).flat_map(f32::to_le_bytes).collect()
}
