//! A latency and a bandwidth that stand for mean times at several sizes.

/// Times are weighted as if none were shorter than this many seconds.
const SHORTEST_TIME: f64 = 1e-15;

/// The time of a message as `latency + bytes / bandwidth`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Line {
    /// Seconds, 0 or more.
    pub latency: f64,
    /// Bytes per second; infinite with one size, or if times do not grow with size.
    pub bandwidth: f64,
}

impl Line {
    /// The least-squares line through pairs of bytes and seconds, if there are any.
    ///
    /// Each is weighted by 1 / its time, so that short messages settle the latency and long ones
    /// the bandwidth.
    pub fn through(points: &[(u64, f64)]) -> Option<Self> {
        let origin = points.first()?.0 as f64;
        let sum = |term: &dyn Fn(f64, f64) -> f64| -> f64 {
            let weighted =
                |&(bytes, time): &(u64, f64)| term(bytes as f64, time) / time.max(SHORTEST_TIME);
            points.iter().map(weighted).sum()
        };
        let weight = sum(&|_, _| 1.0);
        let mid_bytes = origin + sum(&|bytes, _| bytes - origin) / weight;
        let mid_time = sum(&|_, time| time) / weight;
        let slope = sum(&|bytes, time| (bytes - mid_bytes) * (time - mid_time))
            / sum(&|bytes, _| (bytes - mid_bytes) * (bytes - mid_bytes));
        let latency = mid_time - slope * mid_bytes;
        Some(if slope.is_nan() || slope <= 0.0 {
            Self { latency: mid_time, bandwidth: f64::INFINITY }
        } else if latency < 0.0 {
            let bandwidth = sum(&|bytes, _| bytes * bytes) / sum(&|bytes, time| bytes * time);
            Self { latency: 0.0, bandwidth }
        } else {
            Self { latency, bandwidth: 1.0 / slope }
        })
    }

    /// The seconds that a message of this size takes.
    pub fn time(self, bytes: f64) -> f64 {
        self.latency + bytes / self.bandwidth
    }
}
