//! A call's arguments and result as text. The call log, `report --calls` and replay's errors all use this one form.

mod captured;
mod handles;
mod value;

use std::fmt::Write;

pub use captured::{CapturedCall, Parent};
pub use handles::HandleNames;
pub use value::write_argument;
use xpuprof_api::Class;
use xpuprof_api::schema::Type;
use xpuprof_report::model::event::{Function, Role};

#[inline]
pub fn error_name(code: i32) -> Option<Box<str>> {
    (code != 0)
        .then(|| xpuprof_api::error_name(code).map_or_else(|| format!("error {code}").into(), Box::from))
}

/// An entry point as the event model has it.
pub fn function(row: u16) -> Option<Function> {
    let function = xpuprof_api::function(row)?;
    let role = match function.class {
        Class::Submit => Role::Submit,
        Class::Sync => Role::Sync,
        Class::Build => Role::Build,
        Class::Allocate => Role::Allocate,
        Class::Free => Role::Free,
        Class::Cheap | Class::Other => Role::Other,
    };
    Some(Function { name: function.name.into(), role })
}

/// How a line of the log starts.
pub fn write_stamp(line: &mut String, since_start_ns: u64, pid: u32, tid: u32) {
    let micros = since_start_ns / 1000;
    let _ = write!(line, "{}.{:06} {pid}/{tid} ", micros / 1_000_000, micros % 1_000_000);
}

pub fn write_call(line: &mut String, call: CapturedCall, handles: &HandleNames) {
    line.extend([call.name(), "("]);
    value::write_arguments(line, call, handles);
    line.push(')');
}

/// `success` is the name of the code zero.
pub fn write_result(
    line: &mut String,
    call: CapturedCall,
    code: i32,
    output: u64,
    success: &str,
    handles: &HandleNames,
) {
    line.push_str(" = ");
    match (error_name(code), call.layout.returns) {
        (Some(name), _) => line.push_str(&name),
        (None, Type::Handle(_)) => handles.write(line, output),
        (None, Type::Address) => handles::write_address(line, output),
        (None, Type::Void) => line.push_str("void"),
        (None, _) => line.push_str(success),
    }
}

pub fn write_duration(line: &mut String, ns: u64) {
    let _ = write!(line, " <{}.{:03} us>", ns / 1000, ns % 1000);
}
