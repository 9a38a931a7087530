//! Writes what `--stacks` and runtime tracing add: call sites, a runtime's calls, and dependencies between commands.

use super::{Writer, json};
use crate::formats::timeline::arrows::Arrows;
use crate::model::event::{Dependency, RuntimeCall, Site, SiteId, Time, Work};

#[derive(Default)]
pub struct Callers {
    /// By site id, its members of `args`.
    sites: Vec<String>,
    /// A track is a queue's index and a lane.
    arrows: Arrows<(usize, usize)>,
}

impl Writer {
    pub(super) fn define_site(&mut self, id: SiteId, site: &Site) {
        self.define("xpuprof_site", id.0, site);
        let (library, title) = (json(site.frame.library_name()), json(&site.frame.title()));
        self.callers.sites.push(format!(r#","site":{},"library":{library},"called from":{title}"#, id.0));
    }

    /// Adds to `args` that are open.
    #[inline]
    pub(super) fn site(&mut self, site: Option<SiteId>) {
        if let Some(site) = site {
            self.out.raw(&self.callers.sites[site.index()]);
        }
    }

    /// The flow is drawn with the later command, and only if both are timed. This is what a reader takes.
    pub(super) fn dependency(&mut self, dependency: &Dependency) {
        self.out.raw(",\n").raw(r#"{"ph":"M","name":"xpuprof_dependency","pid":0,"tid":0,"ts":"#);
        self.out.time(dependency.time).raw(r#","args":{"before":"#).int(dependency.before.0);
        self.out.raw(r#","after":"#).int(dependency.after.0).raw("}}");
        self.callers.arrows.expect(*dependency);
    }

    /// Draws the flows that end at the slice just written.
    #[inline]
    pub(super) fn arrows_to(&mut self, work: &Work, lane: usize, start: Time) {
        let to = (work.queue.index(), lane);
        for arrow in self.callers.arrows.place(work, to, start) {
            for (phase, (queue, lane), time) in
                [(r#""s""#, arrow.from, arrow.at), (r#""f","bp":"e""#, to, start)]
            {
                self.out
                    .raw(",\n{\"ph\":")
                    .raw(phase)
                    .raw(r#","cat":"dependency","name":"dependency","id":"#);
                self.out
                    .int(arrow.id)
                    .raw(&self.queues[queue].timed[lane])
                    .raw(r#","ts":"#)
                    .time(time)
                    .raw("}");
            }
        }
    }

    pub(super) fn runtime_call(&mut self, call: &RuntimeCall) {
        let out = self.host_slice(call.thread, call.function, call.span);
        out.raw(r#""self ns":"#).int(call.self_ns);
        if let Some(error) = &call.error {
            out.raw(r#","error":"#).raw(&json(error));
        }
        out.raw("}}");
    }
}
