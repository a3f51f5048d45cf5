use crate::{Aggregate, Error, Settings};

/// A model's scores for the pairs of one cluster's spans, which are numbered in text order.
///
/// Any `Fn(usize, usize) -> f32` is one.
pub trait PairScores {
    /// The score of `earlier` as the antecedent of `later`, without the two mention scores: `s_a`
    /// in Lee et al. 2017. Any pair with `earlier < later` may be asked for, more than once.
    fn score(&self, earlier: usize, later: usize) -> f32;
}

impl<F: Fn(usize, usize) -> f32> PairScores for F {
    fn score(&self, earlier: usize, later: usize) -> f32 {
        self(earlier, later)
    }
}

/// What becomes of one span.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// It stays, and no span before it does.
    First,
    /// It stays, linked to the span of this index, which also stays.
    Linked(usize),
    /// It leaves the cluster and becomes a singleton.
    Dropped,
}

impl Settings {
    /// Refines one cluster, and gives an outcome for each of its spans. The spans that stay are
    /// still one cluster.
    ///
    /// `antecedents` has an entry for each span in text order: the index of its predicted
    /// antecedent, or `None` for the first. A later span without one gets the best-scoring earlier
    /// span. That apart, `scores` is read only if the settings [apply](Self::applies_to).
    pub fn refine(
        &self,
        antecedents: &[Option<usize>],
        scores: &(impl PairScores + ?Sized),
    ) -> Result<Vec<Outcome>, Error> {
        if !self.margin.is_finite() {
            return Err(Error::Margin);
        }
        let mut cluster = Cluster::new(antecedents, scores)?;
        for span in 0..antecedents.len() {
            let checked = self.applies_to(antecedents.len()) && cluster.kept.len() >= 2;
            let misfit = if checked { cluster.misfit(span, self)? } else { None };
            cluster.kept.push(span);
            if let Some(misfit) = misfit {
                cluster.kept.retain(|&kept| kept != misfit);
            }
        }

        let mut outcomes = vec![Outcome::Dropped; antecedents.len()];
        for (position, &span) in cluster.kept.iter().enumerate() {
            let antecedent = cluster.antecedent(span, &cluster.kept[..position])?;
            outcomes[span] = antecedent.map_or(Outcome::First, Outcome::Linked);
        }
        Ok(outcomes)
    }

    /// The highest margin at which [`refine`](Self::refine) leaves this cluster whole, or `None` if
    /// the settings do not apply to it. Its quantiles over a dev set give a model's scale of margins.
    pub fn highest_margin(
        &self,
        antecedents: &[Option<usize>],
        scores: &(impl PairScores + ?Sized),
    ) -> Result<Option<f32>, Error> {
        let (mut cluster, mut checks) = (Cluster::new(antecedents, scores)?, Vec::new());
        for span in (0..antecedents.len()).filter(|_| self.applies_to(antecedents.len())) {
            checks.extend(cluster.check(span, self.aggregate)?.map(|(check, _)| check));
            cluster.kept.push(span);
        }
        Ok(checks.into_iter().reduce(f32::min))
    }
}

struct Cluster<'a, S: ?Sized> {
    antecedents: &'a [Option<usize>],
    scores: &'a S,
    /// The spans seen so far and not dropped, ascending.
    kept: Vec<usize>,
}

impl<'a, S: PairScores + ?Sized> Cluster<'a, S> {
    fn new(antecedents: &'a [Option<usize>], scores: &'a S) -> Result<Self, Error> {
        for (span, &antecedent) in antecedents.iter().enumerate() {
            if let Some(antecedent) = antecedent.filter(|&antecedent| antecedent >= span) {
                return Err(Error::Antecedent { span, antecedent });
            }
        }
        Ok(Self { antecedents, scores, kept: Vec::new() })
    }

    fn score(&self, a: usize, b: usize) -> Result<f32, Error> {
        let (earlier, later) = (a.min(b), a.max(b));
        let score = self.scores.score(earlier, later);
        if score.is_finite() { Ok(score) } else { Err(Error::Score { earlier, later }) }
    }

    /// Each of `others`, with its score against `span`.
    fn scored(&self, span: usize, others: &[usize]) -> Result<Vec<(usize, f32)>, Error> {
        others.iter().map(|&other| Ok((other, self.score(other, span)?))).collect()
    }

    /// The predicted antecedent if it is among `earlier`, else the best of them: the nearest in a tie.
    fn antecedent(&self, span: usize, earlier: &[usize]) -> Result<Option<usize>, Error> {
        if let Some(predicted) = self.antecedents[span]
            && earlier.binary_search(&predicted).is_ok()
        {
            return Ok(Some(predicted));
        }
        let best = self.scored(span, earlier)?.into_iter().max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(best.map(|(antecedent, _)| antecedent))
    }

    fn kept_except(&self, span: usize) -> Vec<usize> {
        self.kept.iter().copied().filter(|&kept| kept != span).collect()
    }

    /// What must reach the margin when `span` joins those kept, and the other span that suits it worst.
    fn check(&self, span: usize, aggregate: Aggregate) -> Result<Option<(f32, usize)>, Error> {
        let Some(antecedent) = self.antecedent(span, &self.kept)? else { return Ok(None) };
        let others = self.scored(span, &self.kept_except(antecedent))?;
        let Some(&(rival, lowest)) = others.iter().min_by(|a, b| a.1.total_cmp(&b.1)) else {
            return Ok(None);
        };
        let support = match aggregate {
            Aggregate::Mean => sum(&others) / others.len() as f32,
            Aggregate::Min => lowest,
        };
        Ok(Some((self.score(antecedent, span)? + support, rival)))
    }

    /// The span to drop, if any, when `span` joins those kept.
    fn misfit(&self, span: usize, settings: &Settings) -> Result<Option<usize>, Error> {
        let failed = self.check(span, settings.aggregate)?;
        let Some((_, rival)) = failed.filter(|&(check, _)| check < settings.margin) else {
            return Ok(None);
        };
        let judges = self.kept_except(rival);
        let span_fits_worse =
            sum(&self.scored(span, &judges)?) < sum(&self.scored(rival, &judges)?);
        Ok(Some(if span_fits_worse { span } else { rival }))
    }
}

fn sum(scored: &[(usize, f32)]) -> f32 {
    scored.iter().map(|&(_, score)| score).sum()
}
