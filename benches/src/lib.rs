//! What the benchmarks share: the replies, and a fair way to time rivals.

pub mod awkward;
pub mod quotes;
pub mod replies;

use std::hint::black_box;
use std::time::{Duration, Instant};

/// One rival's work.
pub type Work<'a> = Box<dyn FnMut() + 'a>;

/// `run` as work whose result the optimizer must make.
pub fn work<'a, T>(mut run: impl FnMut() -> T + 'a) -> Work<'a> {
    Box::new(move || drop(black_box(run())))
}

/// The seconds that each work takes: its best of `rounds` batches. The works take turns, so noise hits all alike.
pub fn race(rounds: usize, works: &mut [Work<'_>]) -> Vec<f64> {
    let batch = |work: &mut Work<'_>| {
        let (start, mut runs) = (Instant::now(), 0_u32);
        while start.elapsed() < Duration::from_millis(5) {
            // Doubling keeps the clock out of short work.
            let more = runs.max(1);
            (0..more).for_each(|_| work());
            runs += more;
        }
        start.elapsed().as_secs_f64() / f64::from(runs)
    };
    let mut best = vec![f64::MAX; works.len()];
    for _ in 0..rounds {
        best.iter_mut()
            .zip(&mut *works)
            .for_each(|(best, work)| *best = best.min(batch(work)));
    }
    best
}
