//! Files of times, as people and programs write them.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use makespan_fit::{Benchmark, Measurements, Series};
use makespan_model::units::{Dimension, Unit};

use crate::support::{assert_within, read_in};

pub(crate) const TABLE: &str = "bytes,seconds\n1024,2.5e-6\n0,1e-6\n1024,2e-6\n";

pub(crate) const COLUMN: &str = "2.5e-6\n0.000002\n";

/// Both benchmarks show a latency of 2 µs and a bandwidth of 1 GB/s.
pub(crate) const OSU: &str = "\
# OSU MPI Latency Test v7.5
# Datatype: MPI_CHAR.
# Size       Avg Latency(us)
0                       2.00
1000                    3.00
8000                   10.00
";

pub(crate) const IMB: &str = "\
[0] MPI startup(): a remark
# Benchmarking PingPong
# #processes = 2
#------------------------------
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         2.00         0.00
         1000         1000         3.00       333.33
         8000         1000        10.00       800.00

# Benchmarking PingPing
       #bytes #repetitions      t[usec]   Mbytes/sec
            0         1000         5.00         0.00
";

fn series(bytes: u64, seconds: &[f64]) -> Series {
    Series { bytes, seconds: seconds.to_vec() }
}

#[test]
fn tables_in_any_unit_give_times_by_size_in_their_order() {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    gzip.write_all(TABLE.as_bytes()).unwrap();
    let expected = Measurements::Messages(vec![series(0, &[1e-6]), series(1024, &[2.5e-6, 2e-6])]);
    for content in [
        TABLE.as_bytes(),
        &gzip.finish().unwrap(),
        b"Our cluster\r\nMonday\r\nTime [us];Size\r\n2,5;1 KiB\r\n1;0\r\n2;1024\r\n",
        b"pair,bytes,latency_ns\n0,1024,2500\n0,0,1000\n1,1024,2000\n",
        b"bytes\tmicroseconds\n1024\t2.5\n0\t1\n1024\t2\n",
    ] {
        assert_eq!(read_in(content, None).as_ref(), Ok(&expected));
    }
}

#[test]
fn one_column_needs_no_header() {
    let microseconds = Unit::parse("us", Dimension::Time).ok();
    for (content, unit) in [
        (COLUMN, None),
        ("\u{feff}\n2.5 us\r\n\r\n2000 ns", None),
        ("2.5e-6,\n2e-6,\n", None),
        ("# usec\n2,5\n2\n", None),
        ("2.5\n2\n", microseconds),
        ("time\n2.5\n2\n", microseconds),
        ("time_us\n2.5\n2\n", microseconds),
        ("time [ns]\n2500\n2000\n", None),
        ("2500 ns\n2\n", microseconds),
    ] {
        let expected = Measurements::Messages(vec![series(0, &[2.5e-6, 2e-6])]);
        assert_eq!(read_in(content, unit), Ok(expected), "{content}");
    }
}

#[test]
fn benchmarks_give_a_latency_and_a_bandwidth() {
    for (content, benchmark) in [(OSU, Benchmark::Osu), (IMB, Benchmark::Imb)] {
        let Ok(Measurements::Means(found)) = read_in(content, None) else { panic!("{content}") };
        assert_eq!(found.benchmark, benchmark);
        assert_eq!(found.means, [(0, 2e-6), (1000, 3e-6), (8000, 1e-5)]);
        assert_within(found.line.latency, 2e-6, 1e-12);
        assert_within(found.line.bandwidth, 1e9, 1e-12);
        assert!(found.worst_error() < 1e-12);
        assert_within(found.model().unwrap().mean(4000.0), 6e-6, 1e-12);
    }
}

#[test]
fn faults_are_named_with_their_line() {
    for (content, line, words) in [
        ("", None, "no times"),
        ("bytes,seconds\n", None, "no times"),
        ("bytes,seconds\n1,1\n1,0\n", Some(3), "cannot take 0"),
        ("bytes,seconds\n1.5,1\n", Some(2), "whole number"),
        ("1\n2\nNaN\n", Some(3), "`NaN`"),
        ("-1\n", Some(1), "out of range"),
        ("64,15\n64,17\n", Some(1), "which are sizes"),
        ("payload,seconds\n64,1\n", Some(2), "none is `bytes`"),
        ("bytes,rtt\n64,1\n", Some(1), "no column `seconds`"),
        (&OSU.replace("MPI Latency", "MPI Allreduce Latency"), None, "no times of osu_latency"),
        (&OSU.replace("MPI Latency", "MPI_Put Latency"), None, "`OSU MPI_Put Latency Test v7.5`"),
        (&OSU.replace("(us)", "(ms)"), None, "no times of osu_latency"),
        (&OSU.replace("3.00", "3,00"), Some(5), "a time above 0"),
        (&OSU.repeat(2), Some(10), "a second time"),
        (&IMB.replace("10.00       800.00", "1"), Some(8), "fewer than"),
        (&IMB.replace("PingPong", "Sendrecv"), None, "no times of IMB PingPong"),
    ] {
        let error = read_in(content, None).unwrap_err();
        assert!(error.problem().contains(words) && error.line() == line, "{error}");
    }
}
