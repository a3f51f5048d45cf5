use tokenizers::models::wordpiece::WordPiece;
use tokenizers::normalizers::BertNormalizer;
use tokenizers::pre_tokenizers::bert::BertPreTokenizer;
use tokenizers::{Model, NormalizedString, Normalizer, OffsetReferential, OffsetType};
use tokenizers::{PreTokenizedString, PreTokenizer, Result};

/// An uncased BERT vocabulary, which can spell any word.
pub struct WordPieces {
    model: WordPiece,
    rows: usize,
}

impl WordPieces {
    /// Reads a `vocab.txt`: one piece on each line.
    pub fn new(vocabulary: &[u8]) -> Result<Self> {
        let pieces = WordPiece::read_bytes(vocabulary)?;
        if !pieces.contains_key("[UNK]") {
            return Err("the vocabulary has no [UNK]".into());
        }
        let rows = pieces.values().max().map_or(0, |&last| last as usize + 1);
        Ok(Self { model: WordPiece::builder().vocab(pieces).build()?, rows })
    }

    /// The number of lines.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The line numbers of a word's pieces.
    pub fn split(&self, word: &str) -> Result<Vec<u32>> {
        let mut ids = Vec::new();
        let mut add = |part: &str| -> Result<()> {
            ids.extend(self.model.tokenize(part)?.iter().map(|token| token.id));
            Ok(())
        };
        // BERT's normaliser keeps alignments, which is slow, and would only lower these.
        if word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            add(&word.to_ascii_lowercase())?;
        } else {
            let mut normalized = NormalizedString::from(word);
            BertNormalizer::default().normalize(&mut normalized)?;
            let mut parts = PreTokenizedString::from(normalized);
            BertPreTokenizer.pre_tokenize(&mut parts)?;
            for (part, ..) in parts.get_splits(OffsetReferential::Normalized, OffsetType::None) {
                add(part)?;
            }
        }
        Ok(ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_lowered_stripped_and_split() {
        let pieces = WordPieces::new(b"[UNK]\nzoe\nbike\n##s\n'\ns\n").unwrap();
        for (word, ids) in
            [("Zoë", &[1][..]), ("BIKES", &[2, 3]), ("'s", &[4, 5]), ("🙂", &[0]), ("", &[])]
        {
            assert_eq!(pieces.split(word).unwrap(), ids, "{word}");
        }
    }
}
