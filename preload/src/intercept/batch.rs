//! Names a sequence of commands that is timed as one, for the kernels in it.

/// A name lists this many kernels.
const NAMED_KERNELS: usize = 4;

#[derive(Default)]
pub struct Launches {
    count: u64,
    /// The first distinct kernels, and one more if there are others.
    kernels: Vec<Vec<u8>>,
}

impl Launches {
    pub fn add(&mut self, kernel: Vec<u8>) {
        self.count += 1;
        if self.kernels.len() <= NAMED_KERNELS && !self.kernels.contains(&kernel) {
            self.kernels.push(kernel);
        }
    }

    /// `what` is the API's word for the sequence.
    pub fn name(&self, what: &str) -> Vec<u8> {
        let mut kernels: Vec<_> = self.kernels.iter().map(|name| String::from_utf8_lossy(name)).collect();
        if let Some(other) = kernels.get_mut(NAMED_KERNELS) {
            *other = "...".into();
        }
        match self.count {
            0 => what.into(),
            1 => format!("{what}: {}", kernels[0]).into(),
            count => format!("{what} of {count} launches: {}", kernels.join(", ")).into(),
        }
    }
}
