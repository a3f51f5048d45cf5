use coref_model::{Model, Pairs, Spans};
use coref_refine::{Outcome, Settings};

use super::Link;
use crate::{Error, ErrorKind};

/// Refinement scores every pair in a cluster, so a larger one is left as it is.
const MAX_REFINED: usize = 1000;

/// Cluster modification on one chain. `spans` are all of the document's kept spans.
pub(super) fn refine(
    model: &Model,
    spans: &Spans,
    genre: Option<&str>,
    settings: Settings,
    chain: Vec<Link>,
) -> Result<Vec<Link>, Error> {
    if !settings.applies_to(chain.len()) || chain.len() > MAX_REFINED {
        return Ok(chain);
    }
    let members = spans.select(&chain.iter().map(|link| link.ordinal).collect::<Vec<_>>())?;
    let pairs = Pairs::new((0..chain.len()).map(|later| (later, 0..later)));
    let (whole, mention) =
        (model.score_pairs(&members, &pairs, |_| genre)?, members.mention_scores()?);
    let pair_score = |earlier: usize, later: usize| {
        whole[pairs.groups()[later].start + earlier] - mention[earlier] - mention[later]
    };
    let antecedents: Vec<_> = chain.iter().map(|link| link.antecedent).collect();
    let outcomes = settings
        .refine(&antecedents, &pair_score)
        .map_err(|error| Error::new(ErrorKind::Model, error))?;

    let (mut kept, mut places) = (Vec::new(), Vec::new());
    for (link, outcome) in chain.into_iter().zip(outcomes) {
        places.push(kept.len());
        match outcome {
            Outcome::First => kept.push(Link { antecedent: None, ..link }),
            Outcome::Linked(earlier) => {
                kept.push(Link { antecedent: Some(places[earlier]), ..link })
            }
            _ => {}
        }
    }
    Ok(kept)
}
