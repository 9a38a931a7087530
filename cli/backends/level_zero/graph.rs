//! A graph, by the core extension or by Intel's earlier one, whose calls take their parameters in another order.

use std::ptr::{null, null_mut};

use anyhow::Result;

use super::abi::*;
use super::test_context::{TestContext, counted};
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
        test_context: &TestContext,
        is_core: bool,
        list: Handle,
        append: impl FnOnce() -> Result<()>,
    ) -> Result<Self> {
        let (optional, mut captured, mut executable) = (&test_context.optional, null_mut(), null_mut());
        // SAFETY: the handles are live.
        unsafe {
            if is_core {
                call_optional!(optional, zeGraphCreateExt(test_context.context, null(), &mut captured))?;
                call_optional!(optional, zeCommandListBeginCaptureIntoGraphExt(list, captured, null()))?;
                append()?;
                call_optional!(optional, zeCommandListEndGraphCaptureExt(list, null(), &mut captured))?;
                call_optional!(optional, zeGraphInstantiateExt(captured, null(), &mut executable))?;
            } else {
                call_optional!(optional, zeGraphCreateExp(test_context.context, &mut captured, null()))?;
                call_optional!(optional, zeCommandListBeginCaptureIntoGraphExp(list, captured, null()))?;
                append()?;
                call_optional!(optional, zeCommandListEndGraphCaptureExp(list, &mut captured, null()))?;
                call_optional!(
                    optional,
                    zeCommandListInstantiateGraphExp(captured, &mut executable, null())
                )?;
            }
        }
        Ok(Self { is_core, captured, executable })
    }

    pub fn replay(
        self,
        test_context: &TestContext,
        list: Handle,
        signal: Handle,
        waits: &[Handle],
    ) -> Result<()> {
        let (optional, graph, (count, waits)) = (&test_context.optional, self.executable, counted(waits));
        // SAFETY: the handles are live.
        unsafe {
            match self.is_core {
                true => {
                    call_optional!(
                        optional,
                        zeCommandListAppendGraphExt(list, graph, null(), signal, count, waits)
                    )
                }
                false => {
                    call_optional!(
                        optional,
                        zeCommandListAppendGraphExp(list, graph, null(), signal, count, waits)
                    )
                }
            }
        }
    }

    pub fn destroy(self, test_context: &TestContext) -> Result<()> {
        let optional = &test_context.optional;
        // SAFETY: the handles are live, and no replay is in flight.
        unsafe {
            if self.is_core {
                call_optional!(optional, zeExecutableGraphDestroyExt(self.executable))?;
                call_optional!(optional, zeGraphDestroyExt(self.captured))
            } else {
                call_optional!(optional, zeExecutableGraphDestroyExp(self.executable))?;
                call_optional!(optional, zeGraphDestroyExp(self.captured))
            }
        }
    }
}
