//! `xpuprof report --calls`: a recording's calls, as text.

use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::file::Reader;
use super::walk::{Found, walk};
use crate::call::{self, HandleNames};

/// Prints each of the program's calls as the call log would have.
pub fn list_calls(path: &Path) -> Result<()> {
    let mut reader = Reader::open(path)?;
    let (start_ns, mut handles, mut line) = (reader.head.monotonic_ns, Vec::new(), String::new());
    let mut out = BufWriter::new(io::stdout().lock());
    let listed = walk(&mut reader, |found| {
        match found {
            Found::Process(..) => handles.push(HandleNames::default()),
            Found::Call { process, pid, tid, recorded, is_cut } if !recorded.enter.invocation.by_loader => {
                recorded.name_handles(&mut handles[process]);
                line.clear();
                call::write_stamp(&mut line, recorded.enter.time_ns.saturating_sub(start_ns), pid, tid);
                if is_cut {
                    call::write_call(&mut line, recorded.captured(), &handles[process]);
                    line.push_str(" ... the file is cut off here");
                } else {
                    recorded.write(&mut line, &handles[process]);
                }
                recorded.leave.iter().for_each(|leave| call::write_duration(&mut line, leave.duration_ns));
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
