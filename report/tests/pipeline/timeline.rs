//! What a viewer finds in a trace.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::Value;
use xpuprof_report::model::event::*;

use crate::script::*;

fn events(trace: &[u8], phase: &str) -> Vec<Value> {
    let document: Value = serde_json::from_slice(trace).unwrap();
    document["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == phase).cloned().collect()
}

fn ns(micros: &Value) -> i64 {
    (micros.as_f64().unwrap() * 1000.0).round() as i64
}

#[test]
fn the_trace_is_in_kinetos_dialect() {
    insta::assert_snapshot!(String::from_utf8(troubled().trace()).unwrap());
}

#[test]
fn work_that_came_out_of_order_needs_no_extra_lane() {
    let mut script = Script::new(MS);
    let kernel = script.add_kernel("k", None);
    (1..20).rev().for_each(|n| script.launch(kernel, n * 10 * US, 10 * US));
    let ends = events(&script.trace(), "f");
    assert!(ends.len() == 19 && ends.iter().all(|end| end["tid"] == ends[0]["tid"]));
}

proptest! {
    #![proptest_config(crate::seeded(64))]
    #[test]
    fn lanes_flows_and_busy_time_are_right_in_any_order(
        work in prop::collection::vec((0..300i64, 0..60i64), 1..40),
        hasty: bool,
    ) {
        let mut script = Script::new(MS);
        script.hasty = hasty;
        let kernel = script.add_kernel("k", None);
        // Small times, which survive this test's floats. Some of the work claims to start before its call.
        for &(start, length) in &work {
            script.submit(20 - ORIGIN, Command::Kernel { kernel, shape: None }, timed(start - ORIGIN, length));
        }
        let trace = script.trace();
        let mut lanes = BTreeMap::<_, Vec<_>>::new();
        for slice in events(&trace, "X").iter().filter(|slice| slice["cat"] == "kernel") {
            lanes.entry(slice["tid"].as_u64()).or_default().push((ns(&slice["ts"]), ns(&slice["dur"])));
        }
        prop_assert_eq!(lanes.values().map(Vec::len).sum::<usize>(), work.len());
        prop_assert!(lanes.values().all(|lane| lane.windows(2).all(|pair| pair[0].0 + pair[0].1 <= pair[1].0)));
        let (starts, ends) = (events(&trace, "s"), events(&trace, "f"));
        prop_assert_eq!((starts.len(), ends.len()), (work.len(), work.len()));
        prop_assert!(starts.iter().zip(&ends).all(|(s, f)| s["id"] == f["id"] && ns(&s["ts"]) <= ns(&f["ts"])));
        let busy = (0..360).filter(|t| work.iter().any(|&(start, length)| (start..start + length).contains(t)));
        prop_assert_eq!(script.summary().runs[0].totals.devices[0].busy.ns, busy.count() as u64);
    }
}
