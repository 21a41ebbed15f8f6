//! Telling how far the work on a case has come.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A step of the work on one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Progress {
    /// What is being done.
    pub doing: String,
    /// Whether a driver is doing it, and so may never finish.
    pub in_adapter: bool,
    /// How much of the case is done, from 0 to 1.
    pub share: f32,
}

/// Hears of the steps that are done on the CPU, from any thread. By default nobody does.
#[derive(Clone, Default)]
pub struct Observer(Option<Arc<Observe>>);

type Observe = dyn Fn(&Progress) + Send + Sync;

impl Observer {
    /// Calls `observe` before each step, and now and then during a long one.
    pub fn new(observe: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(observe)))
    }

    /// Passes on a step that is done elsewhere.
    pub fn tell(&self, progress: &Progress) {
        if let Some(observe) = &self.0 {
            observe(progress);
        }
    }

    /// Tells of a step on the CPU.
    pub fn announce(&self, doing: &str, share: f32) {
        self.tell(&Progress { doing: doing.to_owned(), in_adapter: false, share });
    }
}
