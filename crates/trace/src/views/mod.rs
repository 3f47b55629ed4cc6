//! Observers that show a run: at one moment, as a list of events, or in Perfetto.

mod events;
mod filter;
mod perfetto;
mod snapshot;
mod state_at;

use std::io::{self, BufWriter, Write};

pub use events::{EventList, Style};
pub use filter::Filter;
pub use perfetto::Perfetto;
pub use snapshot::{InFlight, Phase, Reserved, Running, Snapshot, VmState, Waiting};
pub use state_at::StateAt;

/// Buffered output that keeps its first error until the end, since an observer cannot fail.
struct Output<W: Write>(io::Result<BufWriter<W>>);

impl<W: Write> Output<W> {
    fn new(out: W) -> Self {
        Self(Ok(BufWriter::with_capacity(1 << 16, out)))
    }

    fn write(&mut self, write: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>) {
        if let Ok(out) = &mut self.0
            && let Err(error) = write(out)
        {
            self.0 = Err(error);
        }
    }

    fn finish(mut self) -> io::Result<W> {
        self.write(Write::flush);
        self.0?.into_inner().map_err(io::IntoInnerError::into_error)
    }
}

/// The last of the user's times that belongs to the instant `time`, in a run with that `origin`.
fn instant_end(origin: f64, time: f64) -> f64 {
    time.max(origin + makespan_kernel::instant_end(time - origin))
}
