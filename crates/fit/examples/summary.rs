//! Prints what is found in a file of message times, and how long reading and fitting took.

use std::error::Error;
use std::path::PathBuf;
use std::time::Instant;

use makespan_fit::{Measurements, fit, read_times};
use makespan_workload::Limits;

fn main() -> Result<(), Box<dyn Error>> {
    let path = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: summary FILE")?);
    let start = Instant::now();
    let series = match read_times(&path, None, &Limits::default()).map_err(|e| e.to_string())? {
        Measurements::Messages(series) => series,
        Measurements::Means(means) => {
            println!("{}: {} sizes, {:?}", means.benchmark, means.means.len(), means.line);
            return Ok(());
        }
    };
    let reading = start.elapsed();
    let fits = fit(&series).map_err(|error| error.to_string())?;
    eprintln!("read in {reading:?}, fitted in {:?}", start.elapsed() - reading);
    for size in &fits.sizes {
        let (best, kind) = (&size.laws.best, size.recommended().kind);
        print!("{} bytes, {} times: ", size.bytes, size.observed.n);
        println!("{} with log-likelihood {:.3}; recommended: {kind}", best.law.kind(), best.loglik);
        size.warnings().iter().for_each(|warning| println!("  {warning}"));
    }
    Ok(())
}
