//! This run's rank in an MPI, Slurm or torchrun job, from the variables that the launcher sets.

use xpuprof_report::model::event::Rank;

struct Launcher {
    rank: &'static str,
    /// Where the number of ranks may be, best first.
    sizes: &'static [&'static str],
    /// The variable that has to be set as well, where the rank's name is too common to go by.
    proof: Option<&'static str>,
}

const SLURM_RANK: &str = "SLURM_PROCID";
const PMIX_RANK: &str = "PMIX_RANK";

/// Innermost first: torchrun is started by mpirun or srun, and mpirun inside a Slurm job.
const LAUNCHERS: &[Launcher] = &[
    Launcher { rank: "RANK", sizes: &["WORLD_SIZE"], proof: Some("TORCHELASTIC_RUN_ID") },
    Launcher { rank: "OMPI_COMM_WORLD_RANK", sizes: &["OMPI_COMM_WORLD_SIZE"], proof: None },
    Launcher { rank: "PMI_RANK", sizes: &["PMI_SIZE"], proof: None },
    Launcher { rank: "PALS_RANKID", sizes: &[], proof: None },
    Launcher { rank: PMIX_RANK, sizes: &[], proof: None },
    Launcher { rank: SLURM_RANK, sizes: &["SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"], proof: None },
    Launcher { rank: "RANK", sizes: &["WORLD_SIZE"], proof: Some("WORLD_SIZE") },
];

/// `None` unless the job has, or may have, more than one rank.
pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Option<Rank> {
    let number = |name: &str| variable(name)?.parse::<u32>().ok();
    // sbatch gives the script itself rank 0 and the job's task count, though only one copy of it runs.
    let in_batch_script = variable("SLURM_JOB_ID").is_some() && variable("SLURM_STEP_ID").is_none();
    let applies = |launcher: &&Launcher| launcher.proof.is_none_or(|name| variable(name).is_some());
    // Open MPI and srun speak PMIx too, and their own variables also tell the number of ranks.
    let echoes_pmix = |other: &Launcher| {
        let knows_more = !(other.sizes.is_empty() || other.rank == SLURM_RANK && in_batch_script);
        knows_more && number(other.rank) == number(PMIX_RANK)
    };
    let is_echoed = LAUNCHERS.iter().filter(applies).any(echoes_pmix);
    LAUNCHERS.iter().filter(applies).filter(|launcher| !(launcher.rank == PMIX_RANK && is_echoed)).find_map(
        |launcher| {
            let rank = number(launcher.rank)?;
            let world_size = launcher.sizes.iter().find_map(|name| number(name));
            let alone =
                world_size == Some(1) || (launcher.rank == SLURM_RANK && in_batch_script && rank == 0);
            (!alone && world_size.is_none_or(|size| rank < size)).then_some(Rank { rank, world_size })
        },
    )
}

/// Whether a launcher puts the rank in the variable of this name.
pub fn is_rank_variable(name: &[u8]) -> bool {
    LAUNCHERS.iter().any(|launcher| launcher.rank.as_bytes() == name)
}
