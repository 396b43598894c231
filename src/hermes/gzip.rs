//! Gzip, as snapshots and the ledger's history are packed.
//!
//! Packing is most of the work of archiving a skill, so blocks are packed on all cores. They are joined into one
//! ordinary stream, with one checksum.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};
use rayon::prelude::*;

const BLOCK: usize = 128 << 10;
const BATCH: usize = 16 * BLOCK;
/// The signature, "deflate", no flags, no time, and an unknown system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];
const EMPTY_LAST_BLOCK: [u8; 2] = [3, 0];

pub struct Encoder<W> {
    out: W,
    waiting: Vec<u8>,
    packed: Vec<u8>,
    checksum: Crc,
}

/// What is written is complete only after `finish`.
pub fn encoder<W: Write>(out: W) -> Encoder<W> {
    Encoder { out, waiting: Vec::new(), packed: HEADER.to_vec(), checksum: Crc::new() }
}

impl<W: Write> Encoder<W> {
    pub fn finish(mut self) -> io::Result<W> {
        self.flush()?;
        self.out.write_all(&EMPTY_LAST_BLOCK)?;
        self.out.write_all(&self.checksum.sum().to_le_bytes())?;
        self.out.write_all(&self.checksum.amount().to_le_bytes())?;
        Ok(self.out)
    }
}

impl<W: Write> Write for Encoder<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.waiting.len() >= BATCH {
            self.flush()?;
        }
        self.waiting.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        for block in self.waiting.par_chunks(BLOCK).map(deflate).collect::<Vec<_>>() {
            self.packed.append(&mut block?);
        }
        self.checksum.update(&self.waiting);
        self.waiting.clear();
        self.out.write_all(&std::mem::take(&mut self.packed))
    }
}

/// A flush ends the block on a whole byte without ending the stream, so that the next block can follow.
fn deflate(block: &[u8]) -> io::Result<Vec<u8>> {
    // A fast level: what we pack is soon rotated out, or seldom read.
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::new(2));
    encoder.write_all(block)?;
    encoder.flush_finish()
}
