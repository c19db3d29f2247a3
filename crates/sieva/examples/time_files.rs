//! Extracts the files listed on standard input three times, and prints the best time in seconds.

use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    sieva::worker_main(sieva::Registry::builtin());

    let paths = std::io::stdin().lines().collect::<Result<Vec<_>, _>>()?;
    let mut best = Duration::MAX;
    for _ in 0..3 {
        let start = Instant::now();
        paths.iter().try_for_each(|path| sieva::extract(path).map(drop))?;
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64());
    Ok(())
}
