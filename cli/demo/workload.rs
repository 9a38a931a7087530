//! What the demo computes, whatever the API: heat spreading over a plate whose opposite edges join.

use std::io::{self, Write};

use anyhow::{Result, ensure};

/// The plate's side, in cells.
pub const SIDE: usize = 512;
pub const ROUNDS: usize = 10;
/// Even, so that a round ends in the buffer where it began.
pub const STEPS_PER_ROUND: usize = 20;
/// The kernels, in OpenCL C.
pub const SOURCE: &str = include_str!("heat.cl");

pub trait Device {
    fn name(&self) -> &str;

    fn is_gpu(&self) -> bool;

    /// Starts from a plate of zeroes. Each round runs `add_heat` with `heaters`, then the steps of `diffuse`,
    /// then `sum_rows`. Returns those sums, round by round.
    fn simulate(&self, heaters: &[f32]) -> Result<Vec<Vec<f32>>>;
}

/// Runs the simulation and checks it: spreading neither makes nor destroys heat.
pub fn run(device: &dyn Device) -> Result<()> {
    // Only even rows are heated, so heat in an odd one proves that it spread.
    let heat_of = |cell: usize| if (cell / SIDE).is_multiple_of(2) { (cell % 7) as f32 } else { 0.0 };
    let heaters: Vec<f32> = (0..SIDE * SIDE).map(heat_of).collect();
    let total = |cells: &[f32]| cells.iter().copied().map(f64::from).sum::<f64>();

    for (round, rows) in (1..).zip(device.simulate(&heaters)?) {
        let (found, expected) = (total(&rows), total(&heaters) * f64::from(round));
        ensure!(
            (found / expected - 1.0).abs() < 1e-3 && rows.iter().all(|&row| row > 0.0),
            "{} computed a wrong result in round {round}: {found} units of heat, of {expected}",
            device.name()
        );
    }
    let (steps, name) = (ROUNDS * STEPS_PER_ROUND, device.name().escape_debug());
    writeln!(
        io::stdout(),
        "Spread heat over a {SIDE}x{SIDE} plate for {steps} steps on {name}: results are correct."
    )?;
    Ok(())
}
