//! Steps are found in streams with no marks. The simulation knows where each really ended.

use proptest::prelude::*;
use serde_json::Value;
use xpuprof_report::analysis::steps::StepTracker;
use xpuprof_report::model::event::*;
use xpuprof_report::model::stacks::StackTree;

use crate::loops::*;
use crate::script::*;

fn steps(program: &mut Program) -> Value {
    json(&program.summary())["steps"].take()
}

/// Within one step, and 3% at the median of those after `warmup`.
#[track_caller]
fn assert_right(steps: &Value, ends: &[i64], warmup: usize) {
    let mut walls: Vec<_> =
        ends[warmup.saturating_sub(1)..].windows(2).map(|pair| pair[1] - pair[0]).collect();
    walls.sort_unstable();
    let (count, p50) = (steps["count"].as_u64().expect("steps"), steps["p50_ns"].as_f64().unwrap());
    assert!(count.abs_diff(ends.len() as u64) <= 1, "{count} steps for {}", ends.len());
    let medians = walls[(walls.len() - 1) / 2] as f64 * 0.97..=walls[walls.len() / 2] as f64 * 1.03;
    assert!(medians.contains(&p50), "{p50} for {medians:?}");
    let parts = steps["mean"].as_object().unwrap().values().map(|ns| ns.as_u64().unwrap());
    assert_eq!(parts.sum::<u64>(), steps["mean_ns"]);
}

fn trainings() -> impl Strategy<Value = Training> {
    let shape = (12..40usize, 1..8usize, 2..5usize, prop_oneof![Just(1), 2..=4usize], 0..2000i64);
    let reads = prop_oneof![Just(0), Just(1), 2..=64usize];
    let breaks = (0..4usize, reads, any::<bool>(), prop::option::of((5..11usize, 1..5usize)));
    (shape, breaks).prop_map(|((steps, layers, kernels, micro_batches, loading), breaks)| {
        let (warmup, reads, slices, evaluation) = breaks;
        Training {
            steps,
            layers,
            kernels,
            micro_batches,
            loading_ns: loading * US,
            warmup,
            reads,
            slices,
            evaluation,
        }
    })
}

proptest! {
    #![proptest_config(crate::seeded(96))]

    #[test]
    fn training_has_its_steps_whatever_breaks_the_period(training in trainings()) {
        let mut program = Program::new();
        training.run(&mut program);
        let steps = steps(&mut program);
        assert_right(&steps, &program.step_ends, training.warmup);
        prop_assert_eq!(&steps["source"], "detected");
        prop_assert!(steps["warmup"].as_u64().unwrap().abs_diff(training.warmup as u64) <= 1);
    }

    #[test]
    fn one_step_has_no_steps_however_its_layers_repeat(
        layers in 2..100usize, kernels in 1..12usize, trains: bool, waits_at_each: bool,
    ) {
        let mut program = Program::new();
        program.copy(Direction::HostToDevice, 50 * US);
        program.pass("forward", layers, kernels);
        if trains {
            program.pass("backward", layers, kernels);
            for _ in 0..layers {
                program.launch("adam", 5 * US);
                waits_at_each.then(|| program.read());
            }
        }
        program.read();
        prop_assert_eq!(steps(&mut program), Value::Null);
    }
}

proptest! {
    #![proptest_config(crate::seeded(16))]

    #[test]
    fn two_interleaved_processes_each_have_their_own(first in trainings(), second in trainings()) {
        let mut program = Program::new();
        first.run(&mut program);
        let first_ends = program.fork();
        second.run(&mut program);
        let steps = steps(&mut program);
        let of = |pid: u32| steps["processes"].as_array().unwrap().iter().find(|row| row["pid"] == pid).unwrap();
        assert_right(of(41), &first_ends, first.warmup);
        assert_right(of(77), &program.step_ends, second.warmup);
    }

    #[test]
    fn generation_has_a_step_for_each_token(tokens in 12..40usize, layers in 2..30usize, requests in 1..4usize) {
        let mut program = Program::new();
        for _ in 0..requests {
            program.pass("prefill", layers, 4);
            for token in 0..tokens {
                program.pass("decode", layers, 4);
                // Its kernel is chosen by the length of the text.
                program.launch(&format!("attention_{token}"), 30 * US);
                program.read();
                program.end_step();
            }
        }
        assert_right(&steps(&mut program), &program.step_ends, 0);
    }

    #[test]
    fn launches_at_random_have_no_steps(kernels in 4..40i64, waits_every in 1..20i64) {
        let mut program = Program::new();
        for _ in 0..1000 {
            let name = format!("k{}", program.below(kernels));
            program.launch(&name, 10 * US);
            (program.below(waits_every) == 0).then(|| program.wait());
        }
        prop_assert_eq!(steps(&mut program), Value::Null);
    }
}

#[test]
fn a_solver_that_never_waits_goes_at_the_pace_of_its_device() {
    let mut program = Program::new();
    program.launch("assemble", MS);
    for _ in 0..500 {
        ["stencil", "boundary"].iter().for_each(|name| program.launch(name, 200 * US));
        program.end_step();
    }
    assert!(program.now < program.free / 10, "the host is far ahead");
    program.launch("norm", 10 * US);
    program.read();
    assert_right(&steps(&mut program), &program.step_ends, 0);
}

#[test]
fn a_step_of_one_kernel_many_times_ends_at_its_wait() {
    let mut program = Program::new();
    for _ in 0..30 {
        (0..200).for_each(|_| program.launch("tiny", 3 * US));
        program.wait();
        program.end_step();
    }
    assert_right(&steps(&mut program), &program.step_ends, 0);
}

/// Passes over 24 equal layers, with no other kernel.
fn bare_layers(kernels: &[&str], passes: usize, between: impl Fn(&mut Program)) -> Program {
    let mut program = Program::new();
    for _ in 0..passes {
        between(&mut program);
        kernels.repeat(24).iter().for_each(|name| program.launch(name, 100 * US));
        program.end_step();
    }
    program
}

#[test]
fn equal_layers_are_told_from_steps_by_a_wait_a_copy_or_a_pause() {
    let breaks: [fn(&mut Program); 4] = [
        Program::wait,
        |program| program.copy(Direction::HostToDevice, 20 * US),
        |program| program.copy(Direction::DeviceToHost, 20 * US),
        |program| program.now += 10 * MS,
    ];
    for between in breaks {
        // The last fills several logs.
        for (kernels, passes) in
            [(&["gemm"][..], 12), (&["flash_fwd", "gemm"], 12), (&["gemm", "relu"], 3000)]
        {
            let mut program = bare_layers(kernels, passes, between);
            assert_right(&steps(&mut program), &program.step_ends, 0);
        }
    }
}

#[test]
fn equal_layers_that_attend_are_no_steps_even_with_nothing_between_passes() {
    assert_eq!(steps(&mut bare_layers(&["flash_fwd", "gemm"], 12, |_| {})), Value::Null);
}

#[test]
fn pauses_at_random_leave_a_solver_its_iterations() {
    let mut program = Program::new();
    for _ in 0..2000 {
        if program.below(30) == 0 {
            program.now = program.free + 2 * MS;
        }
        ["stencil", "boundary"].iter().for_each(|name| program.launch(name, 200 * US));
        program.end_step();
    }
    assert_right(&steps(&mut program), &program.step_ends, 0);
}

#[test]
fn threads_that_only_repeat_a_launch_side_by_side_have_no_steps() {
    // A thread may have the processor for long, or lose it after each launch.
    for (threads, in_a_row, count) in [(1, 1, 8000.into()), (4, 1, Value::Null), (4, 700, Value::Null)] {
        let mut program = Program::new();
        let thread = |id| Thread { process: ProcessId(0), tid: 100 + id, name: "worker".into() };
        program.script.events.extend((2..6).map(|id| Event::Thread(ThreadId(id), thread(id))));
        for launch in 0..8000 {
            program.script.thread = ThreadId(2 + launch / in_a_row % threads);
            program.launch("count", 2 * US);
        }
        assert_eq!(steps(&mut program)["count"], count);
    }
}

#[test]
fn a_wait_after_each_launch_does_not_make_layers_steps() {
    let mut program = Program::new();
    for _ in 0..10 {
        let layers = ["attention", "norm", "mlp"].repeat(24);
        for name in ["embed"].into_iter().chain(layers).chain(["head"]) {
            program.launch(name, 100 * US);
            program.wait();
        }
        program.end_step();
    }
    assert_right(&steps(&mut program), &program.step_ends, 0);
}

#[test]
fn kernels_that_take_turns_by_the_alignment_of_a_text_leave_one_step_for_each_token() {
    for (choice, adds_a_kernel) in [("reduce", false), ("argmax", true)] {
        let mut program = Program::new();
        for token in 0..80 {
            program.pass("decode", 6, 4);
            program.launch(["compare_4", "compare_1", "compare_2", "compare_1"][token % 4], 5 * US);
            (adds_a_kernel && token % 4 == 0).then(|| program.launch("split_k", 5 * US));
            program.launch(choice, 5 * US);
            program.read();
            program.end_step();
        }
        assert_right(&steps(&mut program), &program.step_ends, 0);
    }
}

#[test]
fn layers_that_wait_for_the_choice_of_their_experts_are_no_steps() {
    for (tokens, count) in [(1, Value::Null), (20, 20.into())] {
        let mut program = Program::new();
        for _ in 0..tokens {
            program.launch("embedding", 10 * US);
            for _ in 0..24 {
                ["norm", "flash_fwd", "router"].iter().for_each(|name| program.launch(name, 50 * US));
                program.read();
                ["gemm", "silu", "gemm"].iter().for_each(|name| program.launch(name, 50 * US));
            }
            program.launch("argmax", 10 * US);
            program.read();
        }
        assert_eq!(steps(&mut program)["count"], count);
    }
}

#[test]
fn the_launch_of_a_graph_is_one_step_whatever_repeats_in_it() {
    let mut program = Program::new();
    for _ in 0..50 {
        let (first, submitted) = (program.script.events.len(), span(program.now, 0).start);
        (0..400).for_each(|index| program.launch(["attention", "mlp"][index % 2], 10 * US));
        for event in &mut program.script.events[first..] {
            if let Event::Work(work) = event {
                work.submitted = submitted;
            }
        }
        program.end_step();
    }
    assert_right(&steps(&mut program), &program.step_ends, 0);
}

#[test]
fn a_sampled_run_has_the_same_steps_as_estimates() {
    let training = Training { steps: 100, ..Training::PLAIN };
    let [whole, sampled] = [1, 10].map(|one_in| {
        let mut program = Program::new();
        program.one_in = one_in;
        training.run(&mut program);
        let steps = steps(&mut program);
        assert_right(&steps, &program.step_ends, 0);
        steps
    });
    assert_eq!([&whole["estimated"], &sampled["estimated"]], [false, true]);
    let compute = |steps: &Value| steps["mean"]["compute_ns"].as_f64().unwrap();
    assert!((compute(&sampled) / compute(&whole) - 1.0).abs() < 0.03);
}

#[test]
fn a_long_run_keeps_its_count_through_a_long_evaluation_and_a_bounded_history() {
    let (mut program, training) = (Program::new(), Training { steps: 2500, ..Training::PLAIN });
    training.run(&mut program);
    for _ in 0..5000 {
        program.pass("forward", 4, 3);
        program.read();
    }
    training.run(&mut program);
    let summary = program.summary();
    assert_right(&json(&summary)["steps"], &program.step_ends, 0);
    let found = &summary.runs[0].totals.steps[0];
    assert!((128..=256).contains(&found.history.len()));
    assert_eq!(found.history.iter().map(|bin| bin.wall_ns).sum::<u64>(), found.wall.total_ns);
    assert_eq!(found.history.iter().map(|bin| bin.count).sum::<u64>(), found.wall.count);
}

#[test]
fn asking_during_a_run_tells_of_each_step_once_and_changes_nothing() {
    let mut program = Program::new();
    Training { steps: 2400, ..Training::PLAIN }.run(&mut program);
    let (stacks, mut asked, mut listing) =
        (StackTree::default(), StepTracker::default(), StepTracker::listing());
    let (mut latest, mut heard, mut listed) = (None, Vec::new(), Vec::new());
    for (index, event) in program.script.events.iter().enumerate() {
        [&mut asked, &mut listing].into_iter().for_each(|tracker| tracker.event(event, &stacks));
        if index % 20_000 == 0 {
            let recent = asked.clone().so_far(&stacks).into_iter().flat_map(|watched| watched.recent);
            heard.extend(recent.filter(|step| Some(step.span.start) > latest));
            latest = heard.last().map(|step| step.span.start);
            listing.take_listed(|_, step| listed.push(step));
        }
    }
    assert_eq!(asked.finish(None, &stacks), listing.clone().finish(None, &stacks));
    listing.finish_listed(None, |_, step| listed.push(step));
    assert_eq!(Vec::from_iter(listed.iter().map(|step| step.span.end.0 - ORIGIN)), program.step_ends);
    assert!(heard.len() > 2000);
    assert_eq!(heard, listed[1..=heard.len()]);
}

#[test]
fn a_watch_follows_the_loop_that_is_still_stepping_however_short_it_is() {
    // The last loop is in the first one's log, or has filled logs of its own.
    for (phases, is_marked) in
        [(&[300, 20][..], false), (&[300, 20], true), (&[300, 60, 20], false), (&[5000, 9000], false)]
    {
        let mut program = Program::new();
        for (phase, &steps) in phases.iter().enumerate() {
            let step = |program: &mut Program| {
                program.now += if phase == 0 { 20 * MS } else { 0 };
                program.pass(&format!("phase{phase}"), 4, 3);
                program.read();
                program.end_step();
            };
            for _ in 0..steps {
                if is_marked && phase == 0 { program.range("load step", step) } else { step(&mut program) }
            }
        }
        let (stacks, mut tracker) = (StackTree::default(), StepTracker::default());
        program.script.events.iter().for_each(|event| tracker.event(event, &stacks));

        let [first, last] = &tracker.so_far(&stacks)[..] else { panic!("not two loops in {phases:?}") };
        assert_eq!(
            (first.steps.count.abs_diff(phases[0]) <= 1, first.is_reported, first.is_stepping),
            (true, true, false)
        );
        assert_eq!((last.is_reported, last.is_stepping), (false, true));
        // Its last step may yet grow. Its first ones are gone if they left the log before it was learned.
        assert_eq!(last.steps.steady.end.0 - ORIGIN, program.step_ends[program.step_ends.len() - 2]);
        let steps = phases[phases.len() - 1];
        assert!((if steps < 1000 { steps - 1 } else { steps / 2 }..steps).contains(&last.steps.count));
    }
}
