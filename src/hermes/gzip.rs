//! Gzip on every core. Each block is a gzip member of its own, which any reader joins up again.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};

use flate2::Compression;
use flate2::write::GzEncoder;

const BLOCK: usize = 256 << 10;
const BLOCKS_AT_ONCE: usize = 8;
/// A fast level: what we pack is soon rotated out, or seldom read.
const LEVEL: Compression = Compression::new(2);

/// Compresses in rayon's pool while the caller reads on, so the caller must not be in that pool.
/// What is written is complete only after `flush`.
pub struct Gzip<'a> {
    out: &'a mut dyn Write,
    filling: Vec<u8>,
    /// The blocks that are being compressed, oldest first.
    members: VecDeque<Receiver<io::Result<Vec<u8>>>>,
}

impl<'a> Gzip<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, filling: Vec::new(), members: VecDeque::new() }
    }

    /// Sends off the block in hand, and writes out members until no more than `left` are under way.
    fn hand_over(&mut self, left: usize) -> io::Result<()> {
        if !self.filling.is_empty() {
            let (block, (sender, member)) = (std::mem::take(&mut self.filling), mpsc::channel());
            // Nobody listens once a write has failed.
            rayon::spawn(move || _ = sender.send(compress(&block)));
            self.members.push_back(member);
        }
        let due = self.members.len().saturating_sub(left);
        self.members.drain(..due).try_for_each(|member| self.out.write_all(&member.recv().map_err(io::Error::other)??))
    }
}

fn compress(block: &[u8]) -> io::Result<Vec<u8>> {
    let mut member = GzEncoder::new(Vec::new(), LEVEL);
    member.write_all(block).and_then(|()| member.finish())
}

impl Write for Gzip<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.filling.len() >= BLOCK {
            self.hand_over(BLOCKS_AT_ONCE)?;
        }
        self.filling.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.hand_over(0)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use super::*;

    #[test]
    fn many_blocks_come_back_whole_and_in_order() {
        let lines: Vec<_> = (0..3 * BLOCKS_AT_ONCE * BLOCK / 1000).map(|number| format!("{number:>999}\n")).collect();
        let (mut packed, mut unpacked) = (Vec::new(), String::new());
        let mut gzip = Gzip::new(&mut packed);
        lines.iter().try_for_each(|line| gzip.write_all(line.as_bytes())).and_then(|()| gzip.flush()).unwrap();
        flate2::read::MultiGzDecoder::new(&packed[..]).read_to_string(&mut unpacked).unwrap();
        assert!(unpacked == lines.concat());
    }
}
