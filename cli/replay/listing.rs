//! `xpuprof report --calls`: a recording's calls, as text.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::file::Reader;
use super::walk::{Found, walk};
use crate::call::{self, Handles};

/// Prints each of the program's calls as the call log would have.
pub fn list_calls(path: &Path) -> Result<()> {
    let mut reader = Reader::open(path)?;
    let (start_ns, mut handles, mut line) = (reader.head.monotonic_ns, Vec::new(), String::new());
    let mut out = BufWriter::new(io::stdout().lock());
    let listed = walk(&mut reader, |found| {
        match found {
            Found::Process(..) => handles.push(Handles::default()),
            Found::Call { process, pid, tid, step, is_cut } if !step.enter.invocation.aside => {
                step.name_handles(&mut handles[process]);
                line.clear();
                call::write_stamp(&mut line, step.enter.time_ns.saturating_sub(start_ns), pid, tid);
                if is_cut {
                    call::write_call(&mut line, step.copied(), &handles[process]);
                    line.push_str(" ... the file is cut off here");
                } else {
                    step.write(&mut line, &handles[process]);
                }
                step.leave.iter().for_each(|leave| call::write_duration(&mut line, leave.duration_ns));
                writeln!(out, "{line}")?;
            }
            _ => {}
        }
        Ok(())
    });
    match listed.and_then(|()| out.flush().context("cannot write the calls")) {
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) =>
        {
            Ok(())
        }
        outcome => outcome,
    }
}
