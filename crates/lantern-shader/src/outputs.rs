//! A launch's outputs: their names, and their values from an adapter or in a file.

use std::ops::Range;

use lantern_core::Size;
use lantern_gpu::Outputs;
use lantern_image::Texels;
use lantern_interp::{Layout, Numbers, Output, Target};
use lantern_report::Grid;
use lantern_sampling::{Format, Kind};

use crate::harness::calls;
use crate::reflect::Port;
use crate::shape::Shape;
use crate::view::View;
use crate::{Array, File, Launch, npy, raw};

impl Launch {
    /// What cases and messages call an output.
    pub fn output_name(&self, output: &Output) -> String {
        match output.target {
            Target::Color(_) if self.setup.interface.only_covers => "drawn".into(),
            Target::Color(0) => "color".into(),
            Target::Color(location) => format!("color{location}"),
            Target::Depth => "depth".into(),
            Target::Result => "result".into(),
            Target::Variable(_) => self.port_of(output).map_or("", Port::whole_name).into(),
        }
    }

    /// Those of all that it writes, with the members of the blocks that have none.
    pub fn output_names(&self) -> Vec<String> {
        let few = self.values(&lantern_interp::Options { every: u32::MAX, ..Default::default() });
        let views = few.iter().flat_map(|it| View::all(self, it));
        views
            .flat_map(|it| {
                [it.name.clone()].into_iter().chain(
                    it.block().into_iter().flat_map(Shape::members).map(|it| it.name.clone()),
                )
            })
            .collect()
    }

    /// The buffer or the storage texture that an output is.
    pub(crate) fn port_of(&self, output: &Output) -> Option<&Port> {
        let Target::Variable(global) = output.target else { return None };
        self.setup.interface.ports.iter().find(|port| port.global() == Some(global))
    }

    /// How the source names one value of an output, such as `particles[3].position.x`.
    pub(crate) fn value_name(&self, output: &Output, index: usize) -> String {
        let name =
            self.port_of(output).map_or_else(|| self.output_name(output), |port| port.name.clone());
        format!("{name}{}", output.path(index)).trim_start_matches('.').into()
    }

    /// The bytes in which a host has an output's values.
    pub(crate) fn raw_bytes(&self, output: &Output, values: &Numbers) -> Vec<u8> {
        raw_bytes(self.port_of(output).and_then(Port::shape), output, values)
    }

    /// An adapter's values for one of the CPU's outputs, if it returned them.
    pub fn decode(&self, output: &Output, returned: &Outputs) -> Option<Numbers> {
        let values = self.decode_drawn(output, returned)?;
        let (Target::Color(_) | Target::Depth, Some(format)) = (output.target, output.format)
        else {
            return Some(values);
        };
        let [drawn, kept] =
            [self.drawn_size(), self.size()].map(|[width, _]| width as usize * format.channels());
        if self.drawn_size() == self.size() {
            return Some(values);
        }
        let rows = (0..values.len() / drawn).take(self.size()[1] as usize);
        Some(rows.flat_map(|row| values.part(row * drawn..row * drawn + kept)).collect())
    }

    /// The same with all the pixels that were drawn, which may be a window or fill up the last quads.
    pub(crate) fn decode_drawn(&self, output: &Output, returned: &Outputs) -> Option<Numbers> {
        let bytes = match output.target {
            Target::Color(location) => returned.targets.get(location as usize)?,
            Target::Depth => returned.depth.as_ref()?,
            Target::Variable(global) => returned.written.get(&self.slot(global))?,
            Target::Result => {
                let buffer = calls::buffer(&self.code.module, calls::RESULTS)?;
                let words = returned.written.get(&self.slot(buffer))?.as_chunks().0;
                let typed = output.layout.types().into_iter().zip(words);
                return Some(
                    typed.map(|(ty, word)| ty.number(u32::from_le_bytes(*word))).collect(),
                );
            }
        };
        Some(output.decode(bytes))
    }

    /// A `.npy` file of an output's values. Its axes are those of the arrays and vectors, and a
    /// struct's scalars make one more. Scalars of mixed types are written as `float64`.
    pub fn to_npy(&self, output: &Output, values: &Numbers) -> Vec<u8> {
        npy::write(&axes(&output.layout), output.layout.only_type(), values.iter())
    }
}

impl View<'_> {
    /// The values that `file` has for this output, or why it does not fit.
    pub(crate) fn values_in(&self, file: &File) -> Result<Vec<f64>, String> {
        self.values_as(self.launch.port_of(self.output).and_then(Port::shape), file)
    }

    /// The same for one member of a block, or for the whole if none is named, and where they belong.
    pub(crate) fn member_in(
        &self,
        name: &str,
        file: &File,
    ) -> Result<(Range<usize>, Vec<f64>), String> {
        let members = self.block().map_or(&[][..], Shape::members);
        let (Some(at), Layout::Struct(parts)) =
            (members.iter().position(|it| it.name == name), &self.output.layout)
        else {
            return Ok((0..self.output.values.len(), self.values_in(file)?));
        };
        let range = self.locate(name)?;
        let (layout, values) =
            (parts[at].layout.clone(), self.output.values.part(range.clone()).collect());
        let output = Output { layout, values, computed: None, ..*self.output };
        let member = View { name: name.into(), output: &output, launch: self.launch };
        Ok((range, member.values_as(Some(&members[at].shape), file)?))
    }

    /// `shape` is that of a buffer.
    fn values_as(&self, shape: Option<&Shape>, file: &File) -> Result<Vec<f64>, String> {
        let (Self { name, output, .. }, wanted) = (self, self.output.values.len());
        let values = match (file, self.texels().zip(output.format)) {
            (File::Image(image), Some((Grid { width, height, .. }, format))) => {
                if image.size != Size::new(width, height) {
                    return Err(format!("it is {}, and `{name}` is {width}×{height}", image.size));
                }
                texels(image, format)
            }
            (File::Image(_), None) => return Err(format!("`{name}` is not a picture")),
            (File::Array(Array { dimensions, values, .. }), Some(_)) => {
                // A picture's axes may be joined, but not mixed.
                let ends = |axes: &[usize]| -> Vec<usize> {
                    (1..=axes.len()).map(|count| axes[..count].iter().product()).collect()
                };
                let own = axes(&output.layout);
                if !ends(dimensions).iter().all(|end| *end == 1 || ends(&own).contains(end)) {
                    return Err(format!(
                        "its shape is {dimensions:?}, and that of `{name}` {own:?}"
                    ));
                }
                values.clone()
            }
            (File::Array(array), None) => array.scalars_of(&output.layout)?,
            (File::Raw(bytes), _) => {
                // The last element's padding may be there or not.
                const MOST_PADDING: usize = 16;
                let least = raw_bytes(shape, output, &output.values).len();
                if !(least..=least.next_multiple_of(MOST_PADDING)).contains(&bytes.len()) {
                    return Err(format!("it has {} bytes, and `{name}` has {least}", bytes.len()));
                }
                match shape {
                    Some(shape) => raw::decode(&shape.stored, &bytes[..least]),
                    None => output.decode(&bytes[..least]).to_vec(),
                }
            }
        };
        match values.len() == wanted {
            true => Ok(values),
            false => Err(format!(
                "it has {} values, and `{name}` has {wanted}, in the shape {:?}",
                values.len(),
                axes(&output.layout)
            )),
        }
    }
}

fn raw_bytes(shape: Option<&Shape>, output: &Output, values: &Numbers) -> Vec<u8> {
    match shape {
        Some(shape) => {
            raw::encode(&shape.stored, shape.length_for(values.len()).unwrap_or(0), values.iter())
        }
        None => output.encode(values),
    }
}

fn axes(layout: &Layout) -> Vec<usize> {
    match layout {
        Layout::Scalar(_) => Vec::new(),
        Layout::Array { element, length, .. } => [vec![*length], axes(element)].concat(),
        Layout::Struct(members) if members.len() == 1 => axes(&members[0].layout),
        Layout::Vector(..) | Layout::Struct(_) => vec![layout.count()],
    }
}

/// A picture's samples are the codes of an sRGB format, and the bytes of an integer one.
fn texels(image: &Texels, format: Format) -> Vec<f64> {
    let value = |texel: &[f32; 4]| {
        let bytes = texel.map(|sample| (sample * 255.0).round() as u8);
        match format.kind() {
            Kind::Float if format.is_srgb() => Format::Rgba8UnormSrgb.decode(&bytes),
            Kind::Float => texel.map(f64::from),
            Kind::Uint | Kind::Sint => bytes.map(f64::from),
        }
    };
    image.values.iter().flat_map(|texel| value(texel).into_iter().take(format.channels())).collect()
}
