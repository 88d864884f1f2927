use std::sync::{Arc, Mutex, MutexGuard};

use statusfx_benches::Simulation;
use statusfx_benches::timers::Durations;

/// Durations that systems share. It is no resource, since one type cannot serve two versions of Bevy.
#[derive(Clone, Default)]
pub struct SharedDurations(Arc<Mutex<Durations>>);

impl SharedDurations {
    pub fn lock(&self) -> MutexGuard<'_, Durations> {
        self.0.lock().unwrap()
    }

    /// A simulation whose frame is `update`, and whose systems draw from this.
    pub fn into_simulation(self, update: impl FnMut()) -> impl Simulation {
        AppSimulation(update, self)
    }
}

struct AppSimulation<F>(F, SharedDurations);

impl<F: FnMut()> Simulation for AppSimulation<F> {
    fn run_iteration(&mut self) {
        self.0();
    }

    fn observe(&self) -> Vec<f64> {
        self.1.lock().observe()
    }
}
