//! What each output format shows.

use insta::assert_snapshot;
use proptest::prelude::*;
use serde_json::json;
use unicode_width::UnicodeWidthStr;
use xpuprof_report::model::event::*;
use xpuprof_report::model::summary::Summary;
use xpuprof_report::present;
use xpuprof_report::present::page::Screen;
use xpuprof_report::present::view::{Options, Sort, View};

use crate::script::*;

fn job(ranks: &[u32], world_size: u32) -> Summary {
    let runs = ranks.iter().flat_map(|&rank| {
        let mut script = Script::new(100 * MS);
        script.start.rank = Some(Rank { rank, world_size: Some(world_size) });
        let (solve, halo) = (script.add_kernel("solve", None), script.add_kernel("halo", None));
        script.launch(halo, 5 * MS, 2 * MS);
        script.launch(solve, 10 * MS, if rank == 2 { 78 * MS } else { 38 * MS });
        script.call(FINISH, 11 * MS, 80 * MS);
        script.summary().runs
    });
    Summary::of(runs.collect())
}

#[test]
fn a_good_run_fits_one_screen() {
    assert_snapshot!(table(&training(20).summary(), &Options::default(), 100));
}

#[test]
fn a_narrow_screen_drops_columns_before_names() {
    assert_snapshot!(table(&training(20).summary(), &Options::default(), 80));
}

#[test]
fn every_kind_of_trouble_is_shown() {
    assert_snapshot!(table(&troubled().summary(), &Options::default(), 100));
}

#[test]
fn markdown_has_what_the_table_has() {
    assert_snapshot!(present::markdown::summary(&troubled().summary(), &Options::default()));
}

#[test]
fn csv_has_a_line_for_each_row() {
    assert_snapshot!(present::csv::summary(
        &troubled().summary(),
        &Options { by_shape: true, ..Options::default() }
    ));
}

#[test]
fn a_job_shows_its_slowest_rank_and_those_missing() {
    let summary = job(&[3, 0, 2, 1], 5);
    assert_snapshot!(table(&summary, &Options::default(), 100));
    let report = json(&summary);
    assert_eq!((&report["job"]["slowest_rank"], &report["job"]["imbalance"]), (&json!(2), &json!(1.6)));
    assert_eq!((&report["kernels"][0]["device"], &report["devices"][2]["rank"]), (&json!(2), &json!(2)));
}

#[test]
fn a_rank_given_twice_is_warned_of() {
    assert!(View::warnings(&job(&[0, 1, 1], 2))[0].starts_with("Rank 1 appears more than once"));
}

#[test]
fn a_large_job_keeps_its_slowest_rank_on_the_screen() {
    let text = table(&job(&Vec::from_iter(0..64), 64), &Options::default(), 100);
    assert!(text.contains("rank 2 on node1") && text.contains("and 48 more in between"), "{text}");
}

#[test]
fn json_has_the_promised_keys() {
    let report = json(&troubled().summary());
    let promised = json!({
        "/schema": 1, "/findings": [], "/processes/0": {"pid": 41, "rank": 1, "command": "python train.py"},
        "/devices/1": {"id": 1, "name": "Example Max", "busy_ns": 38 * MS, "peak_memory_bytes": 5_000_000},
        "/devices/1/tiles/1": {"tile": 1, "busy_ns": 25 * MS},
        "/devices/1/engines/1": {"tile": 0, "kind": "copy", "index": 0, "busy_ns": 3 * MS},
        "/kernels/0": {"name": "stencil<double>", "device": 1, "count": 3, "timed": 3, "total_ns": 60 * MS,
                       "min_ns": 20 * MS, "max_ns": 20 * MS, "estimated": false, "error_ns": 0},
        "/kernels/2": {"name": "spin", "count": 1, "timed": 0, "min_ns": null, "max_ns": null, "spill_bytes": 320},
        "/copies/0": {"direction": "host_to_device", "device": 1, "count": 2, "timed": 2, "bytes": 1_000_000,
                      "total_ns": 2 * MS, "bytes_per_second": 1_000_000_000},
        "/fills/0": {"device": 1, "count": 1, "timed": 0, "bytes": 64, "total_ns": 0},
        "/calls/4": {"name": "clSetKernelArg", "count": 9, "total_ns": 900, "errors": 2},
        "/builds/0": {"name": "clBuildProgram", "duration_ns": 4 * MS, "bytes": 9000},
        "/in_flight/0": {"name": "spin", "device": 1, "count": 1},
        "/open_calls/0": {"name": "clFinish", "count": 1, "max_ns": 39 * MS},
        "/lost": {"records": 3, "untimed": 3},
    });
    for (path, expected) in promised.as_object().unwrap() {
        let found = report.pointer(path).expect(path);
        match expected.as_object() {
            Some(keys) => {
                keys.iter().for_each(|(key, value)| assert_eq!(found.get(key), Some(value), "{path}/{key}"))
            }
            None => assert_eq!(found, expected, "{path}"),
        }
    }
}

#[test]
fn rows_are_sorted_filtered_and_limited() {
    let mut script = Script::new(MS);
    for (name, lengths) in
        [("d_total", &[40, 40, 40][..]), ("c_count", &[1; 4]), ("b_max", &[90, 1]), ("a_mean", &[60])]
    {
        let kernel = script.add_kernel(name, None);
        lengths.iter().for_each(|&length| script.launch(kernel, 10 * US, length));
    }
    let summary = script.summary();
    let names =
        |options| Vec::from_iter(View::new(&summary, &options).kernels.into_iter().map(|row| row.name));
    let firsts = [Sort::Total, Sort::Count, Sort::Max, Sort::Mean, Sort::Name]
        .map(|sort| names(Options { sort, limit: Some(1), ..Options::default() }).concat());
    assert_eq!(firsts, ["d_total", "c_count", "b_max", "a_mean", "a_mean"]);
    assert_eq!(names(Options { filter: "_m".parse().ok(), ..Options::default() }), ["b_max", "a_mean"]);
    let unmatched = Options { filter: "zzz".parse().ok(), ..Options::default() };
    assert!(table(&summary, &unmatched, 100).contains("No kernel or host call matches"));
}

#[test]
fn shapes_split_a_kernel_and_a_filter_keeps_its_share() {
    let options = Options { by_shape: true, filter: "gemm|dpnp::".parse().ok(), ..Options::default() };
    assert_snapshot!(table(&training(4).summary(), &options, 100));
}

#[test]
fn endless_shapes_share_a_row_and_are_all_counted() {
    let mut script = Script::new(MS);
    let kernel = script.add_kernel("grow", None);
    for size in 1..=500 {
        let shape = Some(Shape { global: [size, 1, 1], local: None });
        script.submit(0, Command::Kernel { kernel, shape }, timed(US, 10));
    }
    let rows = View::new(&script.summary(), &Options { by_shape: true, ..Options::default() }).kernels;
    assert_eq!((rows.len(), rows[0].shape, rows[0].stats.count), (65, None, 436));
}

#[test]
fn threads_that_wait_together_count_once() {
    let mut script = Script::new(10 * MS);
    script.call(FINISH, 0, 8 * MS);
    script.thread = ThreadId(1);
    script.call(FINISH, MS, 8 * MS);
    let report = json(&script.summary());
    assert_eq!(
        (&report["runs"][0]["waited_ns"], &report["calls"][0]["total_ns"]),
        (&json!(9 * MS), &json!(16 * MS))
    );
}

#[test]
fn colour_adds_nothing_but_colour() {
    let show = |colour| {
        present::terminal::summary(
            &troubled().summary(),
            &Options::default(),
            &[],
            Screen { width: 100, colour },
        )
    };
    assert!(show(true).contains("\x1b[31mclCreateBuffer"));
    assert_eq!(regex::Regex::new("\x1b\\[[0-9]+m").unwrap().replace_all(&show(true), ""), show(false));
}

#[test]
fn names_that_clip_alike_stay_distinct() {
    let mut script = Script::new(MS);
    for end in ["a", "b"] {
        let kernel = script.add_kernel(&("long_".repeat(30) + end), None);
        script.launch(kernel, 10 * US, US);
    }
    let text = table(&script.summary(), &Options::default(), 80);
    let rows: Vec<_> = text.lines().filter(|line| line.starts_with("long_")).collect();
    assert!(rows.len() == 2 && rows[0] != rows[1], "{text}");
}

#[test]
fn short_names_cost_no_figure_its_end_at_any_width() {
    let mut script = Script::new(MS);
    let kernel = script.add_kernel("gemm", None);
    script.launch(kernel, 10 * US, 15 * US);
    let summary = script.summary();
    for width in 60..=120 {
        let text = table(&summary, &Options::default(), width);
        let row = text.lines().find(|line| line.starts_with("gemm")).unwrap();
        assert!(!row.contains('…'), "{text}");
    }
}

/// A run in which every string that a program or driver controls is `name`.
fn named(name: &str) -> Summary {
    let mut script = Script::new(MS);
    (script.start.command, script.start.host) = (name.into(), name.into());
    script.end.notices.push(name.into());
    script.add_device(name, name);
    let kernel = script.add_kernel(name, None);
    script.launch(kernel, 10 * US, US);
    script.add_queue(1, None, None);
    script.submit(20 * US, Command::Kernel { kernel, shape: None }, Timing::Untimed(Untimed::InFlight));
    script.call(ALLOCATE, 30 * US, US).error = Some(name.into());
    script.summary()
}

#[test]
fn a_name_is_no_formula_and_no_markup() {
    let summary = named("=SUM(A1,\"x\")|<b>*_a_b\n");
    let csv = present::csv::summary(&summary, &Options::default());
    assert!(csv.contains("\nkernel,\"'=SUM(A1,\"\"x\"\")|<b>*_a_b\\n\",0,"), "{csv}");
    let markdown = present::markdown::summary(&summary, &Options::default());
    assert!(markdown.contains(r#"| \=SUM(A1,"x")\|\<b\>\*\_a_b\\n | 0 |"#), "{markdown}");
}

#[test]
fn a_name_of_64_kilobytes_is_written_once() {
    let mut script = Script::new(MS);
    let name = "x".repeat(64 << 10);
    let kernel = script.add_kernel(&name, None);
    (1..50).for_each(|n| script.launch(kernel, n * 10 * US, US));
    assert!(script.trace().len() < 2 * name.len());
    assert_eq!(json(&script.summary())["kernels"][0]["full_name"], name);
}

proptest! {
    #![proptest_config(crate::seeded(48))]
    #[test]
    fn any_name_stays_text_and_fits(name in "(\x1b\\[2J|\u{9b}|\u{202e}|[\0\r\n\t\"\\\\ 漢😀é█]|.){0,90}", width in 40..130usize) {
        let (summary, options) = (named(&name), Options::default());
        prop_assert_eq!(&json(&summary)["kernels"][0]["symbol"], &name);
        let text = table(&summary, &options, width);
        prop_assert!(text.lines().all(|line| line.width() <= width), "{}", text);
        for text in [text, present::csv::summary(&summary, &options), present::markdown::summary(&summary, &options), present::json::summary(&summary, &options)] {
            prop_assert!(!text.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'), "{}", text);
        }
    }
}

#[test]
fn a_call_that_asks_for_a_feature_in_vain_is_counted_and_raises_no_alarm() {
    for (name, error, is_fault) in [
        ("zeDriverGetExtensionFunctionAddress", "ZE_RESULT_ERROR_INVALID_ARGUMENT", false),
        ("zeDeviceGetCacheProperties", "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE", false),
        ("clGetDeviceIDs", "CL_DEVICE_NOT_FOUND", false),
        ("clGetDeviceInfo", "CL_INVALID_VALUE", false),
        ("clGetDeviceInfo", "CL_INVALID_DEVICE", true),
        ("zeModuleCreate", "ZE_RESULT_ERROR_UNSUPPORTED_FEATURE", true),
    ] {
        let mut script = Script::new(MS);
        script.events.push(Event::Function(FunctionId(6), Function { name: name.into(), role: Role::Other }));
        script.call(FunctionId(6), 0, US).error = Some(error.into());
        assert_eq!(json(&script.summary())["calls"][0]["errors"], 1);
        assert_eq!(table(&script.summary(), &Options::default(), 100).contains("failed"), is_fault, "{name}");
    }
}

#[test]
fn a_summary_that_is_too_long_drops_its_least_important_tables_and_names_them() {
    let screen = |notices, limit| {
        let mut script = training(20);
        script.end.notices = (0..notices).map(|number| format!("Notice {number}.")).collect();
        table(&script.summary(), &Options { limit, ..Options::default() }, 100)
    };
    let room = 50 - screen(0, None).lines().count();
    assert!(screen(room, None).contains("\nHost calls "));
    let crowded = screen(room + 1, None);
    assert!(crowded.lines().count() <= 50 && crowded.contains("\nMemory "), "{crowded}");
    assert!(crowded.contains("\nand no room for Host calls (--limit 10 shows all)\n"), "{crowded}");
    assert!(screen(room + 1, Some(10)).contains("\nHost calls "));
}

#[test]
fn a_long_command_loses_its_folder_before_its_arguments() {
    let mut script = Script::new(MS);
    script.start.command = format!("{}/bin/python jobs/train.py", "/environments".repeat(8));
    assert!(table(&script.summary(), &Options::default(), 100).starts_with("python jobs/train.py · "));
}

#[test]
fn csv_quotes_a_name_with_a_semicolon_since_some_spreadsheets_split_there() {
    let mut script = Script::new(MS);
    let kernel = script.add_kernel("a;=b", None);
    script.launch(kernel, 5 * US, US);
    let text = present::csv::summary(&script.summary(), &Options::default());
    assert!(text.contains("\nkernel,\"a;=b\",0,"), "{text}");
}

#[test]
fn the_busy_time_of_a_sampled_run_is_in_doubt_only_by_what_other_queues_ran() {
    for (side_launches, busy_ns, error_ns) in
        [(0, 10 * MS, 0), (10, 10050 * US, 50 * US), (1000, 15 * MS, 5 * MS)]
    {
        let mut script = Script::new(1002 * MS);
        let command = Command::Kernel { kernel: script.add_kernel("gemm", None), shape: None };
        for launches in [1000, side_launches] {
            script.add_queue(0, None, None);
            let offset = i64::from(script.queue.0) * 100 * US;
            for launch in 0..launches {
                let at = (launch + 1) * MS + offset;
                let timing = match launch % 10 {
                    0 => Timing::Timed { span: span(at + 5 * US, 10 * US), queued_ns: None, one_in: 10 },
                    _ => Timing::Untimed(Untimed::NotSampled),
                };
                script.submit(at, command, timing);
            }
        }

        let device = &json(&script.summary())["devices"][0];
        assert_eq!(device["busy_ns"], busy_ns);
        // An estimate's own error is rounded up.
        assert_eq!(device["busy_error_ns"], error_ns + 1);
    }
}
