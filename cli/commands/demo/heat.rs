//! What the demo computes, whatever the API: heat spreading over a plate whose opposite edges join.

use std::io::{self, Write};

use anyhow::{Result, ensure};

use crate::device::{Command, Device, Kernel, Launch, Queue};

/// The plate's side, in cells.
const SIDE: usize = 512;
const ROUNDS: usize = 10;
/// Even, so that a round ends in the buffer where it began.
const STEPS_PER_ROUND: usize = 20;

/// Runs the simulation and checks it: spreading neither makes nor destroys heat.
pub fn run(device: &dyn Device) -> Result<()> {
    // Only even rows are heated, so heat in an odd one proves that it spread.
    let heat_of = |cell: usize| if (cell / SIDE).is_multiple_of(2) { (cell % 7) as f32 } else { 0.0 };
    let heaters: Vec<f32> = (0..SIDE * SIDE).map(heat_of).collect();
    let total = |cells: &[f32]| cells.iter().copied().map(f64::from).sum::<f64>();
    let name = device.describe().name.escape_debug();

    for (round, rows) in (1..).zip(simulate(&mut *device.start()?, &heaters)?) {
        let (found, expected) = (total(&rows), total(&heaters) * f64::from(round));
        ensure!(
            (found / expected - 1.0).abs() < 1e-3 && rows.iter().all(|&row| row > 0.0),
            "{name} computed a wrong result in round {round}: {found} units of heat, of {expected}"
        );
    }
    let steps = ROUNDS * STEPS_PER_ROUND;
    writeln!(io::stdout(), "Spread heat over a {SIDE}x{SIDE} plate for {steps} steps: results are correct.")?;
    Ok(())
}

/// Starts from a cold plate, and returns the sum of each row after each round.
fn simulate(queue: &mut dyn Queue, heaters: &[f32]) -> Result<Vec<Vec<f32>>> {
    let (plate, spare) = (queue.allocate(heaters.len())?, queue.allocate(heaters.len())?);
    let sums = queue.allocate(SIDE)?;
    let launch = |kernel, from, to, rows| Command::Launch(Launch { kernel, from, to, size: [SIDE, rows] });

    queue.submit(Command::Zero(plate))?;
    let mut rounds = vec![vec![0.0; SIDE]; ROUNDS];
    for rows in &mut rounds {
        queue.submit(Command::Write(heaters, spare))?;
        queue.submit(launch(Kernel::AddHeat, spare, plate, SIDE))?;
        for _ in 0..STEPS_PER_ROUND / 2 {
            queue.submit(launch(Kernel::Diffuse, plate, spare, SIDE))?;
            queue.submit(launch(Kernel::Diffuse, spare, plate, SIDE))?;
        }
        queue.submit(launch(Kernel::SumRows, plate, sums, 1))?;
        queue.finish()?;
        queue.submit(Command::Read(sums, rows))?;
    }
    Ok(rounds)
}
