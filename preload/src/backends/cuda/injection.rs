//! Starts tracing, when CUDA's driver loads the library as its tool. If it cannot, one notice says why, and the
//! program runs on.

use xpuprof_wire::Role;

use super::abi::ALREADY_SUBSCRIBED;
use super::functions::{Cupti, Driver, Unusable};
use super::recording::Recorded;
use super::safepoint::Urgency;
use super::tracer::{Tracer, own_scope};
use super::{buffers, callbacks, clock, flusher, records, search, subscriber};
use crate::features::replay;
use crate::intercept::scope::CallScope;

pub fn start() {
    if replay::role() == Role::Record {
        return replay::record::report_not_covered("CUDA");
    }
    let Some(scope) = own_scope().filter(|scope| scope.is_open() && Tracer::of(scope).is_none()) else {
        return;
    };
    scope.guarded(|| {
        if let Err(why) = trace(&scope) {
            scope.writer.untraced(&format!("CUDA is not traced: {why}."));
        }
    });
}

fn trace(scope: &CallScope) -> Result<(), String> {
    let driver = Driver::loaded()?;
    let (major, _) = driver.version();
    let package =
        if major < 13 { format!("nvidia-cuda-cupti-cu{major}") } else { "nvidia-cuda-cupti".into() };
    let remedy = format!("pip install {package}, or set {} to a toolkit's libcupti.so", search::VARIABLE);
    // A static runtime does not show its version, so it is taken to be the latest that the driver runs.
    let runtime_major = search::runtime_major().unwrap_or(major);
    let cupti =
        Cupti::choose(Some(runtime_major), || search::candidates(major)).map_err(|why| match why {
            Unusable::Missing => format!("CUPTI was not found; {remedy}"),
            Unusable::Lacks(path, function) => format!("{} has no {function}; {remedy}", path.display()),
            Unusable::TooOld(path) => {
                format!("{} is not the CUPTI of CUDA 11.8 or later; {remedy}", path.display())
            }
            Unusable::MayBeTooOld(path) => {
                format!(
                    "{} is of CUDA 11.8, and the program may be of CUDA {runtime_major}; {remedy}",
                    path.display()
                )
            }
        })?;
    let refusal = |error| match error {
        ALREADY_SUBSCRIBED => {
            "another tool, such as nsys, ncu or a debugger, has CUPTI, so xpuprof stood aside".into()
        }
        _ => format!(
            "CUPTI refused with {}; to get one that fits the driver, {remedy}",
            cupti.error_name(error)
        ),
    };
    subscriber::start(cupti, callbacks::handle).map_err(refusal)?;
    if scope.may_time() {
        buffers::register(cupti).map_err(refusal)?;
    }
    let tracer = Tracer::install(scope, cupti, driver);
    if scope.may_time() {
        let _ = buffers::READER.set(records::read);
        clock::identify(cupti);
        clock::publish_reading(scope.writer);
        if scope.capturing() {
            tracer.windows.open();
            tracer.recording.switch(cupti, scope.writer, Recorded::All, Urgency::Urgent);
        }
        if !flusher::start() {
            scope.writer.notice(
                "xpuprof could start no thread, so CUDA's commands lose their times if it is killed.",
            );
        }
    }
    if let Some(older) = cupti.major().filter(|&major| major < runtime_major) {
        scope.writer.notice(&format!(
            "CUPTI is of CUDA {older}. If the program is of CUDA {runtime_major}, some of its calls are missing, such as \
             cudaDeviceSynchronize; {remedy}."
        ));
    }
    let layers = &scope.process().settings.layers;
    if layers.lock && !layers.block {
        scope.writer.notice("--serialize lock does not cover CUDA; --serialize block does.");
    }
    Ok(())
}
