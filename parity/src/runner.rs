//! Work that needs an adapter. A [`Station`] does it in this process. The `lantern` command sends
//! the same requests to one in another, so that it outlives a driver that crashes or hangs.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use lantern_core::Pixel;
use lantern_drivers::Adapter;
use lantern_gpu::{Device, Outputs};
use lantern_image::sha256_hex;
use lantern_report::{CaseResult, Docket};
use lantern_shader::{Launch, Launcher};
use lantern_source::Shader;
use lantern_verdict::{Cause, Halt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};

use crate::case::Reading;
use crate::kind::SceneKind;
use crate::{CaseFile, Error, Settings};

/// Whatever has an adapter's device.
pub trait Runner {
    /// The adapter.
    fn adapter(&self) -> &Adapter;

    /// Does one piece of work, and gives its answer.
    fn perform(&mut self, errand: Errand) -> Result<Value, Error>;
}

/// One piece of work on one case.
#[derive(Serialize, Deserialize)]
pub struct Errand {
    file: CaseFile,
    settings: Settings,
    task: Task,
}

/// Each variant says what it is answered with.
#[derive(Serialize, Deserialize)]
pub(crate) enum Task {
    /// `result`, filled in.
    JudgeScene { result: Box<CaseResult>, out: Option<PathBuf> },
    /// The case's warnings.
    DrawScene { out: PathBuf },
    /// The explanation.
    ExplainScene { x: u32, y: u32 },
    /// The size, if the adapter has subgroups.
    SubgroupSize,
    /// What the shader or its mutant wrote, or why the adapter refuses it.
    Launch { order: Order, mutant: Option<usize> },
}

impl dyn Runner + '_ {
    pub(crate) fn ask<T: DeserializeOwned>(
        &mut self,
        reading: &Reading,
        task: Task,
    ) -> Result<T, Error> {
        let (file, settings) = (reading.file.clone(), reading.settings.clone());
        serde_json::from_value(self.perform(Errand { file, settings, task })?)
            .map_err(Error::could_not_run)
    }
}

/// One reading of a shader. A module cannot be sent to another process, so a station reads the
/// case again, once for all the runs of an order.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Order {
    number: u64,
    source_sha256: String,
}

impl Order {
    pub(crate) fn new(shader: &Shader) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        let source: String = shader.files().iter().map(|file| file.text()).collect();
        Self {
            number: NEXT.fetch_add(1, Ordering::Relaxed),
            source_sha256: sha256_hex(source.as_bytes()),
        }
    }

    pub(crate) fn client<'a>(
        &'a self,
        reading: &'a Reading,
        runner: &'a mut dyn Runner,
    ) -> impl Launcher + 'a {
        Client { order: self, reading, runner }
    }
}

struct Client<'a> {
    order: &'a Order,
    reading: &'a Reading<'a>,
    runner: &'a mut dyn Runner,
}

impl Launcher for Client<'_> {
    fn id(&self) -> &str {
        &self.runner.adapter().id
    }

    fn subgroup_size(&mut self) -> Result<Option<u32>, Error> {
        self.runner.ask(self.reading, Task::SubgroupSize)
    }

    fn launch(&mut self, _: &Launch, mutant: Option<usize>) -> Result<Outputs, Halt> {
        let task = Task::Launch { order: self.order.clone(), mutant };
        self.runner.ask::<Result<_, _>>(self.reading, task)?
    }
}

/// A device in this process.
pub struct Station {
    device: Device,
    /// The last shader that was read.
    read: Option<(Order, Launch)>,
}

impl From<Device> for Station {
    fn from(device: Device) -> Self {
        Self { device, read: None }
    }
}

impl Station {
    fn launch(
        &mut self,
        reading: &Reading,
        order: Order,
        mutant: Option<usize>,
    ) -> Result<Outputs, Halt> {
        let launch = match self.read.take().filter(|(known, _)| *known == order) {
            Some((_, launch)) => launch,
            None => {
                let case = reading.shader()?.case;
                if Order::new(&case.shader).source_sha256 != order.source_sha256 {
                    return Err(Error::bad_input(
                        "the shader's source changed while it was being judged",
                    )
                    .into());
                }
                case.launch
                    .with_subgroup_size(case.launch.subgroup_size_on(Some(&mut self.device))?)
            }
        };
        self.device.launch(&self.read.insert((order, launch)).1, mutant)
    }
}

impl Runner for Station {
    fn adapter(&self) -> &Adapter {
        self.device.adapter()
    }

    fn perform(&mut self, Errand { file, settings, task }: Errand) -> Result<Value, Error> {
        let (scene, device) = (SceneKind(Reading::new(&file, &settings)), &mut self.device);
        // A driver that has failed is replaced, so that is no answer.
        let answer = match task {
            Task::JudgeScene { result, out } => {
                match scene.judge_on(device, Docket::new(*result, out.as_deref()))? {
                    CaseResult { cause: Some(Cause::CouldNotRun), message, .. } => {
                        return Err(Error::could_not_run(message.unwrap_or_default()));
                    }
                    result => to_value(result),
                }
            }
            Task::DrawScene { out } => to_value(scene.render_on(Some(device), &out)?),
            Task::ExplainScene { x, y } => {
                to_value(scene.explain_on(Some(device), Pixel { x, y })?)
            }
            Task::SubgroupSize => to_value(device.subgroup_size()?),
            Task::Launch { order, mutant } => match self.launch(&scene.0, order, mutant) {
                Err(Halt::Failed(error)) => return Err(error),
                answer => to_value(answer),
            },
        };
        answer.map_err(Error::could_not_run)
    }
}
