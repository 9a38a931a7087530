//! Checks device times against the host's clock and against each other, by bounds that hold on any busy machine.

use xpuprof_report::model::units::{count, duration};

use super::results::{LONG_KERNEL_NS, Submission};
use super::traced::Times;
use crate::device::Timestamps;
use crate::diagnostics::checks::{DURATION_NS, PLACE_NS, RATE_PPM};

fn shown(ns: f64) -> String {
    format!("{}{}", if ns < 0.0 { "-" } else { "" }, duration(ns.abs().round() as u64))
}

/// Why the program's own timestamps cannot be true. The tracer has no part in this.
pub fn fault_in_own(submissions: &[Submission], are_kernels: bool) -> Option<String> {
    let all =
        || submissions.iter().flat_map(|submission| submission.own.iter().map(move |&own| (own, submission)));
    // A command started no sooner than its submission, and at most this much later.
    let slack = |(own, submission): (Timestamps, &Submission)| {
        (submission.host_ns[1] - submission.host_ns[0]) as f64 - own.duration_ns()
    };
    let allowed = |ns: f64| PLACE_NS as f64 + ns.abs() * RATE_PPM / 1e6;
    for one @ (own, submission) in all() {
        let lasted = signed_ns(own, own.start, own.end);
        if lasted < 0.0 {
            return Some("its own timestamps make a command end before it starts".into());
        }
        if -slack(one) > allowed(lasted) {
            return Some(format!(
                "its own timestamps make a command last {}, in a wait of {}",
                shown(lasted),
                shown(slack(one) + lasted)
            ));
        }
        if are_kernels && submission.is_long && lasted < LONG_KERNEL_NS {
            return Some(format!("its own timestamps make a long kernel last only {}", shown(lasted)));
        }
    }
    let tightest @ (anchor, anchored) = all().min_by(|&a, &b| slack(a).total_cmp(&slack(b)))?;
    all().find_map(|one @ (own, submission)| {
        // From the earlier start to the later, and the least and the most that the host's clock allows for that.
        let host = submission.host_ns[0] as f64 - anchored.host_ns[0] as f64;
        let sign = if host < 0.0 { -1.0 } else { 1.0 };
        let device = sign * signed_ns(own, anchor.start, own.start);
        let [a, b] = [host - slack(tightest), host + slack(one)].map(|ns| sign * ns);
        let (word, bound) = match (a.min(b), a.max(b)) {
            (least, _) if device < least - allowed(least) => ("least", least),
            (_, most) if device > most + allowed(most) => ("most", most),
            _ => return None,
        };
        let [device, bound] = [device, bound].map(shown);
        Some(format!("its own timestamps moved by {device} in at {word} {bound} of the host's clock"))
    })
}

/// From one reading of a counter to another, the shorter way round.
fn signed_ns(counter: Timestamps, from: u64, to: u64) -> f64 {
    let [forward, backward] = [counter.ns_between(from, to), counter.ns_between(to, from)];
    if forward <= backward { forward } else { -backward }
}

pub fn untimed(traced: &[Vec<Times>]) -> Option<String> {
    let all = || traced.iter().flatten();
    let why =
        serde_json::to_string(&all().find_map(|times| times.err())?).expect("a reason always serialises");
    let [untimed, all] =
        [all().filter(|times| times.is_err()).count(), all().count()].map(|n| count(n as u64));
    Some(format!("{untimed} of {all} commands have no device time, the first as {}", why.trim_matches('"')))
}

/// The most by which a traced duration differs from the program's own event's, or why the trace is wrong.
pub fn compare_durations(
    submissions: &[Submission],
    traced: &[Vec<Times>],
    are_kernels: bool,
) -> Result<Option<f64>, String> {
    let mut worst = None::<f64>;
    for (submission, times) in submissions.iter().zip(traced) {
        let mut spans: Vec<_> = times.iter().flatten().collect();
        spans.sort();
        let mut durations: Vec<_> = spans.iter().map(|[start, end]| (end - start) as f64).collect();
        let is_too_short = |&&ns: &&f64| are_kernels && submission.is_long && ns < LONG_KERNEL_NS;
        if let Some(&ns) = durations.iter().find(is_too_short) {
            return Err(format!("the trace makes a long kernel last only {}", shown(ns)));
        }
        // Commands may overlap, so which is which is not known, and they are paired by length.
        let mut durations = durations.split_off(durations.len().saturating_sub(submission.own.len()));
        let mut own: Vec<_> = submission.own.iter().map(|own| own.duration_ns()).collect();
        durations.sort_by(f64::total_cmp);
        own.sort_by(f64::total_cmp);
        for (traced, own) in durations.into_iter().zip(own) {
            let difference = (traced - own).abs();
            if difference > DURATION_NS + own / 1000.0 {
                return Err(format!(
                    "a command of {} by its own event lasts {} in the trace",
                    shown(own),
                    shown(traced)
                ));
            }
            worst = Some(worst.unwrap_or(0.0).max(difference));
        }
    }
    Ok(worst)
}

pub fn misplaced(submissions: &[Submission], traced: &[Vec<Times>]) -> Option<String> {
    let excesses = submissions.iter().zip(traced).flat_map(|(submission, times)| {
        let [before, after] = submission.host_ns.map(|ns| ns as i64);
        times.iter().flatten().map(move |[start, end]| (before - start).max(end - after))
    });
    let worst = excesses.max().filter(|&worst| worst > PLACE_NS)?;
    Some(format!("a command lies {} outside its call and its wait on the host's clock", shown(worst as f64)))
}

#[cfg(test)]
mod tests {
    use xpuprof_report::model::event::Untimed;

    use super::*;

    const MS: i64 = 1_000_000;

    /// Two long launches of 1 ms, 200 ms apart, on a 32-bit counter that wraps between them.
    fn launches() -> (Vec<Submission>, Vec<Vec<Times>>) {
        let launch = |at: i64| {
            let span = [at + 10_000, at + 10_000 + MS];
            let [start, end] = span.map(|ns| (ns as u64 / 100 + 0xffff_0000) & 0xffff_ffff);
            let own = vec![Timestamps { start, end, ticks_per_second: 10_000_000, bits: 32 }];
            let host_ns = [at as u64, (at + MS + 20_000) as u64];
            (Submission { commands: 1, is_long: true, host_ns, own }, vec![Ok(span)])
        };
        [0, 200 * MS].map(launch).into_iter().unzip()
    }

    #[test]
    fn own_timestamps_must_fit_the_hosts_clock() {
        let moved = |by: [i64; 2]| {
            let (mut submissions, _) = launches();
            let own = &mut submissions[1].own[0];
            (own.start, own.end) =
                (own.start.wrapping_add_signed(by[0] / 100), own.end.wrapping_add_signed(by[1] / 100));
            fault_in_own(&submissions, true).unwrap_or_default()
        };
        assert_eq!([moved([0; 2]), moved([MS / 2; 2]), moved([-MS / 2; 2])], ["", "", ""]);
        assert!(moved([MS; 2]).contains("in at most") && moved([-MS; 2]).contains("in at least"));
        assert!(moved([0, MS]).contains("last 2.00 ms") && moved([0, -2 * MS]).contains("before it starts"));
        assert!(moved([0, 1000 - MS]).contains("only 1.00 µs"));
    }

    #[test]
    fn each_kind_of_wrong_traced_time_is_found() {
        let moved = |by: [i64; 2], has_own: bool| {
            let (mut submissions, mut traced) = launches();
            submissions[1].own.truncate(has_own.into());
            traced[1][0] = traced[1][0].map(|[start, end]| [start + by[0], end + by[1]]);
            (compare_durations(&submissions, &traced, true).ok(), misplaced(&submissions, &traced).is_some())
        };
        assert_eq!(moved([0, 300], true), (Some(Some(300.0)), false));
        assert_eq!(moved([0, -4000], true), (None, false));
        assert_eq!(moved([MS - 2000, 0], false), (None, false));
        assert_eq!([moved([-200_000; 2], true), moved([200_000; 2], false)], [(Some(Some(0.0)), true); 2]);
        let one_untimed = untimed(&[vec![Ok([0, 1]), Err(Untimed::BadStamps)]]).unwrap();
        assert_eq!(one_untimed, "1 of 2 commands have no device time, the first as bad_stamps");
    }
}
