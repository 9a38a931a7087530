//! A trace gives back the summary of its run: when capped, cut off or saved again too.

use std::io::{ErrorKind, Write};

use flate2::write::GzEncoder;
use xpuprof_report::formats::is_xpuprof_trace;
use xpuprof_report::model::summary::{Coverage, Summary};
use xpuprof_report::pipeline::read_run;
use xpuprof_report::present::view::Options;

use crate::script::*;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn launches(summary: &Summary) -> u64 {
    json(summary)["kernels"].as_array().unwrap().iter().map(|row| row["count"].as_u64().unwrap()).sum()
}

#[test]
fn a_trace_of_many_buffers_gives_the_live_summary() {
    assert_eq!(launches(&training(150).summary()), 1800);
}

#[test]
fn a_capped_trace_still_gives_the_totals_of_the_whole_run() {
    for (script, max_size) in [(training(20), 30_000), (troubled(), 5000), (troubled(), 0)] {
        let (recorded, trace) = script.record_within(max_size, usize::MAX);
        let (run, whole) = (&recorded.summary.runs[0], script.summary());
        assert!(matches!(run.coverage, Coverage::Capped(_)));
        assert_eq!(run.totals, whole.runs[0].totals);
        assert_eq!(read(&trace), recorded.summary);
        let timeline = String::from_utf8(trace).unwrap().find("\n],").unwrap() as u64;
        assert!(timeline < max_size + 4000, "{timeline}");
        assert!(table(&recorded.summary, &Options::default(), 200).contains("reached --max-size"));
    }
}

#[test]
fn a_full_disk_stops_the_file_and_not_the_totals() {
    let script = training(20);
    let (recorded, trace) = script.record_within(u64::MAX, 50_000);
    assert_eq!(
        (recorded.files[0].bytes, recorded.files[0].error.as_ref().unwrap().kind()),
        (50_000, ErrorKind::StorageFull)
    );
    assert_eq!(recorded.summary.runs[0].totals, script.summary().runs[0].totals);
    assert!(table(&recorded.summary, &Options::default(), 200).contains("writing it failed"));
    assert!((1..240).contains(&launches(&read(&trace))));
}

#[test]
fn a_trace_cut_at_any_byte_gives_its_whole_events() {
    let mut script = Script::new(MS);
    let kernel = script.add_kernel("naïve \"é\"\u{1}", None);
    (1..3).for_each(|n| script.launch(kernel, n * 10 * US, US));
    let trace = script.trace();
    let text = str::from_utf8(&trace).unwrap();
    let line_end = |at: usize| at + text[at..].find(",\n").unwrap();
    let first_event = line_end(text.find("xpuprof_start").unwrap());
    let kernel_ends: Vec<_> = text.match_indices(r#""cat":"kernel""#).map(|(at, _)| line_end(at)).collect();
    for length in 0..trace.len() - "}\n".len() {
        let Ok(run) = read_run(&trace[..length]) else {
            assert!(length < first_event, "{length}");
            continue;
        };
        assert!(matches!(run.coverage, Coverage::CutOff { bytes, .. } if bytes == length as u64), "{length}");
        let counted: u64 = run.totals.work.iter().map(|work| work.rest.count()).sum();
        assert_eq!(counted, kernel_ends.iter().filter(|&&end| end <= length).count() as u64, "{length}");
    }
}

#[test]
fn a_cut_off_trace_has_names_devices_and_a_warning() {
    let trace = training(4).trace();
    insta::assert_snapshot!(table(&read(&trace[..9000]), &Options::default(), 100));
}

#[test]
fn a_cut_off_gzip_gives_its_whole_events() {
    let packed = gzip(&training(20).trace());
    let summary = read(&packed[..packed.len() / 2]);
    assert!(matches!(summary.runs[0].coverage, Coverage::CutOff { .. }));
    assert!((60..180).contains(&launches(&summary)));
}

#[test]
fn a_trace_saved_again_gives_the_same_summary() {
    let (trace, summary) = (troubled().trace(), troubled().summary());
    // Without `float_roundtrip` serde_json would blur the times, so they travel as strings.
    let times = regex::Regex::new(r#""(ts|dur)":([0-9.]+)"#).unwrap();
    let quoted = times.replace_all(str::from_utf8(&trace).unwrap(), r#""$1":"<$2>""#);
    let value: serde_json::Value = serde_json::from_str(&quoted).unwrap();
    let unquote =
        |text: String| regex::Regex::new(r#""<([0-9.]+)>""#).unwrap().replace_all(&text, "$1").into_owned();
    let sorted = unquote(serde_json::to_string_pretty(&value).unwrap());
    let block_first =
        unquote(format!(r#"{{"xpuprof":{},"traceEvents":{}}}"#, value["xpuprof"], value["traceEvents"]));
    assert!(sorted.find("traceEvents") < sorted.find("xpuprofVersion"));
    let windows = format!("\u{feff}{}", sorted.replace('\n', "\r\n"));
    for again in [sorted.as_bytes(), block_first.as_bytes(), windows.as_bytes(), &gzip(&trace)] {
        assert_eq!(read(again), summary);
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(order).collect();
        assert_eq!([read(&utf16), read(&gzip(&utf16))], [summary.clone(), summary.clone()]);
    }
}

/// A fixture is never written again: it stands for the files that users have.
#[test]
fn traces_of_format_1_are_still_read() {
    for name in ["format-1.json", "format-1-capped.json"] {
        let path = format!("{}/tests/fixtures/{name}", env!("CARGO_MANIFEST_DIR"));
        assert!(is_xpuprof_trace(&path));
        let (run, mut expected) =
            (read_run(std::fs::File::open(path).unwrap()).unwrap(), troubled().summary());
        // Stored totals need not hold these.
        if name.contains("capped") {
            let totals = &mut expected.runs[0].totals;
            (totals.findings, totals.memory) = Default::default();
            totals.devices.iter_mut().for_each(|device| device.beside_ns = None);
            for row in &mut totals.work {
                row.sizes.drain(..).for_each(|(_, stats)| row.rest.merge(&stats));
                row.rest.extreme_bytes = None;
            }
        }
        assert_eq!(
            (&run.start, &run.end, &run.totals),
            (&expected.runs[0].start, &expected.runs[0].end, &expected.runs[0].totals)
        );
    }
}

#[test]
fn other_files_are_not_taken_for_traces() {
    for path in ["Cargo.toml", "src", "missing.json"] {
        assert!(!is_xpuprof_trace(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))), "{path}");
    }
}
