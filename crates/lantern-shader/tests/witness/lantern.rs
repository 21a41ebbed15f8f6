//! Gives an experiment to Lantern, as a case and its files would.

use lantern_interp::{Bounds, Options, Output, Profile, Scalar};
use lantern_sampling::Format;
use lantern_shader::{Description, File, Input as Spelled, Launch, Table};
use lantern_source::{Request, Shader};

use crate::experiment::{Experiment, Input, Work};
use crate::judge::Heard;
use crate::textures::{Access, Texture};

/// What Lantern makes of an experiment.
pub(crate) struct Prediction {
    pub(crate) shader: Shader,
    pub(crate) launch: Launch,
    pub(crate) bounds: Bounds,
}

impl Prediction {
    /// An output's values in the bytes that OpenGL holds. If Lantern has a buffer's layout wrong,
    /// these are not the bytes that the shader wrote there, and they leave their ranges.
    pub(crate) fn decode(&self, output: &Output, bytes: &[u8]) -> Vec<f64> {
        let name = Some(self.launch.output_name(output));
        let global = self.shader.module.global_variables.iter().find(|(_, it)| it.name == name);
        let Some(stored) = global.and_then(|(_, it)| self.shader.stored(it.binding?)) else {
            return output.decode(bytes).to_vec();
        };
        let tail = stored.tail().map_or(0, |(start, stride)| (bytes.len() - start) / stride);
        let (words, mut values) = (bytes.as_chunks().0, Vec::new());
        stored.scalars(tail, &mut |scalar, offset| {
            values.push(Scalar::of(scalar).unwrap().number(u32::from_le_bytes(words[offset / 4])));
        });
        values
    }
}

pub(crate) fn predict(
    experiment: &Experiment,
    heard: Heard,
) -> Result<Prediction, lantern_verdict::Error> {
    lantern_source::fetch_glslang(|line| eprintln!("{line}")).unwrap();
    let file = lantern_source::File::new(experiment.dialect.file_name(), &experiment.source);
    let shader = lantern_source::load(&Request { files: vec![file], ..Request::default() })?;
    let mut description = match experiment.work {
        Work::Draw { size } => Description {
            size: Some(size),
            format: Some(Format::Rgba32Float),
            ..Description::default()
        },
        Work::Dispatch { workgroups } => {
            Description { dispatch: Some([workgroups, 1, 1]), ..Description::default() }
        }
    };
    let mut files = Files::default();
    for (name, input) in &experiment.inputs {
        description.inputs.insert(name.clone(), files.spell(input));
        if let Input::Textures(all) = input {
            description.inputs.insert(format!("{name}_sampler"), Spelled::Table(sampler(&all[0])));
        }
    }
    let open = |name: &str| Ok(File::Raw(files.0[name.parse::<usize>().unwrap()].into()));
    let mut launch =
        Launch::new(&shader, &description, &open).map_err(|it| it.in_shader(&shader))?;
    if heard == Heard::WitnessAsPhone {
        launch = launch.at_lowest_precision(&shader, Profile::Typical)?.unwrap();
    }
    let bounds = launch.bounds(&Options::default()).map_err(|it| it.in_shader(&shader))?;
    Ok(Prediction { shader, launch, bounds })
}

fn list(numbers: &[impl Copy + Into<f64>]) -> Spelled {
    Spelled::List(numbers.iter().map(|&number| Spelled::Number(number.into())).collect())
}

/// Raw files, each of which is named by its index.
#[derive(Default)]
struct Files<'a>(Vec<&'a [u8]>);

impl<'a> Files<'a> {
    fn spell(&mut self, input: &'a Input) -> Spelled {
        match input {
            Input::Floats(values) => list(values),
            Input::Integers(values) => list(values),
            Input::Turns => 1.into(),
            Input::Block(block) => self.add(&block.bytes),
            Input::Texture(texture) => self.texture(texture, sampler(texture)),
            Input::Textures(all) => {
                Spelled::List(all.iter().map(|it| self.texture(it, Table::new())).collect())
            }
        }
    }

    fn add(&mut self, bytes: &'a [u8]) -> Spelled {
        self.0.push(bytes);
        Spelled::Text((self.0.len() - 1).to_string())
    }

    fn texture(&mut self, texture: &'a Texture, mut table: Table) -> Spelled {
        let [width, height, slices] = texture.levels[0].0;
        let is_cube =
            matches!(texture.target, glow::TEXTURE_CUBE_MAP | glow::TEXTURE_CUBE_MAP_ARRAY);
        let keys = [
            ("file", self.add(&texture.levels[0].1)),
            ("format", texture.format.name.into()),
            ("size", list(&[width, height, if is_cube { slices / 6 } else { slices }])),
            ("levels", (texture.levels.len() as u32).into()),
        ];
        table.extend(keys.map(|(key, value)| (key.to_owned(), value)));
        Spelled::Table(table)
    }
}

fn sampler(texture: &Texture) -> Table {
    let Access::Sampled(keys) = &texture.access else { return Table::new() };
    keys.iter().map(|(key, word)| (key.clone(), word.as_str().into())).collect()
}
