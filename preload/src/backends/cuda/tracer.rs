//! What the back end keeps for a process in which CUDA has started.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

use xpuprof_wire::late::Late;
use xpuprof_wire::record::Record;

use super::devices::Devices;
use super::functions::{Cupti, Driver};
use super::ledger::Ledger;
use super::names::{Known, Launched};
use super::recording::Recording;
use super::windows::Windows;
use crate::features::sampling::mix;
use crate::intercept::driver::DRIVERS;
use crate::intercept::scope::CallScope;
use crate::transport::state::ProcessState;
use crate::transport::writer::ThreadWriter;

pub struct Tracer {
    pub cupti: &'static Cupti,
    pub driver: Driver,
    pub devices: Devices,
    pub known: Known,
    pub launched: Launched,
    pub windows: Windows,
    pub recording: Recording,
    pub ledger: Mutex<Ledger>,
    /// How many streams are being captured into graphs. Relaxed: the program orders a capture's calls after its start.
    pub captures: AtomicU32,
    /// How often the graphs have changed whose handles hash to each place. Relaxed, as above.
    graph_editions: [AtomicU32; 256],
}

/// It is empty in a process that does not use CUDA, and in the forked child of one that does, which cannot.
#[derive(Default)]
pub struct State(OnceLock<Tracer>);

// SAFETY: the back end adds it to every process.
unsafe impl ProcessState for State {
    const INDEX: usize = 1 + xpuprof_api::cuda::NUMBER;
}

/// The scope of a callback about a call, unless the call is one of our own. No wrapper is involved, so any driver slot
/// will do.
#[inline(always)]
pub fn call_scope() -> Option<CallScope> {
    CallScope::enter(&DRIVERS[0])
}

/// The scope of work that belongs to no call.
pub fn own_scope() -> Option<CallScope> {
    CallScope::internal(&DRIVERS[0])
}

#[inline(always)]
pub fn publish(writer: &ThreadWriter, late: Late) {
    writer.publish(writer.clock.now_ordered(), Record::Late { late });
}

impl Tracer {
    #[inline(always)]
    pub fn of(scope: &CallScope) -> Option<&'static Self> {
        scope.process().states.get::<State>().0.get()
    }

    pub fn install(scope: &CallScope, cupti: &'static Cupti, driver: Driver) -> &'static Self {
        scope.process().states.get::<State>().0.get_or_init(|| Self {
            cupti,
            driver,
            devices: Devices::default(),
            known: Known::new(),
            launched: Launched::new(),
            windows: Windows::default(),
            recording: Recording::default(),
            ledger: Mutex::default(),
            captures: AtomicU32::new(0),
            graph_editions: [const { AtomicU32::new(0) }; 256],
        })
    }

    /// A number that changes whenever the graph does, and now and then when another does.
    pub fn graph_edition(&self, graph: u64) -> u64 {
        self.graph_editions[usize::from(mix(0, graph) as u8)].load(Relaxed).into()
    }

    pub fn change_graph(&self, graph: u64) {
        self.graph_editions[usize::from(mix(0, graph) as u8)].fetch_add(1, Relaxed);
    }
}
