use coref_render::Error;

use crate::*;

#[test]
fn parts_that_do_not_fit_are_refused() {
    let document = Document::new("", [["Zoë", "left"]]);
    let message = |ranges: &[Range<usize>], clusters: &[Cluster]| {
        Annotated::new("Zoë left", &document, ranges, clusters).unwrap_err().to_string()
    };
    assert_eq!(message(&[], &[]), "there are 0 byte ranges for 2 words");
    assert_eq!(message(&[0..3, 5..9], &[]), "bytes 0..3 are not whole characters of the text");
    assert_eq!(message(&[0..4, 5..10], &[]), "bytes 5..10 are not whole characters of the text");
    assert_eq!(message(&[5..9, 0..4], &[]), "word 1 starts before the word before it ends");
    assert_eq!(message(&[0..4, 5..9], &[cluster(&[])]), "cluster 0 is empty");
    let outside = message(&[0..4, 5..9], &[cluster(&[(1, 2)])]);
    assert_eq!(outside, "mention [1, 2] lies outside the text's 2 words");
}

#[test]
fn scores_are_one_probability_for_each_mention() {
    let given = Given::new("{1 Mira} sold {1 her} bike.");
    let good = vec![0.5, 0.5];
    for scores in
        [&[][..], &[vec![0.5]], &[vec![0.5, f32::NAN]], &[vec![2.0, 0.0]], &[good, vec![]]]
    {
        assert!(matches!(given.annotated().with_scores(scores), Err(Error::Scores { .. })));
    }
}
