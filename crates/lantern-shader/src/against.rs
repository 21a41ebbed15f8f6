//! A second shader on the inputs of the first, so that the two can be compared.

use std::sync::Arc;

use lantern_interp::{Resource, Scalar};
use lantern_source::Shader;

use crate::recipe::Pairing;
use crate::reflect::{Interface, Port, reflect};
use crate::shape::Shape;
use crate::{Description, Draw, Error, Launch, Open, Settled, Stage};

impl Launch {
    /// The entry of another shader, on this one's inputs. What only the other has is made up, and
    /// its warnings name each input that has no partner. A draw's reference has this one's vertex shader,
    /// unless `vertex` names another.
    ///
    /// # Errors
    ///
    /// As [`Self::new`], and if the two are not of one kind or their parameters differ.
    pub fn against(
        &self,
        shader: &Shader,
        entry: Option<&str>,
        vertex: Option<Draw>,
        open: Open,
    ) -> Result<Self, Error> {
        let (recipe, entry) = (self.recipe(), entry.map(Into::into));
        let mut description =
            Description { entry, dispatch: None, draw: None, ..self.description().clone() };
        let (code, interface) = reflect(shader, &description)?;
        self.check_alike(&interface).map_err(|cause| Error::new(cause).at_key(&["against"]))?;
        // What the case gives to our own inputs reaches the other only by way of a partner.
        description.inputs.retain(|name, _| recipe.inputs.iter().all(|it| it.slot.key[0] != *name));
        let pairing = recipe.pair(&code, &interface);
        let description = recipe.complete(description, &code, &pairing);
        if self.vertex.is_some() {
            return self.drawn_like((shader, description), vertex, open);
        }
        // An override may have got its value only now.
        let reflected = if interface.overrides.is_empty() {
            (code, interface)
        } else {
            reflect(shader, &description)?
        };
        let mut other = Self::assemble(shader, reflected, description, open)?;
        self.share_rounding(&mut other, &pairing);
        let warnings = self.unpartnered(&other, &pairing);
        Ok(other.at_usual_subgroup_size().with_warnings(warnings).with_calls_of(self))
    }

    /// The same for a draw, with the reference's own `vertex` shader if it has one.
    fn drawn_like(
        &self,
        (shader, mut description): (&Shader, Description),
        vertex: Option<Draw>,
        open: Open,
    ) -> Result<Self, Error> {
        let own = self.vertex.as_ref().map(|it| Draw::clone(&it.draw)).expect("it is a draw");
        let (vertex, entry) =
            vertex.map_or((own.vertex.clone(), own.entry.clone()), |it| (it.vertex, it.entry));
        description.draw = Some(Arc::new(Draw { vertex, entry, made_up: None, ..own }));
        (description.shared, description.settled) =
            (description.inputs.keys().cloned().collect(), self.all_settled());
        let other = Self::new(shader, &description, open)?;
        if other.setup.interface.only_covers && !self.setup.interface.only_covers {
            let cause = "the reference has no fragment shader that gives a colour. To compare two vertex shaders, name the other as `vertex` under [against]";
            return Err(Error::new(cause).at_key(&["against"]));
        }
        match other.vertex.iter().flat_map(|it| &it.link.hazards).find(|it| !it.advisory) {
            Some(broken) => {
                Err(Error::new(format!("the reference does not link: {}", broken.message))
                    .at_span(broken.span))
            }
            None => Ok(other.with_strangers_named(&description.settled)),
        }
    }

    /// With a warning for each input of a reference that is not among the `known`.
    pub(crate) fn with_strangers_named(self, known: &[Settled]) -> Self {
        let strangers =
            self.settled().into_iter().filter(|own| known.iter().all(|it| it.key != own.key));
        let warnings = strangers.map(|it| unpartnered(&it.key.join("."))).collect();
        self.with_warnings(warnings)
    }

    fn unpartnered(&self, other: &Self, pairing: &Pairing) -> Vec<String> {
        let is_alone = |key: &[String]| {
            let mut parts =
                pairing.iter().filter(|(ours, _)| ours.slot.key.starts_with(key)).peekable();
            parts.peek().is_some() && parts.all(|(_, partner)| partner.is_none())
        };
        let ours = self.inputs().iter().filter(|it| it.is_read && is_alone(&it.key));
        let ours = ours
            .map(|it| format!("the input `{}` has no partner in the reference", it.key.join(".")));
        let theirs = other.made_up().into_iter();
        ours.chain(theirs.map(|name| unpartnered(&name))).collect()
    }

    fn check_alike(&self, other: &Interface) -> Result<(), String> {
        let own = &self.setup.interface;
        let scalars =
            |it: &Interface| it.parameters().map(|(_, shape)| shape.scalars()).sum::<usize>();
        let (name, other_name) = (&own.name, &other.name);
        if own.stage != other.stage {
            let (stage, other_stage) = (own.stage.words(), other.stage.words());
            Err(format!("`{name}` is {stage}, but the reference `{other_name}` is {other_stage}"))
        } else if own.stage == Stage::Function && scalars(own) != scalars(other) {
            let (ours, theirs) = (scalars(own), scalars(other));
            Err(format!(
                "`{name}` takes {ours} numbers, but the reference `{other_name}` takes {theirs}"
            ))
        } else {
            Ok(())
        }
    }

    /// Where a buffer of ours holds f16, the other's gets the same rounded numbers.
    fn share_rounding(&self, other: &mut Self, pairing: &Pairing) {
        let setup = other.setup.clone();
        for theirs in &setup.interface.ports {
            let pair = pairing
                .iter()
                .find(|(_, slot)| slot.as_ref().is_some_and(|it| it.key[0] == theirs.whole_name()));
            let name = pair.map_or(theirs.whole_name(), |(ours, _)| &ours.slot.key[0]);
            let ours = self.setup.interface.ports.iter().find(|ours| ours.whole_name() == name);
            if let Some((our_shape, our_bytes)) = ours.and_then(|ours| self.buffer(ours))
                && our_shape
                    .layout_for(our_shape.unpack(our_bytes).len())
                    .types()
                    .contains(&Scalar::F16)
                && let Some((shape, bytes)) = other.buffer(theirs)
                && let values = our_shape.unpack(our_bytes)
                && values.len() == shape.unpack(bytes).len()
                && let Some(global) = theirs.global()
            {
                let buffer = Resource::Buffer(shape.pack(&values).into());
                Arc::make_mut(&mut other.inputs).resources.insert(global, buffer);
            }
        }
    }

    fn buffer<'a>(&'a self, port: &'a Port) -> Option<(&'a Shape, &'a [u8])> {
        match self.inputs.resources.get(&port.global()?)? {
            Resource::Buffer(bytes) => Some((port.shape()?, bytes)),
            _ => None,
        }
    }
}

fn unpartnered(name: &str) -> String {
    format!("the reference's input `{name}` has no partner, and is made up")
}
