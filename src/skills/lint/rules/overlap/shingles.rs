//! A text as a sample of its overlapping stretches.
//!
//! A rolling hash runs over the letters and digits, and about one stretch in sixteen is kept: those
//! whose hash is small. The choice depends on the stretch alone, so two texts that share a passage
//! keep the same samples of it. No words are needed, and so Chinese is no different.

/// Each byte pushes the hash this far, so that it depends on the last 22: four or five English
/// words, or seven Chinese characters.
const SHIFT: u32 = 3;
const SAMPLED_BELOW: u64 = u64::MAX / 16;

/// A random number for each byte, the same for both cases of a letter; 0 for spaces and punctuation.
const GEAR: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 0_u8);
    while byte < u8::MAX {
        if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
            let seed = (byte.to_ascii_lowercase() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let mixed = (seed ^ (seed >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            table[byte as usize] = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb) | 1;
        }
        byte += 1;
    }
    table
};

/// Calls `keep` with each sample in turn, and the offset of its last byte.
pub fn sample(text: &str, mut keep: impl FnMut(u32, usize)) {
    const BLOCK: usize = 256;
    let mut hash = 0_u64;
    for (number, block) in text.as_bytes().chunks(BLOCK).enumerate() {
        // Spaces and samples both come at random, so this loop is written without branches.
        let (mut kept, mut count) = ([(0, 0); BLOCK], 0);
        for (offset, &byte) in block.iter().enumerate() {
            let gear = GEAR[usize::from(byte)];
            hash = std::hint::select_unpredictable(gear == 0, hash, (hash << SHIFT).wrapping_add(gear));
            kept[count % BLOCK] = ((hash >> 28) as u32, offset as u32);
            count += usize::from((hash < SAMPLED_BELOW) & (gear != 0));
        }
        kept.iter().take(count).for_each(|&(sample, offset)| keep(sample, number * BLOCK + offset as usize));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(text: &str) -> Vec<u32> {
        let mut all = Vec::new();
        sample(text, |sample, _| all.push(sample));
        all
    }

    #[test]
    fn case_spacing_and_what_comes_before_change_no_sample() {
        let text: String = (0..400).map(|number| format!("Step {number}, ")).collect();
        let plain = samples(&text);
        assert!((100..240).contains(&plain.len()), "{}", plain.len());
        assert_eq!(samples(&text.to_uppercase().replace(", ", "\n- ")), plain);
        assert!(samples(&format!("A preface. {text}")).ends_with(&plain[5..]));
    }
}
