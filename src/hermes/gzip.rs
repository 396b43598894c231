//! Gzip, as snapshots and the ledger's history are packed.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

/// What is written is complete only after `finish`.
pub fn encoder<W: Write>(out: W) -> GzEncoder<W> {
    // A fast level: what we pack is soon rotated out, or seldom read.
    GzEncoder::new(out, Compression::new(2))
}
