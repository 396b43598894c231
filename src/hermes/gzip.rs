//! Gzip on every core. Each block is a gzip member of its own, which any reader joins up again.

use std::io::{self, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

const BLOCK: usize = 256 << 10;
const BLOCKS_AT_ONCE: usize = 8;
/// A fast level: what we pack is soon rotated out, or seldom read.
const LEVEL: Compression = Compression::new(2);

/// What is written is complete only after `flush`.
pub struct Gzip<'a> {
    out: &'a mut dyn Write,
    waiting: Vec<u8>,
}

impl<'a> Gzip<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, waiting: Vec::new() }
    }
}

impl Write for Gzip<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.waiting.len() >= BLOCK * BLOCKS_AT_ONCE {
            self.flush()?;
        }
        self.waiting.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let compress = |block: &[u8]| {
            let mut member = GzEncoder::new(Vec::new(), LEVEL);
            member.write_all(block).and_then(|()| member.finish())
        };
        let members = self.waiting.par_chunks(BLOCK).map(compress).collect::<io::Result<Vec<_>>>()?;
        self.waiting.clear();
        members.iter().try_for_each(|member| self.out.write_all(member))
    }
}
