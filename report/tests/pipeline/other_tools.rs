//! Made-up workloads, written as each other tool would write them, read back as what they were.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use xpuprof_report::formats::read_trace;
use xpuprof_report::formats::reader::Consumer;
use xpuprof_report::model::event::{Event, Span, Start, Timing};
use xpuprof_report::model::summary::Summary;
use xpuprof_report::pipeline::read_run;

use crate::bad_input::read_and_render;
use crate::script::json as report;

#[derive(Clone, Copy, Debug)]
enum Tool {
    Kineto,
    OldKineto,
    Unitrace,
    Cliloader,
}

/// Its kernel, thread and duration in microseconds. Launch N is submitted at 100 N.
type Launch = (u8, u32, u64);

fn tools() -> impl Strategy<Value = Tool> {
    prop::sample::select(&[Tool::Kineto, Tool::OldKineto, Tool::Unitrace, Tool::Cliloader][..])
}

fn launches() -> impl Strategy<Value = Vec<Launch>> {
    prop::collection::vec((0..4u8, 7..10u32, 0..500u64), 1..30)
}

fn slice(category: &str, name: &str, track: (u64, Value), times: (u64, u64), args: Value) -> Value {
    json!({"ph": "X", "cat": category, "name": name, "pid": track.0, "tid": track.1, "ts": times.0, "dur": times.1, "args": args})
}

fn events(tool: Tool, launches: &[Launch]) -> Vec<Value> {
    let events = (0..).zip(launches).flat_map(|(id, &(kernel, tid, micros))| {
        let (name, at) = (format!("k{kernel}"), 100 * id);
        let call = |category, name, args| slice(category, name, (7, json!(tid)), (at, 5), args);
        let work = |category, track, args| slice(category, &name, track, (at + 9, micros), args);
        let (link, id_arg) = (json!({"correlation": id}), json!({"id": id}));
        match tool {
            Tool::Kineto => vec![call("xpu_runtime", "urEnqueueKernelLaunch", link.clone()), work("kernel", (0, json!(1)), link)],
            Tool::OldKineto => vec![call("Runtime", "cudaLaunchKernel", link.clone()), work("Kernel", (0, json!("stream 7")), link)],
            Tool::Unitrace => vec![
                call("cpu_op", "zeCommandListAppendLaunchKernel", json!({})),
                json!({"ph": "s", "cat": format!("Flow_H2D_{id}_0"), "pid": 7, "tid": tid, "ts": at, "id": id}),
                work("gpu_op", (u32::MAX.into(), json!(u32::MAX)), json!({"id": id.to_string()})),
            ],
            Tool::Cliloader => vec![call("", "clEnqueueNDRangeKernel", id_arg.clone()), work("", (7, json!(1.1)), id_arg)],
        }
    });
    events.collect()
}

fn document(tool: Tool, events: &[Value]) -> String {
    match tool {
        Tool::Cliloader => json!(events),
        _ => json!({ "traceEvents": events }),
    }
    .to_string()
}

#[derive(Default)]
struct Collected(Vec<Event>);

impl Consumer for Collected {
    fn start(&mut self, _: &Start) {}

    fn event(&mut self, event: &Event) {
        self.0.push(event.clone());
    }
}

fn collect(text: &str) -> Vec<Event> {
    let mut collected = Collected::default();
    read_trace(text.as_bytes(), &mut collected).unwrap();
    collected.0
}

/// Each launch, and the microsecond at which it was submitted.
fn read_launches(text: &str) -> Vec<(Launch, i64)> {
    let (mut kernels, mut tids, mut flows, mut launches) =
        (Vec::new(), Vec::new(), BTreeSet::new(), Vec::new());
    for event in collect(text) {
        match event {
            Event::Kernel(_, kernel) => kernels.push(kernel.name[1..].parse().unwrap()),
            Event::Thread(_, thread) => tids.push(thread.tid),
            Event::Work(work) => {
                let xpuprof_report::model::event::Command::Kernel { kernel, .. } = work.command else {
                    panic!("{work:?}")
                };
                let Timing::Timed { span, .. } = work.timing else { panic!("{work:?}") };
                assert!(flows.insert(work.flow));
                let launch = (kernels[kernel.index()], tids[work.thread.index()], span.duration_ns() / 1000);
                launches.push((launch, work.submitted.0 / 1000));
            }
            _ => {}
        }
    }
    launches
}

proptest! {
    #![proptest_config(crate::seeded(100))]
    #[test]
    fn any_order_gives_every_launch_in_time_order_with_its_call(
        (tool, launches, events) in (tools(), launches()).prop_flat_map(|(tool, launches)| {
            (Just(tool), Just(launches.clone()), Just(events(tool, &launches)).prop_shuffle())
        }),
    ) {
        let expected: Vec<_> = launches.into_iter().zip((0..).step_by(100)).collect();
        prop_assert_eq!(read_launches(&document(tool, &events)), expected);
    }

    #[test]
    fn a_cut_gives_the_whole_events_before_it_and_a_warning(tool in tools(), launches in launches(), cut: Index) {
        let events = events(tool, &launches);
        let text = document(tool, &events);
        let text = &text[..cut.index(text.len() - 1) + 1];
        let whole = events.iter().filter(|event| event["ts"].as_u64().unwrap() % 100 == 9 && text.contains(&event.to_string()));
        let micros: u64 = whole.map(|event| event["dur"].as_u64().unwrap()).sum();
        match read_run(text.as_bytes()) {
            Err(_) => prop_assert!(!text.contains(&events[0].to_string())),
            Ok(run) => {
                let report = report(&Summary::of(vec![run]));
                let totals = report["kernels"].as_array().unwrap().iter().map(|row| row["total_ns"].as_u64().unwrap());
                prop_assert_eq!(totals.sum::<u64>(), micros * 1000);
                let warnings = report["warnings"].to_string();
                prop_assert!(warnings.contains("cut off") || warnings.contains("did not close"), "{warnings}");
            }
        }
    }

    #[test]
    fn damage_never_panics(
        tool in tools(),
        launches in launches(),
        edits in prop::collection::vec((any::<Index>(), r#"[-\\{}"\x00é.]|inf|e300|2305843009213|18446744073709551615"#), 1..4),
    ) {
        let mut bytes = document(tool, &events(tool, &launches)).into_bytes();
        for (at, text) in edits {
            let values: Vec<_> = (1..bytes.len()).filter(|&at| matches!(bytes[at - 1], b':' | b'"')).collect();
            let at = *at.get(&values);
            bytes.splice(at..at, text.bytes());
        }
        read_and_render(&bytes)?;
    }

    #[test]
    fn ranges_that_do_not_cross_nest_with_each_other_and_with_calls(
        spans in prop::collection::vec((0..60u64, 0..30u64), 1..30),
    ) {
        let on_thread = |category, name, times| slice(category, name, (7, json!(7)), times, json!({}));
        let ranges = spans.iter().map(|&times| on_thread("user_annotation", "step", times));
        let calls = (0..6).map(|call| on_thread("cuda_runtime", "cudaFree", (call * 10, 4)));
        let (mut nested, mut kept) = (Vec::<Span>::new(), BTreeMap::new());
        for event in collect(&document(Tool::Kineto, &ranges.chain(calls).collect::<Vec<_>>())) {
            match event {
                Event::Call(call) => nested.push(call.span),
                Event::Range(range) => {
                    *kept.entry(range.crosses).or_insert(0) += 1;
                    nested.extend((!range.crosses).then_some(range.span));
                }
                _ => {}
            }
        }
        prop_assert_eq!(kept.values().sum::<usize>(), spans.len());
        for (a, b) in nested.iter().flat_map(|a| nested.iter().map(move |b| (a, b))) {
            prop_assert!(!(a.start < b.start && b.start < a.end && a.end < b.end), "{a:?} and {b:?}");
        }
    }
}
