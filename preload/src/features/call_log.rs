//! `--log-calls`: copies each call's arguments and results for the CLI to print, and the compiler's log of a failed
//! build.

use xpuprof_api::Class;
use xpuprof_wire::Settings;
use xpuprof_wire::record::{Record, Waited};

use super::backend;
use super::capture::Capture;
use crate::intercept::arguments::Arguments;
use crate::intercept::layer::{Call, CallLayer, Facts};
use crate::intercept::scope::CallScope;

/// It also tells what came of `--serialize`'s wait, whether or not there is a log.
pub struct CallLog;

impl CallLayer for CallLog {
    fn is_on(&self, settings: &Settings) -> bool {
        settings.layers.block || !settings.layers.logged.is_empty()
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let (arguments, function) = (call.arguments, call.arguments.function);
        let prepared = call.before(|scope, facts| {
            let (process, logged) = (scope.process(), &scope.process().settings.layers.logged);
            let shown = logged.get(usize::from(function)) == Some(&true) && scope.capturing();
            facts.is_shown = shown;
            let inline = backend::of(function).inline_arguments().filter(|_| !logged.is_empty());
            inline.inspect(|inline| inline.forget(process, arguments));
            // The CLI names objects as they are made, whether or not it shows that.
            let is_copied = shown || (!logged.is_empty() && arguments.roles().gives_handles);
            let mut copy = is_copied.then(|| Capture::before(arguments, process));
            if let Some(copy) = &mut copy {
                scope.writer.publish_with(facts.entered, Record::Enter { function, shown }, &copy.take());
            }
            Some((copy, inline))
        });
        // SAFETY: the caller's promise.
        let output = unsafe { call.proceed() };
        let Some((mut copy, inline)) = prepared else { return output };
        call.after(|scope, &mut Facts { entered, begin, end, result, waited, .. }| {
            let results = copy.as_mut().filter(|_| result == 0).map(|copy| {
                arguments.roles().query.map(|query| copy.narrow(query, arguments));
                copy.after()
            });
            if let Some(inline) = inline.filter(|_| result == 0) {
                // SAFETY: the driver has accepted the call.
                unsafe { inline.learn(scope.process(), arguments) };
            }
            if copy.is_some() || waited != Waited::No {
                let leave = Record::Leave { entered, begin, end, result, output, waited };
                scope.writer.publish_with(scope.writer.clock.now(), leave, &results.unwrap_or_default());
            }
        });
        output
    }
}

/// How an API gives the compiler's log.
pub trait BuildLogs {
    /// The offset of the argument through which a build gives its log, if it does so.
    fn place(&self, _function: u16) -> Option<u8> {
        None
    }

    /// What the compiler said, if a build failed with `result`. `output` is what the call returned. A log that only we
    /// asked for `is_ours`, and is destroyed.
    fn read(
        &self,
        scope: &CallScope,
        arguments: Arguments,
        result: i32,
        output: u64,
        is_ours: bool,
    ) -> Vec<u8>;
}

/// It calls the driver, so it lies inside the layer of `--serialize lock`.
pub struct BuildLog;

impl CallLayer for BuildLog {
    fn is_on(&self, settings: &Settings) -> bool {
        !settings.layers.logged.is_empty()
    }

    unsafe fn around(&self, call: &mut Call) -> u64 {
        let (arguments, mut log) = (call.arguments, 0);
        let is_wanted = call.facts.is_shown && arguments.roles().class == Class::Build;
        let logs = is_wanted.then(|| backend::of(arguments.function).build_logs()).flatten();
        let place = logs.and_then(|logs| logs.place(arguments.function));
        let is_ours = place.is_some_and(|at| arguments.offer(at, &raw mut log));
        // SAFETY: the caller's promise, and `log` outlives the call.
        let output = unsafe { call.proceed() };
        let Some(logs) = logs else { return output };
        call.after(|scope, facts| {
            let text = logs.read(scope, arguments, facts.result, output, is_ours);
            if !text.is_empty() {
                scope.writer.define(Record::BuildLog { entered: facts.entered }, &text);
            }
        });
        output
    }
}
