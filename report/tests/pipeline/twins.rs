//! A program with one mistake gets one finding, at its line, that predicts what its mended twin gains. The twin has none.

use serde_json::{Value, json};
use xpuprof_report::model::event::*;
use xpuprof_report::present::view::Options;

use crate::machine::*;
use crate::script::*;
use crate::stacked::python;

const STEPS: i64 = 40;
const LOADER: &str = "/venv/lib/python3.12/site-packages/torch/utils/data/dataloader.py";

/// The device idles before the short kernels unless the host is ahead.
fn train(machine: &mut Machine) {
    (0..100).for_each(|_| machine.launch(10, US));
    (0..4).for_each(|_| machine.launch(11, MS));
}

fn run(one_in: u64, step: impl Fn(&mut Machine)) -> Machine {
    let mut machine = Machine::new(TORCH_KERNEL);
    machine.one_in = one_in;
    (0..STEPS).for_each(|_| step(&mut machine));
    machine
}

fn assert_predicts_sampling(one_in: u64, rule: &str, line: u64, step: impl Fn(&mut Machine, bool)) -> Value {
    let [bad, mended] = [true, false].map(|is_bad| run(one_in, |machine| step(machine, is_bad)).report());
    assert_eq!((named(&bad), named(&mended)), (vec![(rule, line)], vec![]));
    let [bad_ns, mended_ns] = [&bad, &mended].map(|report| report["runs"][0]["wall_ns"].as_f64().unwrap());
    let finding = bad["findings"][0].clone();
    let ratio = finding["saving_ns"].as_f64().unwrap() / (bad_ns - mended_ns);
    assert!((0.9..1.1).contains(&ratio), "{ratio} of the true saving: {finding}");
    assert!(finding["what"].as_str().unwrap().starts_with(&format!("train.py:{line}: ")));
    finding
}

fn assert_predicts(rule: &str, line: u64, step: impl Fn(&mut Machine, bool)) -> Value {
    assert_predicts_sampling(0, rule, line, step)
}

fn synced(machine: &mut Machine, is_bad: bool) {
    train(machine);
    if is_bad {
        machine.sync(20);
    }
}

#[test]
fn a_wait_costs_every_gap_until_the_host_is_ahead_again() {
    let finding = assert_predicts("needless-sync", 20, synced);
    assert_eq!((&finding["count"], &finding["estimated"]), (&json!(STEPS - 1), &json!(false)));
    assert!(finding["fix"].as_str().unwrap().contains("synchronize()"));
    let steps = finding["saving_ns"].as_f64().unwrap() / finding["saving_per_step_ns"].as_f64().unwrap();
    assert!((steps - STEPS as f64).abs() < 1.5, "{finding}");
}

#[test]
fn a_sampled_run_has_the_same_finding_as_an_estimate() {
    assert_eq!(assert_predicts_sampling(37, "needless-sync", 20, synced)["estimated"], true);
}

#[test]
fn a_number_that_is_read_each_step_costs_as_much() {
    let finding = assert_predicts("scalar-reads", 21, |machine, is_bad| {
        train(machine);
        if is_bad {
            machine.read(21, 4);
        }
    });
    assert_eq!(finding["count"], STEPS);
}

#[test]
fn a_loop_of_reads_saves_the_loop_too_but_not_the_one_wait_that_stays() {
    for (rule, bytes) in [("scalar-reads", 4), ("small-copies", 256)] {
        let finding = assert_predicts(rule, 22, |machine, is_bad| {
            machine.launch(11, 4 * MS);
            match is_bad {
                true => (0..200).for_each(|_| machine.read(22, bytes)),
                false => machine.read(22, 200 * bytes),
            }
        });
        assert_eq!(finding["count"], 200 * STEPS);
    }
}

#[test]
fn a_loop_that_picks_each_element_with_a_kernel_saves_those_kernels_too() {
    assert_predicts("scalar-reads", 22, |machine, is_bad| {
        machine.launch(11, 4 * MS);
        for _ in 0..if is_bad { 200 } else { 1 } {
            machine.launch(22, US);
            machine.read(22, if is_bad { 4 } else { 800 });
        }
    });
}

#[test]
fn a_loop_that_reduces_a_tensor_for_each_number_keeps_its_kernels_and_loses_its_wait() {
    assert_predicts("scalar-reads", 22, |machine, is_bad| {
        train(machine);
        for _ in 0..50 {
            machine.launch(21, 2 * US);
            if is_bad {
                machine.read(22, 4);
            }
        }
    });
}

#[test]
fn what_the_profiler_adds_to_a_gap_is_no_saving() {
    let saving = |overhead_ns, step: fn(&mut Machine)| {
        let report = run(0, |machine| {
            machine.overhead_ns = overhead_ns;
            step(machine);
        })
        .report();
        report["findings"][0]["saving_ns"].as_f64().unwrap()
    };
    let steps: [fn(&mut Machine); 3] = [
        |machine| synced(machine, true),
        |machine| (0..500).for_each(|_| machine.launch(12, US)),
        |machine| (0..200).for_each(|_| machine.read(22, 4)),
    ];
    for step in steps {
        let ratio = saving(2 * US, step) / saving(0, step);
        assert!((0.85..1.05).contains(&ratio), "{ratio}");
    }
}

#[test]
fn a_pageable_upload_also_costs_the_hosts_lead_and_so_does_a_wait_for_a_pinned_one() {
    for (rule, host) in [("pageable-copy", HostMemory::Pageable), ("needless-sync", HostMemory::Pinned)] {
        assert_predicts(rule, 23, |machine, is_bad| {
            let host = if is_bad { host } else { HostMemory::Pinned };
            machine.queue_copy(23, Direction::HostToDevice, 4 << 20, host);
            if is_bad {
                machine.sync(23);
            }
            train(machine);
        });
    }
}

#[test]
fn an_upload_that_does_not_block_is_no_excuse_for_pytorchs_synchronize() {
    assert_predicts("needless-sync", 20, |machine, is_bad| {
        machine.queue_copy(23, Direction::HostToDevice, 1 << 20, HostMemory::Pinned);
        synced(machine, is_bad);
    });
}

#[test]
fn the_upload_of_a_model_is_no_finding() {
    let mut machine = Machine::new(TORCH_KERNEL);
    (0..50).for_each(|_| machine.copy(5, Direction::HostToDevice, 4 << 20));
    (0..STEPS).for_each(|_| train(&mut machine));
    assert_eq!(named(&machine.report()), []);
}

#[test]
fn a_skipped_launch_that_ran_long_is_no_saving_of_the_wait_for_it() {
    let saving = |slow_ns| {
        let mut machine = run(37, |machine| synced(machine, true));
        machine.launch(10, US);
        machine.prolong(slow_ns);
        machine.sync(20);
        (0..STEPS).for_each(|_| synced(&mut machine, true));
        let report = machine.report();
        assert_eq!(named(&report), [("needless-sync", 20)]);
        report["findings"][0]["saving_ns"].as_i64().unwrap()
    };
    assert!((saving(100 * MS) - saving(0)).abs() < MS);
}

#[test]
fn pytorchs_wait_after_a_small_upload_is_needless() {
    let finding = assert_predicts("needless-sync", 23, |machine, is_bad| {
        if is_bad {
            machine.copy(23, Direction::HostToDevice, 512);
        }
        train(machine);
    });
    assert!(finding["fix"].as_str().unwrap().contains("non_blocking=True"));
}

#[test]
fn an_emptied_cache_is_blamed_on_the_line_that_frees() {
    assert_predicts("alloc-churn", 24, |machine, is_bad| {
        let scratch = is_bad.then(|| machine.allocate(10, 20 << 20));
        train(machine);
        scratch.into_iter().for_each(|scratch| machine.free(24, scratch));
    });
}

#[test]
fn a_data_loader_is_one_finding_at_its_slowest_line() {
    let finding = assert_predicts("idle-gap", 31, |machine, is_bad| {
        for (line, ns) in [(30, 4 * MS), (31, 9 * MS)].into_iter().filter(|_| is_bad) {
            let frames = [
                ("/src/train.py", 9, "main"),
                (LOADER, 700, "__next__"),
                ("/src/train.py", line, "__getitem__"),
            ];
            let stack = machine.run.stack(frames.map(|(file, line, function)| python(file, line, function)));
            machine.compute_in(stack, ns);
        }
        machine.launch(11, 4 * MS);
        machine.read(21, 4);
    });
    assert_eq!(
        finding["other_sources"],
        json!([{"file": "/src/train.py", "line": 30, "function": "__getitem__"}])
    );
    assert!(finding["fix"].as_str().unwrap().contains("num_workers"));
}

#[test]
fn tiny_kernels_cost_the_frameworks_time_too() {
    assert_predicts("launch-bound", 12, |machine, is_bad| match is_bad {
        true => (0..500).for_each(|_| machine.launch(12, US)),
        false => machine.launch(12, 500 * US),
    });
}

#[test]
fn a_program_that_replays_graphs_is_not_told_to_begin() {
    for (graph_kernels, advice) in
        [(0, "Use torch.compile"), (200, "These run outside the program's graphs.")]
    {
        let mut machine = Machine::new(TORCH_KERNEL);
        for _ in 0..50 {
            machine.replay(11, graph_kernels, US);
            (0..100).for_each(|_| machine.launch(12, US));
            machine.read(13, 1024);
        }
        let report = machine.report();
        assert_eq!(named(&report), [("launch-bound", 12)]);
        assert!(report["findings"][0]["fix"].as_str().unwrap().starts_with(advice), "{}", report["findings"]);
    }
}

#[test]
fn a_recompile_costs_the_compilers_time_at_its_line() {
    assert_predicts("recompile", 13, |machine, is_bad| {
        if is_bad {
            machine.compute(13, 50 * MS);
            machine.call(13, BUILD, MS, None);
        }
        machine.launch(13, MS);
        machine.read(21, 64);
    });
}

#[test]
fn recompiles_that_end_early_are_no_cost_of_each_step() {
    let mut machine = Machine::new(TORCH_KERNEL);
    for step in 0..STEPS {
        if step < 6 {
            machine.call(13, BUILD, 50 * MS, None);
        }
        machine.launch(13, MS);
        machine.read(21, 64);
    }
    let report = machine.report();
    assert_eq!(named(&report), [("recompile", 13)]);
    assert_eq!(report["findings"][0]["saving_per_step_ns"], Value::Null);
    assert!(report["findings"][0]["what"].as_str().unwrap().ends_with("5 more times early in the run."));
}

#[test]
fn prebuilt_kernels_that_are_loaded_at_their_first_use_are_no_recompile() {
    let findings = |name: &str| {
        let (mut machine, load) = (Machine::new(TORCH_KERNEL), FunctionId(8));
        machine
            .run
            .script
            .events
            .push(Event::Function(load, Function { name: name.into(), role: Role::Build }));
        for kernel in 0..10 {
            machine.kernel = machine.run.script.add_kernel(&format!("sample_{kernel}"), None);
            machine.call(13, load, 5 * MS, None);
            machine.launch(13, 20 * MS);
            machine.read(13, 64);
        }
        machine.report()["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|row| row["rule"] == "recompile")
            .count()
    };
    assert_eq!((findings("cuModuleLoadData"), findings("cuLibraryLoadData")), (1, 0));
}

#[test]
fn one_long_gap_has_no_saving_for_each_step() {
    let mut machine = run(0, train);
    machine.read(21, 64);
    machine.compute(30, 100 * MS);
    (0..STEPS).for_each(|_| train(&mut machine));
    let report = machine.report();
    assert_eq!(named(&report), [("idle-gap", 30)]);
    assert_eq!(
        (report["steps"].is_null(), &report["findings"][0]["saving_per_step_ns"]),
        (false, &Value::Null)
    );
}

#[test]
fn a_build_that_reaches_into_a_window_saves_no_more_than_the_window() {
    let mut machine = Machine::new("solve");
    machine.call(3, BUILD, 9000 * MS, None);
    let mut script = machine.finish();
    script.end.window = Some(span(1000 * MS, 3000 * MS));
    assert_eq!(crate::findings::figures(&script.summary()), json!([["startup-builds", 1, 3000 * MS]]));
}

#[test]
fn a_line_that_idles_only_before_the_steps_does_not_lead_your_code() {
    let mut machine = Machine::new(TORCH_KERNEL);
    machine.read(5, 64);
    machine.compute(6, 1000 * MS);
    (0..STEPS).for_each(|_| train(&mut machine));
    let lines = machine.report()["lines"].as_array().unwrap().clone();
    assert_eq!((&lines[0]["line"], &lines[3]["line"]), (&json!(11), &json!(6)));
    assert!(lines[3]["idle_ns"].as_i64().unwrap() > 990 * MS);
}

#[test]
fn a_first_step_that_imports_and_loads_much_is_no_finding() {
    let mut machine = Machine::new(TORCH_KERNEL);
    machine.launch(5, US);
    machine.compute(6, 100 * MS);
    for layer in 0..20 {
        machine.kernel = machine.run.script.add_kernel(&format!("layer_{layer}"), None);
        machine.call(11, BUILD, 2 * MS, None);
        machine.launch(11, US);
    }
    (0..100).for_each(|_| train(&mut machine));
    assert_eq!(named(&machine.report()), []);
}

#[test]
fn builds_at_start_up_are_a_finding_if_they_are_many_and_much_of_the_run() {
    let report = |builds: usize, steps: usize| {
        let mut machine = Machine::new("solve");
        (0..builds).for_each(|_| machine.call(3, BUILD, 100 * MS, None));
        (0..steps).for_each(|_| machine.launch(11, 10 * MS));
        machine.report()
    };
    let slow = report(8, 20);
    assert_eq!(named(&slow), [("startup-builds", 3)]);
    assert_eq!(
        (&slow["findings"][0]["saving_ns"], &slow["findings"][0]["saving_per_step_ns"]),
        (&json!(800 * MS), &Value::Null)
    );
    assert_eq!((named(&report(1, 20)), named(&report(8, 400))), (vec![], vec![]));
}

#[test]
fn two_lines_with_one_mistake_do_not_hide_each_other() {
    let slow_code = run(0, |machine| {
        machine.compute(30, 20 * MS);
        machine.compute(31, 10 * MS);
        machine.launch(11, MS);
        machine.read(21, 64);
    });
    assert_eq!(named(&slow_code.report()), [("idle-gap", 30), ("idle-gap", 31)]);

    // The second read finds nothing to wait for, until the first is gone.
    let reads = run(0, |machine| {
        train(machine);
        machine.read(21, 4);
        machine.read(22, 4);
    });
    let summary = reads.finish().summary();
    assert_eq!(named(&json(&summary)), [("scalar-reads", 21)]);
    assert!(table(&summary, &Options::default(), 400).contains("Also at train.py:22."));
}

#[test]
fn the_hosts_own_code_and_a_call_in_one_gap_are_both_counted_and_small_waste_is_added_up() {
    let report = |own_ns| {
        let step = |machine: &mut Machine| {
            machine.compute(30, own_ns);
            let scratch = machine.allocate(10, 1 << 20);
            machine.launch(10, 10 * MS);
            machine.read(21, 64);
            machine.free(24, scratch);
        };
        run(0, step).report()
    };
    assert_eq!(named(&report(4 * MS)), [("idle-gap", 30), ("alloc-churn", 24)]);
    let small = report(70 * US);
    assert_eq!(named(&small), [("alloc-churn", 24)]);
    assert_eq!(small["findings_minor_ns"].as_i64().unwrap() / US, (STEPS - 1) * 76);
}

#[test]
fn the_worst_range_has_most_of_a_gap_wherever_in_it_and_whatever_its_number() {
    let mut machine = Machine::new("solve");
    for step in 0..STEPS {
        for (name, ns) in [("log", 4 * MS), ("tick", 2 * MS), ("load", 5 * MS)] {
            machine.range(&format!("{name} {step}"), |machine| machine.compute(30, ns));
        }
        machine.launch(11, US);
    }
    assert_eq!(machine.report()["findings"][0]["range"], "load");
}

#[test]
fn a_window_has_findings_by_its_own_length() {
    let mut script = run(0, |machine| synced(machine, true)).finish();
    script.end.window = Some(Span { start: script.start.time, end: script.end.time });
    script.end.time = span(1_000_000 * MS, 0).start;
    assert_eq!(named(&json(&script.summary())), [("needless-sync", 20)]);
}

#[test]
fn a_collective_is_exposed_while_nothing_computes_and_can_hide_only_behind_computation() {
    let saving = |compute_ms: i64, overlap_ms: i64| {
        let mut script = Script::new(10 * (compute_ms + 4) * MS);
        let [compute, reduce] =
            ["gemm", "ncclDevKernel_AllReduce_Sum_f32"].map(|name| script.add_kernel(name, None));
        script.add_queue(0, None, None);
        for at in (0..10).map(|step| step * (compute_ms + 4 - overlap_ms)) {
            for (queue, kernel, from, ms) in
                [(0, compute, at, compute_ms), (1, reduce, at + compute_ms - overlap_ms, 4)]
            {
                script.queue = QueueId(queue);
                script.launch(kernel, from * MS + 5 * US, ms * MS);
            }
        }
        crate::findings::figures(&script.summary())
    };
    assert_eq!(saving(6, 1), json!([["exposed-communication", 10, 30 * MS]]));
    assert_eq!(saving(2, 0), json!([["exposed-communication", 10, 20 * MS]]));
    assert_eq!(saving(6, 4), json!([]));
}

/// Compares the first finding of a CUDA program under the profiler with what its twin gains under none.
fn assert_predicts_unprofiled(rule: &str, step: impl Fn(&mut Machine, bool)) {
    let mut profiled = run(0, |machine| {
        machine.overhead_ns = 2 * US;
        step(machine, true)
    })
    .finish();
    // Half of that is CUPTI's, which the trace does not show.
    profiled.end.tracing_ns = profiled.end.tracing_ns.map(|ns| ns / 2);
    for event in &mut profiled.events {
        if let Event::Device(_, device) = event {
            device.api = "CUDA".into();
        }
    }
    let finding = &json(&profiled.summary())["findings"][0];
    let [bad_ns, mended_ns] =
        [true, false].map(|is_bad| run(0, |machine| step(machine, is_bad)).finish().end.time.0 as f64);
    let ratio = finding["saving_ns"].as_f64().unwrap() / (bad_ns - mended_ns);
    assert!(
        finding["rule"] == rule && (0.85..1.15).contains(&ratio),
        "{ratio} of the true saving: {finding}"
    );
}

#[test]
fn a_wait_that_tracing_has_shortened_saves_its_whole_length() {
    for rule in ["needless-sync", "scalar-reads"] {
        assert_predicts_unprofiled(rule, |machine, is_bad| {
            machine.compute(9, 400 * US);
            (0..60).for_each(|_| machine.launch(10, 12 * US));
            match rule {
                "needless-sync" if is_bad => machine.sync(20),
                _ if is_bad => machine.read(20, 4),
                _ => {}
            }
        });
    }
}

#[test]
fn a_free_that_waits_for_the_device_makes_good_what_tracing_has_cost() {
    assert_predicts_unprofiled("alloc-churn", |machine, is_bad| {
        let buffer = is_bad.then(|| machine.allocate(9, 1 << 20));
        machine.launch(10, 3 * MS);
        (0..100).for_each(|_| machine.launch(11, 10 * US));
        buffer.into_iter().for_each(|buffer| machine.free(20, buffer));
    });
}

#[test]
fn a_line_whose_rare_large_copies_were_skipped_gets_the_time_of_copies_of_their_size() {
    let mut machine = Machine::new(TORCH_KERNEL);
    for step in 0..10 {
        machine.copy_within(10, 1 << 30, step == 0);
        (0..100).for_each(|at| machine.copy_within(11, 1 << 10, at == 0));
    }
    machine.copy_within(12, 1 << 20, false);
    let report = machine.report();
    let ns_at = |line: u64| {
        let row = report["lines"].as_array().unwrap().iter().find(|row| row["line"] == line).unwrap();
        row["device_ns"].as_u64().unwrap()
    };
    assert_eq!([ns_at(10), ns_at(11)], [10 << 20, 1000]);
    // No copy of the last one's size was timed, so the totals are known to lack it.
    let (copies, device) = (&report["copies"][0], &report["devices"][0]);
    assert_eq!((&copies["total_ns"], &copies["count"]), (&json!((10 << 20) + 1000), &json!(1011)));
    assert_eq!((&device["timed"], &device["not_sampled"]), (&json!(11), &json!(999)));
}
