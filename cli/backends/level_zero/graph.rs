//! A graph, by the core extension or by Intel's earlier one, whose calls take their parameters in another order.

use std::ptr::{null, null_mut};

use anyhow::Result;

use super::abi::*;
use super::bench::{Bench, counted};
use crate::device::Handle;

/// Both handles come from calls that succeeded.
#[derive(Clone, Copy)]
pub struct Graph {
    is_core: bool,
    captured: Handle,
    executable: Handle,
}

impl Graph {
    /// Captures what `append` puts on the immediate list.
    pub fn capture(
        bench: &Bench,
        is_core: bool,
        list: Handle,
        append: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let (newer, mut captured, mut executable) = (&bench.newer, null_mut(), null_mut());
        // SAFETY: the handles are live.
        unsafe {
            if is_core {
                attempt!(newer, zeGraphCreateExt(bench.context, null(), &mut captured))?;
                attempt!(newer, zeCommandListBeginCaptureIntoGraphExt(list, captured, null()))?;
                append()?;
                attempt!(newer, zeCommandListEndGraphCaptureExt(list, null(), &mut captured))?;
                attempt!(newer, zeGraphInstantiateExt(captured, null(), &mut executable))?;
            } else {
                attempt!(newer, zeGraphCreateExp(bench.context, &mut captured, null()))?;
                attempt!(newer, zeCommandListBeginCaptureIntoGraphExp(list, captured, null()))?;
                append()?;
                attempt!(newer, zeCommandListEndGraphCaptureExp(list, &mut captured, null()))?;
                attempt!(newer, zeCommandListInstantiateGraphExp(captured, &mut executable, null()))?;
            }
        }
        Ok(Self { is_core, captured, executable })
    }

    pub fn replay(self, bench: &Bench, list: Handle, signal: Handle, waits: &[Handle]) -> Result<()> {
        let (newer, graph, (count, waits)) = (&bench.newer, self.executable, counted(waits));
        // SAFETY: the handles are live.
        unsafe {
            match self.is_core {
                true => {
                    attempt!(newer, zeCommandListAppendGraphExt(list, graph, null(), signal, count, waits))
                }
                false => {
                    attempt!(newer, zeCommandListAppendGraphExp(list, graph, null(), signal, count, waits))
                }
            }
        }
    }

    pub fn destroy(self, bench: &Bench) -> Result<()> {
        let newer = &bench.newer;
        // SAFETY: the handles are live, and no replay is in flight.
        unsafe {
            if self.is_core {
                attempt!(newer, zeExecutableGraphDestroyExt(self.executable))?;
                attempt!(newer, zeGraphDestroyExt(self.captured))
            } else {
                attempt!(newer, zeExecutableGraphDestroyExp(self.executable))?;
                attempt!(newer, zeGraphDestroyExp(self.captured))
            }
        }
    }
}
