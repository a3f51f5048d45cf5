//! Reads ahead on a thread, so that a batch is whatever has arrived and no result waits for more input.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};

use anyhow::Result;
use coref_corpus::Record;

use crate::input::Records;

/// The slots of the queue, and the most in a batch.
const SLOTS: usize = 1024;
/// A record takes one more slot for this many bytes, which bounds the memory that waits.
const SLOT_BYTES: usize = 4096;

pub struct Batches {
    queue: Receiver<Option<Box<Record>>>,
    reader: JoinHandle<Result<()>>,
}

impl Batches {
    pub fn new(mut records: Records) -> Self {
        let (sender, queue) = sync_channel(SLOTS);
        let reader = thread::spawn(move || {
            let slots = (&mut records).flat_map(|record| {
                let padding = size(&record) / SLOT_BYTES;
                std::iter::once(Some(Box::new(record))).chain(std::iter::repeat_n(None, padding))
            });
            // An error means that the other end has stopped, for a reason that it reports.
            let _ = slots.into_iter().try_for_each(|slot| sender.send(slot));
            records.finish()
        });
        Self { queue, reader }
    }

    /// Fails if any record was bad. Call it after the last batch.
    pub fn finish(self) -> Result<()> {
        self.reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

fn size(record: &Record) -> usize {
    let words = record.document().map_or(0, |document| size_of_val(document.words()));
    let turns: usize = record.turns().into_iter().flatten().map(|turn| turn.text().len()).sum();
    words + turns + record.text().map_or(0, str::len)
}

impl Iterator for Batches {
    type Item = Vec<Record>;

    fn next(&mut self) -> Option<Vec<Record>> {
        let first = self.queue.iter().flatten().next()?;
        Some(
            [first]
                .into_iter()
                .chain(self.queue.try_iter().take(SLOTS).flatten())
                .map(|record| *record)
                .collect(),
        )
    }
}
