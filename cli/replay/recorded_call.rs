//! A recorded call's arguments, joined to its result.

use xpuprof_api::plan::{ROLES, Roles};
use xpuprof_replay_wire::entry::{Enter, Leave};

use crate::backends::success_name;
use crate::call::{self, CapturedCall, HandleNames};

#[derive(Clone)]
pub struct RecordedCall {
    pub enter: Enter,
    /// `None` if it never returned, or that has not been read yet.
    pub leave: Option<Leave>,
}

impl RecordedCall {
    pub fn function(&self) -> u16 {
        self.enter.invocation.function
    }

    pub fn roles(&self) -> &'static Roles {
        &ROLES[usize::from(self.function())]
    }

    /// Its error code.
    pub fn code(&self) -> Option<i32> {
        let leave = self.leave.as_ref()?;
        Some(if self.roles().returns_code { leave.output as i32 } else { leave.status.unwrap_or(0) })
    }

    /// With all that the driver wrote, even if the call failed.
    pub fn captured(&self) -> CapturedCall<'_> {
        let after = self.leave.as_ref().map(|leave| &leave.memory[..]);
        CapturedCall::new(self.function(), &self.enter.invocation.memory, after)
            .expect("the reader has checked the row")
    }

    fn shown(&self) -> CapturedCall<'_> {
        let captured = self.captured();
        CapturedCall { after: captured.after.filter(|_| self.code() == Some(0)), ..captured }
    }

    pub fn name_handles(&self, handles: &mut HandleNames) {
        self.shown().name_handles(self.leave.as_ref().map_or(0, |leave| leave.output), handles);
    }

    /// As the call log has it, but for the duration.
    pub fn write(&self, line: &mut String, handles: &HandleNames) {
        call::write_call(line, self.shown(), handles);
        match self.leave.as_ref().zip(self.code()) {
            Some((leave, code)) => call::write_result(
                line,
                self.shown(),
                code,
                leave.output,
                success_name(self.function()),
                handles,
            ),
            None => line.push_str(" ... never returned"),
        }
    }
}
