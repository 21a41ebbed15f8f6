//! Work that needs an adapter. A [`Device`] does it in this process. The `lantern` command sends
//! the same requests to one in another, so that it outlives a driver that crashes or hangs.

use std::path::PathBuf;

use lantern_core::Pixel;
use lantern_drivers::Adapter;
use lantern_gpu::Device;
use lantern_report::{CaseResult, Docket};
use lantern_shader::Launcher;
use lantern_verdict::Cause;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};

use crate::case::Reading;
use crate::kind::SceneKind;
use crate::{CaseFile, Error, Settings};

/// Whatever has an adapter's device. It runs a shader's jobs, and does the whole of a scene's work.
pub trait Runner: Launcher {
    /// The adapter.
    fn adapter(&self) -> &Adapter;

    /// Does one piece of work, and gives its answer.
    fn perform(&mut self, errand: Errand) -> Result<Value, Error>;
}

/// One piece of work on one scene.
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
    Judge { result: Box<CaseResult>, out: Option<PathBuf> },
    /// The case's warnings.
    Draw { out: PathBuf },
    /// The explanation.
    Explain { x: u32, y: u32 },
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

impl Runner for Device {
    fn adapter(&self) -> &Adapter {
        Device::adapter(self)
    }

    fn perform(&mut self, Errand { file, settings, task }: Errand) -> Result<Value, Error> {
        let scene = SceneKind(Reading::new(&file, &settings));
        // A driver that has failed is replaced, so that is no answer.
        let answer = match task {
            Task::Judge { result, out } => {
                match scene.judge_on(self, Docket::new(*result, out.as_deref()))? {
                    CaseResult { cause: Some(Cause::CouldNotRun), message, .. } => {
                        return Err(Error::could_not_run(message.unwrap_or_default()));
                    }
                    result => to_value(result),
                }
            }
            Task::Draw { out } => to_value(scene.render_on(Some(self), &out)?),
            Task::Explain { x, y } => to_value(scene.explain_on(Some(self), Pixel { x, y })?),
        };
        answer.map_err(Error::could_not_run)
    }
}
