//! Reads ahead on a thread, so that a batch is whatever has arrived and no result waits for more input.

use std::sync::mpsc::{Receiver, sync_channel};
use std::thread::{self, JoinHandle};

use coref_corpus::Record;

use crate::input::{Item, Items};

/// The slots of the queue, and the most in a batch.
const SLOTS: usize = 1024;
/// A record takes one more slot for this many bytes, which bounds the memory that waits.
const SLOT_BYTES: usize = 4096;

pub struct Batches {
    queue: Receiver<Option<Box<Item>>>,
    reader: Option<JoinHandle<()>>,
}

impl Batches {
    pub fn new(items: Items) -> Self {
        let (sender, queue) = sync_channel(SLOTS);
        let reader = thread::spawn(move || {
            let slots = items.flat_map(|item| {
                let padding = item.as_ref().map_or(0, size) / SLOT_BYTES;
                std::iter::once(Some(Box::new(item))).chain(std::iter::repeat_n(None, padding))
            });
            // An error means that the other end has stopped, for a reason that it reports.
            let _ = slots.into_iter().try_for_each(|slot| sender.send(slot));
        });
        Self { queue, reader: Some(reader) }
    }
}

fn size(record: &Record) -> usize {
    let words = record.document().map_or(0, |document| size_of_val(document.words()));
    let turns: usize = record.turns().into_iter().flatten().map(|turn| turn.text().len()).sum();
    words + turns + record.text().map_or(0, str::len)
}

impl Iterator for Batches {
    type Item = Vec<Item>;

    fn next(&mut self) -> Option<Vec<Item>> {
        let Some(first) = self.queue.iter().flatten().next() else {
            // A reader that died must not pass for the end of the input.
            self.reader.take()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            return None;
        };
        Some(
            [first]
                .into_iter()
                .chain(self.queue.try_iter().take(SLOTS).flatten())
                .map(|item| *item)
                .collect(),
        )
    }
}
