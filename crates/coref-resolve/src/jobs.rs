//! Takes documents from input to result, alone or in groups.

use rayon::prelude::*;

use crate::decode::{Chain, Given, can_share, decode, decode_together};
use crate::given::Placed;
use crate::prepared::Prepared;
use crate::printable::printable;
use crate::{Cancellation, Error, Input, Resolution, Resolver};

/// The words in a group of short documents.
const GROUP_WORDS: usize = 768;

/// A document that is ready for the model.
pub(crate) struct Job {
    name: Name,
    prepared: Prepared,
    placed: Placed,
    given: Given,
    cancellation: Cancellation,
}

/// What an error calls a document.
struct Name(Option<String>);

impl Name {
    fn blame(&self, error: Error) -> Error {
        match &self.0 {
            Some(name) => error.at(format_args!("document {name}")),
            None => error,
        }
    }
}

impl Job {
    /// `index` is its place in a batch.
    pub fn new(input: Input, index: Option<usize>) -> Result<Self, Error> {
        let id = input.id().map(|id| format!("`{}`", printable(id)));
        let name = Name(id.or(index.map(|index| index.to_string())));
        let cancellation = input.cancellation.clone();
        let prepared = cancellation.check().and_then(|()| input.prepare());
        let (prepared, placed) = prepared.map_err(|error| name.blame(error))?;
        Ok(Self { name, prepared, given: placed.for_decoding(), placed, cancellation })
    }

    pub fn resolve(self, resolver: &Resolver) -> Result<Resolution, Error> {
        let (model, document) = (&resolver.model, &self.prepared.document);
        let chains = decode(model, document, &self.given, resolver.options, &self.cancellation);
        let chains = chains.map_err(|error| self.name.blame(error))?;
        self.finish(resolver, &chains)
    }

    fn finish(self, resolver: &Resolver, chains: &[Chain]) -> Result<Resolution, Error> {
        let decoding = &resolver.model.config().decoding;
        let [slope, intercept] = decoding.rewrite_calibration.unwrap_or([1.0, 0.0]);
        let [bearers, link, indirect] = decoding.rewrite_evidence.unwrap_or_default();
        let calibration = [slope, intercept, decoding.rewrite_support, bearers, link, indirect];
        Resolution::new(self.prepared, self.placed, chains, decoding.rewrite_threshold, calibration)
            .map_err(|error| self.name.blame(error))
    }

    fn words(&self) -> usize {
        self.prepared.document.words().len()
    }
}

/// Things with their places in a batch.
type Numbered<T> = Vec<(usize, T)>;

/// The results, in order. The work is spread over the current rayon pool.
pub(crate) fn resolve_all(
    resolver: &Resolver,
    inputs: Vec<Input>,
) -> Vec<Result<Resolution, Error>> {
    let jobs = inputs.into_par_iter().enumerate().map(|(at, input)| Job::new(input, Some(at)));
    let (mut results, mut groups, mut short) = (Vec::new(), Vec::new(), Vec::new());
    for (at, job) in jobs.collect::<Vec<_>>().into_iter().enumerate() {
        match job {
            Ok(job)
                if can_share(
                    &resolver.model,
                    &job.prepared.document,
                    &job.given,
                    resolver.options,
                ) =>
            {
                short.push((at, job));
            }
            Ok(job) => groups.push(vec![(at, job)]),
            Err(error) => results.push((at, Err(error))),
        }
    }
    groups.extend(even_groups(short));
    let groups = groups.into_par_iter().with_max_len(1);
    results.par_extend(groups.flat_map_iter(|group| resolve_group(resolver, group)));
    results.sort_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
}

/// As many groups as keep every thread busy.
fn even_groups(jobs: Numbered<Job>) -> Vec<Numbered<Job>> {
    let total: usize = jobs.iter().map(|(_, job)| job.words()).sum();
    let count = total.div_ceil(GROUP_WORDS).next_multiple_of(rayon::current_num_threads());
    let (mut groups, mut placed): (Vec<Numbered<Job>>, _) = (Vec::new(), 0);
    groups.resize_with(count, Vec::new);
    for (at, job) in jobs {
        let group = &mut groups[placed / total.div_ceil(count)];
        placed += job.words();
        group.push((at, job));
    }
    groups
}

fn resolve_group(resolver: &Resolver, group: Numbered<Job>) -> Numbered<Result<Resolution, Error>> {
    let documents: Vec<_> = group.iter().map(|(_, job)| &job.prepared.document).collect();
    let is_wanted = group.iter().all(|(_, job)| job.cancellation.check().is_ok());
    let together = (group.len() > 1 && is_wanted)
        .then(|| decode_together(&resolver.model, &documents, resolver.options));
    match together {
        Some(Ok(chains)) => {
            let jobs = group.into_iter().zip(chains);
            jobs.map(|((at, job), chains)| (at, job.finish(resolver, &chains))).collect()
        }
        // Alone, only the document that is at fault fails.
        _ => group.into_iter().map(|(at, job)| (at, job.resolve(resolver))).collect(),
    }
}
