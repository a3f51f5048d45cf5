use std::collections::HashSet;
use std::io::Write;
use std::iter::repeat_n;

use crate::error::quote;
use crate::losses::Losses;
use crate::record::Source;
use crate::{Error, Format, Record, Warning, brackets, conll, conllu, json, repeats};

/// Writes records as jsonlines, CoNLL-2012, CoNLL-U or brackets.
///
/// A record that was read in the same format keeps all that it came with. In another format it
/// keeps what a [`Document`](crate::Document) holds, and warnings tell of whatever part of that
/// had to go. Records go out whole, so the output needs no buffer; some wait for [`finish`](Self::finish).
#[derive(Debug)]
pub struct Writer<W: Write> {
    output: W,
    encoder: Encoder,
    is_first: bool,
    held: Option<Unnamed>,
    told: HashSet<String>,
}

#[derive(Debug)]
enum Encoder {
    Json,
    Conll,
    Conllu(Box<conllu::Encoder>),
    Brackets,
}

impl Encoder {
    /// Refuses a record whose names would be written too many times for their length.
    fn check_repeats(&self, record: &Record) -> Result<(), String> {
        let Some(document) = record.document() else { return Ok(()) };
        let (words, sentences) = (document.words().len(), document.sentences().len());
        let ids = match (self, &record.source) {
            (Self::Conll, Source::Conll(_)) | (Self::Conllu(_), Source::Conllu(_)) => return Ok(()),
            (Self::Conll, _) => words,
            (Self::Conllu(_), _) => sentences,
            (Self::Json | Self::Brackets, _) => 0,
        };
        repeats::check("id", repeat_n(document.id(), ids))?;
        if let Self::Conllu(_) = self {
            let clusters = record.predicted_clusters().unwrap_or(document.clusters());
            let mentions =
                clusters.iter().flat_map(|cluster| repeat_n(cluster, cluster.spans().len()));
            let names = mentions.flat_map(|cluster| [cluster.entity_type(), cluster.title()]);
            repeats::check("entity type or title", names.flatten())?;
        }
        repeats::check("speaker", (0..words).filter_map(|word| document.speaker(word)))
    }
}

/// A first document that its file did not name. Alone it stays so, since the reference scorer
/// matches it by that; beside others it needs its id. So it waits to see which.
#[derive(Debug)]
struct Unnamed {
    alone: String,
    named: String,
}

impl<W: Write> Writer<W> {
    /// A writer of this format. Text and MMAX are errors, as they are only read.
    pub fn new(output: W, format: Format) -> Result<Self, Error> {
        let encoder = match format {
            Format::JsonLines => Encoder::Json,
            Format::Conll => Encoder::Conll,
            Format::Conllu => Encoder::Conllu(Box::default()),
            Format::Brackets => Encoder::Brackets,
            Format::Text | Format::Mmax => {
                return Err(Error::new(format_args!(
                    "{format} cannot be written; jsonlines, conll, conllu and brackets can"
                )));
            }
        };
        Ok(Self { output, encoder, is_first: true, held: None, told: HashSet::new() })
    }

    /// Writes a record, with its prediction if it has one, and returns what had to be left out or
    /// changed. Raw text with no words can only be written as jsonlines or brackets.
    pub fn write(&mut self, record: &Record) -> Result<Vec<Warning>, Error> {
        if record.unread_labels().is_some() && !matches!(self.encoder, Encoder::Json) {
            let mut labelled = record.clone();
            return Ok([labelled.read_labels()?, self.write(&labelled)?].concat());
        }
        self.encoder.check_repeats(record).map_err(|cause| record.error(cause))?;
        let mut losses = Losses::default();
        let may_stay_unnamed = self.is_first && record.given_name().is_none();
        let (text, alone) = match &mut self.encoder {
            Encoder::Json => {
                (json::encode(record, &mut losses).map_err(|error| record.error(error))?, None)
            }
            Encoder::Brackets => (brackets::encode(record, &mut losses)?, None),
            Encoder::Conll => {
                let alone = (may_stay_unnamed && matches!(record.source, Source::Conll(_)))
                    .then(|| conll::encode(record, false, &mut Losses::default()));
                (conll::encode(record, true, &mut losses)?, alone)
            }
            Encoder::Conllu(encoder) => {
                let alone =
                    (may_stay_unnamed && matches!(record.source, Source::Conllu(_))).then(|| {
                        let mut encoder = encoder.clone();
                        Ok(encoder.encode(record, false, &mut Losses::default())?
                            + &encoder.finish())
                    });
                (encoder.encode(record, true, &mut losses)?, alone)
            }
        };
        self.is_first = false;
        if let Some(held) = self.held.take() {
            self.put(&held.named)?;
        }
        match alone.transpose()? {
            Some(alone) => self.held = Some(Unnamed { alone, named: text }),
            None => self.put(&text)?,
        }

        let cases = losses.cases().map(|case| format!("in {}, {case}", quote(record.id())));
        let kinds = losses.kinds.iter().filter(|&kind| self.told.insert(kind.clone())).cloned();
        Ok(cases.chain(kinds).map(|cause| Warning::new(record.location(), cause)).collect())
    }

    /// Writes all that is left and flushes. Dropping the writer does so too, but hides any error.
    pub fn finish(mut self) -> Result<(), Error> {
        self.flush()
    }

    fn flush(&mut self) -> Result<(), Error> {
        let waiting = match &mut self.encoder {
            Encoder::Conllu(encoder) => encoder.finish(),
            _ => String::new(),
        };
        let rest = self.held.take().map_or(waiting, |held| held.alone);
        self.put(&rest)?;
        self.output.flush().map_err(Error::io)
    }

    fn put(&mut self, text: &str) -> Result<(), Error> {
        self.output.write_all(text.as_bytes()).map_err(Error::io)
    }
}

impl<W: Write> Drop for Writer<W> {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}
