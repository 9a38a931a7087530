//! Turns a stack into a call site: the innermost frame that is neither xpuprof's, a loader's nor a runtime's.

use rustc_hash::FxHashMap;
use xpuprof_report::model::event::{Event, Frame, Sink, Site, SiteId};

use super::symbols::{Place, Symbols};
use crate::backends::APIS;
use crate::launch::library;

/// How the files' names begin, of the runtimes that only forward a call. Each back end adds its loader's.
const FORWARDERS: [&str; 8] =
    ["libsycl.", "libsycl-", "libur_", "libpi_", "libumf.", "libumf-", "libxptifw", "libomptarget."];
/// The same for those that start threads and run exit handlers.
const SYSTEM: [&str; 6] = ["libc.so", "libc-2.", "libpthread", "libstdc++", "ld-linux", "ld-2."];
/// The same for the namespace of SYCL's headers, which are compiled into the program.
const SYCL_NAMESPACE: &str = "sycl::";

const MAX_CALLERS: usize = 8;
/// Past this many sites, new ones are told apart by their frame alone.
const MAX_SITES_WITH_CALLERS: usize = 1 << 13;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Owner {
    Profiler,
    Forwarder,
    System,
    Program,
}

impl Owner {
    fn of(path: &str) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        let among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match () {
            () if among(&[library::STEM]) => Self::Profiler,
            () if among(&FORWARDERS) || APIS.iter().any(|api| among(api.forwarding_libraries)) => {
                Self::Forwarder
            }
            () if among(&SYSTEM) => Self::System,
            () => Self::Program,
        }
    }
}

/// The index of the frame that asked for the call. What a runtime does on its own thread or at exit, nobody in the
/// program asked for: that is the runtime's.
fn calling_frame(owners: &[Owner]) -> Option<usize> {
    let program = owners.iter().position(|&owner| owner == Owner::Program);
    let forwarders = &owners[..program.unwrap_or(owners.len())];
    let runtime = forwarders.iter().rposition(|&owner| owner == Owner::Forwarder);
    if forwarders.last() == Some(&Owner::System) { runtime.or(program) } else { program.or(runtime) }
}

/// All of a run's processes share these.
#[derive(Default)]
pub struct Sites {
    pub(super) symbols: Symbols,
    ids: FxHashMap<Site, SiteId>,
}

impl Sites {
    /// `places` are a stack's, innermost first.
    pub(super) fn of(&mut self, sink: &mut impl Sink, places: &[Place]) -> SiteId {
        let owner = |place: &Place| place.map_or(Owner::Program, |(id, _)| Owner::of(self.symbols.path(id)));
        let owners: Vec<_> = places.iter().map(owner).collect();
        let places = &places[calling_frame(&owners).unwrap_or(places.len())..];
        let is_forwarder = |frame: &Frame| {
            let mut namespaces =
                APIS.iter().flat_map(|api| api.forwarding_namespaces).chain(&[SYCL_NAMESPACE]);
            frame.function.as_ref().is_some_and(|name| namespaces.any(|at| name.starts_with(at)))
        };
        let looks_past = owners.get(owners.len() - places.len()) == Some(&Owner::Program);
        let callers = if self.ids.len() < MAX_SITES_WITH_CALLERS { MAX_CALLERS } else { 0 };
        let frames = places.iter().flat_map(|&place| self.symbols.frames(place));
        let mut frames = frames.skip_while(|frame| looks_past && is_forwarder(frame));
        let site = Site { frame: frames.next().unwrap_or_default(), callers: frames.take(callers).collect() };
        let next = SiteId(self.ids.len() as u32);
        *self.ids.entry(site).or_insert_with_key(|site| {
            sink.event(Event::Site(next, site.clone()));
            next
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn asker_among(names: &'static str) -> Option<&'static str> {
        let names: Vec<_> = names.split(' ').collect();
        calling_frame(&names.iter().map(|name| Owner::of(name)).collect::<Vec<_>>()).map(|index| names[index])
    }

    #[test]
    fn a_call_is_that_of_the_first_library_past_the_carriers() {
        let through_sycl = "libur_adapter_opencl.so.0 libc.so.6 /opt/libsycl.so.9 libsyclbench.so python";
        assert_eq!(asker_among(through_sycl), Some("libsyclbench.so"));
    }

    #[test]
    fn what_a_runtime_does_on_its_own_thread_or_at_exit_is_its_own() {
        assert_eq!(asker_among("libur_loader.so libsycl.so libstdc++.so.6 libc.so.6"), Some("libsycl.so"));
        assert_eq!(asker_among("libsycl.so ld-linux-x86-64.so.2 libc.so.6 python"), Some("libsycl.so"));
    }
}
