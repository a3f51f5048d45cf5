use std::sync::{Mutex, PoisonError};
use std::{mem, process};

use coref::corpus::Record;
use coref::records::{InputOptions, read_line, write_line};
use coref::{Builder, Cancellation, Conversation, Error, Input, KnownEntity, ResolverOptions};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::errors::{from_json, raised, to_json, warn};
use crate::interrupt::interruptible;
use crate::resolution::{Alignment, Resolution};

/// A model and its threads. Each document is a line of JSON, as the command reads it.
#[pyclass(frozen, module = "coref._native")]
pub struct Resolver {
    /// With the id of the process that its threads run in. It is locked only under the GIL, so
    /// never at a fork.
    local: Mutex<(u32, coref::Resolver)>,
    threads: usize,
}

/// A document's result, or its exception.
#[derive(IntoPyObject)]
enum Outcome<T> {
    Good(T),
    Bad(Py<PyAny>),
}

impl Resolver {
    fn wrap(resolver: coref::Resolver, threads: usize) -> Self {
        Self { local: Mutex::new((process::id(), resolver)), threads }
    }

    /// The resolver, with new threads if this process was forked from the one that had them.
    fn local(&self) -> PyResult<coref::Resolver> {
        let mut local = self.local.lock().unwrap_or_else(PoisonError::into_inner);
        if local.0 != process::id() {
            let own = local.1.with_threads(self.threads).map_err(raised)?;
            // Dropping the old pool would signal threads that are not there.
            mem::forget(mem::replace(&mut *local, (process::id(), own)));
        }
        Ok(local.1.clone())
    }

    /// What `finish` makes of each line's result, or else an exception.
    fn resolve_each<T: Send + 'static>(
        &self,
        py: Python<'_>,
        lines: Vec<PyBackedBytes>,
        options: &str,
        finish: impl Fn(Record, coref::Resolution) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<Vec<Outcome<T>>> {
        let (resolver, options) = (self.local()?, from_json(options)?);
        let (results, warnings) = interruptible(py, move |cancellation| {
            let mut warnings = Vec::new();
            let read = |line: &PyBackedBytes| match read(line, options, cancellation, &mut warnings)
            {
                Ok((record, input)) => (Ok(record), input),
                // An empty stand-in keeps each later document's number.
                Err(error) => (Err(error), Input::text("")),
            };
            let (records, inputs): (Vec<_>, Vec<_>) = lines.iter().map(read).unzip();
            let results = records.into_iter().zip(resolver.resolve_batch(inputs));
            let results: Vec<_> = results.map(|(record, found)| finish(record?, found?)).collect();
            (results, warnings)
        })?;
        warn(py, warnings)?;
        let bad = |error| Outcome::Bad(raised(error).into_value(py).into_any());
        Ok(results.into_iter().map(|result| result.map_or_else(bad, Outcome::Good)).collect())
    }
}

fn read(
    line: &[u8],
    options: InputOptions,
    cancellation: &Cancellation,
    warnings: &mut Vec<String>,
) -> Result<(Record, Input), Error> {
    let (record, own_warnings) = read_line(line)?;
    warnings.extend(own_warnings);
    let input = options.input(&record)?.with_id(record.given_name().unwrap_or_default());
    Ok((record, input.cancelled_by(cancellation)))
}

#[pymethods]
impl Resolver {
    #[new]
    fn new(py: Python<'_>, options: &str) -> PyResult<Self> {
        let options: ResolverOptions = from_json(options)?;
        let threads = options.threads;
        let resolver = interruptible(py, |_| Builder::from(options).build())?;
        Ok(Self::wrap(resolver.map_err(raised)?, threads))
    }

    fn with_decoding(&self, threshold: f32, singletons: bool) -> PyResult<Self> {
        let resolver = self.local()?.with_threshold(threshold).map_err(raised)?;
        Ok(Self::wrap(resolver.with_singletons(singletons), self.threads))
    }

    fn resolve(&self, py: Python<'_>, line: PyBackedBytes, options: &str) -> PyResult<Resolution> {
        let (resolver, options) = (self.local()?, from_json(options)?);
        let outcome = interruptible(py, move |cancellation| {
            let mut warnings = Vec::new();
            let (_, input) = read(&line, options, cancellation, &mut warnings)?;
            Ok::<_, Error>((resolver.resolve(input)?, warnings))
        });
        let (found, warnings) = outcome?.map_err(raised)?;
        warn(py, warnings)?;
        Ok(Resolution(found))
    }

    fn resolve_batch(
        &self,
        py: Python<'_>,
        lines: Vec<PyBackedBytes>,
        options: &str,
    ) -> PyResult<Vec<Outcome<Resolution>>> {
        self.resolve_each(py, lines, options, |_, found| Ok(Resolution(found)))
    }

    fn resolve_lines(
        &self,
        py: Python<'_>,
        lines: Vec<PyBackedBytes>,
        options: &str,
        rewriting: &str,
    ) -> PyResult<Vec<Outcome<String>>> {
        let rewriting = from_json(rewriting)?;
        self.resolve_each(py, lines, options, move |record, found| {
            write_line(&record, &found, rewriting)
        })
    }

    /// Takes a conversation's history and a line with its next turn. Gives the new history, and
    /// the rewritten turn with its alignment.
    fn converse(
        &self,
        py: Python<'_>,
        history: &str,
        line: &[u8],
        markdown: bool,
        entities: &str,
        rewriting: &str,
    ) -> PyResult<(String, String, Alignment)> {
        let (record, warnings) = read_line(line).map_err(raised)?;
        warn(py, warnings)?;
        let Some([turn]) = record.turns() else {
            return Err(PyValueError::new_err("a conversation takes one turn at a time"));
        };
        let turn = turn.clone();
        let mut conversation = Conversation::new(&self.local()?)
            .markdown(markdown)
            .with_entities(from_json::<Vec<KnownEntity>>(entities)?)
            .rewriting(from_json(rewriting)?)
            .with_history(from_json::<Option<_>>(history)?.unwrap_or_default());
        let (resolved, conversation) =
            interruptible(py, |_| (conversation.push(turn), conversation))?;
        let resolved = resolved.map_err(raised)?;
        Ok((to_json(conversation.history())?, to_json(&resolved)?, Alignment(resolved.alignment)))
    }
}
