//! What the losses are told, and the whole loss as candle differentiates it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use candle_core::{Device, Var};
use coref_corpus::{Format, Reader};
use coref_model::config::{
    AddedInput, CategoryConfig, CharacterConfig, Checkpoint, Column, OutsideFile, TransformerConfig,
};
use coref_model::{Pairs, Sources, Tensors};
use coref_ops::Answer;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;
use crate::{Config, Dataset, Example};

fn fixture(path: &str) -> PathBuf {
    // Found at run time, since the tests for a GPU are built on another machine.
    let here = std::env::current_dir().unwrap();
    let mut folders = here.ancestors().map(|folder| folder.join("data-fixtures"));
    folders.find(|folder| folder.is_dir()).unwrap().join(path)
}

fn lesson(example: &Example) -> Lesson<'_> {
    Lesson {
        document: Cow::Borrowed(&example.document),
        passages: std::iter::once(0..example.document.words().len()).collect(),
        targets: Some(Targets::hard(example)),
        scheme: 0,
        show_genre: true,
        show_speakers: true,
        domain: 1,
    }
}

struct Subject {
    learner: Learner,
    variables: BTreeMap<String, Var>,
    examples: Vec<Example>,
}

/// A model with every input and loss. It keeps every word as a span, so that no small change moves what is pruned.
fn with_everything() -> ModelConfig {
    let (mut model, mut characters) = (ModelConfig::small(), CharacterConfig::default());
    (characters.widths, characters.filters) = (vec![3], 8);
    (model.words.table, model.words.characters) = (false, Some(characters));
    (model.words.projection, model.words.surface_size, model.feature_size) = (Some(16), 4, 4);
    (model.context.hidden, model.context.run_words) = (8, 12);
    (model.spans.max_width, model.spans.projection) = (3, Some(12));
    (model.spans.head_hidden, model.spans.mention_hidden) = (vec![6], vec![12]);
    model.pairs.hidden = vec![12, 6];
    model.heads.entity_types = Some(vec!["person".into(), "thing".into()]);
    model.heads.pronouns = true;
    let mut encoder = TransformerConfig::new(Checkpoint::Folder(fixture("encoders/roberta")));
    (encoder.layers, encoder.taps, encoder.tuned_layers) = (3, vec![0, 2, 3], 2);
    (encoder.rank, encoder.max_tokens) = (2, 64);
    let mut types = Column::new("ner_tags");
    types.labels = vec!["GPE".into(), "PERSON".into()];
    (model.pairs.entity_types, model.pairs.genres) = (Some(types), Some(vec!["nw".into()]));
    model.words.columns.push(Column::penn_tags());
    model.words.vectors.push(OutsideFile::new(fixture("vectors.txt")));
    model.words.categories =
        Some(CategoryConfig::new(fixture("wikipedia/version-1.index"), fixture("vectors.txt")));
    model.words.categories.iter_mut().for_each(|each| each.added = Some(AddedInput::new(50, 10)));
    (model.words.transformer, model.words.other_schemes) = (Some(encoder), vec!["other".into()]);
    model.spans.mention_reads_head = true;
    model
}

fn random_like(tensor: &Tensor, rng: &mut ChaCha8Rng) -> Tensor {
    let values = (0..tensor.elem_count()).map(|_| rng.random_range(-1f32..1.0));
    Tensor::from_vec(values.collect(), tensor.shape(), &Device::Cpu).unwrap()
}

fn dot(a: &Tensor, b: &Tensor) -> f32 {
    (a * b).unwrap().sum_all().unwrap().to_scalar().unwrap()
}

impl Subject {
    fn new(mut model: ModelConfig, adversary: Option<(AdversaryInput, f32)>) -> Self {
        let lexicon = Arc::new(Lexicon::open(&mut model, None, &Sources::default()).unwrap());
        let adversary = adversary.map(|(input, lambda)| {
            let mut config = AdversaryConfig::default();
            (config.input, config.lambda, config.scheduled, config.hidden) =
                (input, lambda, false, vec![6, 6]);
            config.without_speakers = input == AdversaryInput::PairWithoutGenre;
            (config, 3)
        });
        let (pos_tags, entity_types) =
            (vec!["NNP".into(), "PRP".into()], vec!["person".into(), "thing".into()]);
        let objective = Objective {
            weights: Config::small().training.losses,
            pos_tags,
            entity_types,
            adversary,
        };
        let parameters = Parameters::trainable(Tensors::new(), 1).exact();
        let learner = Learner::new(&parameters, &model, &lexicon, objective).unwrap();
        let (variables, mut rng) = (parameters.into_variables(), ChaCha8Rng::seed_from_u64(1));
        // Adapters start at zero, where half of them have no gradient.
        for variable in variables.values() {
            variable
                .set(
                    &(variable.detach() + (random_like(variable, &mut rng) * 0.1).unwrap())
                        .unwrap(),
                )
                .unwrap();
        }
        let mut examples = Dataset::from_corpus(fixture("corpus")).unwrap().train;
        for Example { document, .. } in &mut examples {
            let typed = document
                .clusters()
                .iter()
                .map(|cluster| cluster.clone().with_entity_type("person"));
            document.set_clusters(typed.collect()).unwrap();
            document
                .set_column("categories", vec!["poet".to_owned(); document.words().len()])
                .unwrap();
        }
        Self { learner, variables, examples }
    }

    fn loss(&self, is_labelled: bool) -> Tensor {
        let mut lesson = lesson(&self.examples[0]);
        lesson.targets.take_if(|_| !is_labelled);
        self.loss_of(&[lesson], &mut Noise::seeded(3))
    }

    fn loss_of(&self, lessons: &[Lesson<'_>], noise: &mut Noise) -> Tensor {
        let (texts, mut outcome) =
            (Vec::from_iter(lessons.iter().flat_map(Lesson::texts)), Outcome::default());
        self.learner.learn(&texts, 0.5, noise, &mut outcome).unwrap();
        let losses = outcome.losses;
        Tensor::stack(&losses, 0).unwrap().sum_all().unwrap()
    }

    /// For each variable, the gradient and the finite difference along one direction.
    fn slopes(&self, is_labelled: bool) -> BTreeMap<&str, (f32, f32)> {
        let (gradients, mut rng) =
            (self.loss(is_labelled).backward().unwrap(), ChaCha8Rng::seed_from_u64(2));
        let reached = self
            .variables
            .iter()
            .filter_map(|(name, variable)| Some((name, variable, gradients.get(variable)?)));
        let slopes = reached.map(|(name, variable, gradient)| {
            let (start, direction, step) =
                (variable.detach().copy().unwrap(), random_like(variable, &mut rng), 1e-3);
            let [ahead, behind] = [step, -step].map(|by: f32| {
                variable.set(&(&start + (&direction * f64::from(by)).unwrap()).unwrap()).unwrap();
                self.loss(is_labelled).to_scalar::<f32>().unwrap()
            });
            variable.set(&start).unwrap();
            (name.as_str(), (dot(gradient, &direction), (ahead - behind) / (2.0 * step)))
        });
        slopes.collect()
    }
}

/// The loss must be smooth for a finite difference: so every word is kept, and there is no maximum over characters.
fn smooth() -> ModelConfig {
    let mut model = with_everything();
    (model.spans.max_width, model.spans.keep_ratio, model.pairs.antecedents) = (1, 1.0, 100);
    model.words.characters = None;
    model
}

#[test]
fn every_parameter_gets_a_gradient() {
    let mut lee = ModelConfig::lee2017();
    (lee.context.hidden, lee.spans.keep_ratio) = (8, 1.0);
    for model in [with_everything(), lee] {
        let subject = Subject::new(model, Some((AdversaryInput::Pair, 1.0)));
        let gradients = subject.loss(true).backward().unwrap();
        for (name, variable) in &subject.variables {
            let gradient =
                gradients.get(variable).unwrap_or_else(|| panic!("{name} has no gradient"));
            // A softmax ignores what is added to all of its scores.
            let is_ignored = name.starts_with("ranker.spans.attention.bias");
            assert!(is_ignored || dot(gradient, gradient) > 0.0, "{name}");
        }
    }
}

#[test]
fn the_whole_loss_agrees_with_finite_differences() {
    let subject = Subject::new(smooth(), None);
    let slopes = subject.slopes(true);
    assert_eq!(slopes.len(), subject.variables.len());
    for (name, (gradient, difference)) in slopes {
        assert!(
            (gradient - difference).abs() < 0.05 + 0.02 * difference.abs(),
            "{name}: {gradient} is not {difference}"
        );
    }
}

#[cfg(feature = "cuda")]
#[test]
fn the_gpu_gives_the_processors_loss_and_gradients() {
    let gpu = coref_ops::threads_on(coref_ops::Device::Cuda(0)).unwrap().build().unwrap();
    let mut lee = ModelConfig::lee2017();
    (lee.context.hidden, lee.pairs.hidden, lee.pairs.antecedents) = (8, vec![9, 9], 5);
    for model in [with_everything(), lee] {
        let subject = Subject::new(model, Some((AdversaryInput::Pair, 0.5)));
        let run = || {
            let loss = subject.loss(true);
            let gradients = loss.backward().unwrap();
            let of = |variable: &Var| gradients.get(variable).unwrap().clone();
            subject.variables.values().map(of).chain([loss]).collect::<Vec<_>>()
        };
        let names = subject.variables.keys().map(String::as_str).chain(["the loss"]);
        for ((found, expected), name) in gpu.install(run).iter().zip(run()).zip(names) {
            let error = (found - &expected).unwrap();
            assert!(dot(&error, &error) <= 1e-8 + 1e-6 * dot(&expected, &expected), "{name}");
        }
    }
}

#[test]
fn the_encoder_gets_the_adversarys_gradient_reversed() {
    for input in [AdversaryInput::Span, AdversaryInput::Pair, AdversaryInput::PairWithoutGenre] {
        let mut model = smooth();
        model.words.transformer = None;
        let subject = Subject::new(model, Some((input, 0.5)));
        let slopes = subject.slopes(false);
        for (name, &(gradient, difference)) in &slopes {
            let expected =
                difference * if name.starts_with("training.adversary") { 1.0 } else { -0.5 };
            assert!(
                (gradient - expected).abs() < 0.01 + 0.02 * expected.abs(),
                "{name}: {gradient} is not {expected}"
            );
        }
        let steepest = slopes
            .iter()
            .filter(|(name, _)| name.starts_with("ranker.context"))
            .map(|(_, slope)| slope.0.abs());
        assert!(steepest.fold(0.0, f32::max) > 0.1);
        // The fourth category is of pronouns and speakers.
        let read = ["genres", "category3", "category4"]
            .map(|table| slopes.contains_key(&*format!("ranker.pairs.{table}")));
        let is_whole = input == AdversaryInput::Pair;
        assert_eq!(read, [is_whole, is_whole, input != AdversaryInput::Span]);
    }
}

#[test]
fn texts_that_go_through_together_lose_what_they_would_apart() {
    let mut lee = ModelConfig::lee2017();
    lee.context.hidden = 8;
    for model in [with_everything(), lee] {
        let subject = Subject::new(model, None);
        let lessons: Vec<_> = subject.examples.iter().step_by(3).map(lesson).collect();
        let loss =
            |lessons| subject.loss_of(lessons, &mut Noise::off()).to_scalar::<f32>().unwrap();
        let (together, apart) = (loss(&lessons), lessons.chunks(1).map(loss).sum::<f32>());
        assert!((together / apart - 1.0).abs() < 1e-3, "{together} {apart}");
    }
}

fn marked(text: &str, marks: Marks) -> Example {
    let text = format!("=== a\n{text}");
    let document =
        Reader::new(text.as_bytes(), "-", Format::Brackets).documents().unwrap().remove(0);
    Example { marks, ..document.into() }
}

/// Each word as a span, with every earlier one as an antecedent.
fn with_links<T>(example: &Example, words: Range<usize>, look: impl Fn(Links<'_>) -> T) -> T {
    let (lesson, count) = (lesson(example), words.len());
    let passage = Passage::new(&example.document, words.clone());
    let profiles: Vec<_> = (0..count).map(|at| Profile::new(&passage, at..at + 1, at)).collect();
    let pairs = Pairs::new((0..count).map(|span| (span, 0..span)));
    look(Links::new(&profiles, &pairs, &[(&lesson, words)], std::slice::from_ref(&(0..count))))
}

#[test]
fn only_a_pronoun_that_lost_its_antecedent_learns_nothing() {
    let example = marked(
        "[Bo|1]\n\n[I|2]\n\n[it|3]\n\nrain\n\n[Bo|1] [I|2] [it|3] they\n\n[it|3]",
        Marks::Mentions,
    );
    let sizes = |groups: coref_ops::Ranges| groups.iter().map(Range::len).collect::<Vec<_>>();
    assert_eq!(
        with_links(&example, 0..9, |links| sizes(links.groups())),
        [0, 1, 2, 3, 4, 5, 6, 7, 8]
    );
    assert_eq!(with_links(&example, 4..9, |links| sizes(links.groups())), [0, 1, 0, 3, 4]);
    assert_eq!(
        with_links(&example, 0..9, |links| sizes(links.nearby_groups(0))),
        [0, 1, 2, 3, 0, 1, 0, 3, 4]
    );
}

#[test]
fn an_unmarked_span_has_no_link_unless_the_labels_are_partial() {
    use Answer::{Unknown, Wrong};
    let answers = |marks| {
        with_links(&marked("[Bo|1] [Al] saw [him|1]", marks), 0..4, |links| links.answers())
    };
    let right = Answer::Right { entity: 0, share: 1.0 };
    assert_eq!(answers(Marks::Chains), [Wrong, Wrong, Wrong, right, Wrong, Wrong]);
    assert_eq!(answers(Marks::Partial), [Wrong, Unknown, Unknown, right, Wrong, Unknown]);
}

#[test]
fn an_unmarked_span_is_no_mention_only_where_the_labels_say_so() {
    let targets = |marks| {
        let example = marked("[the cat|1] saw [rats|2]", marks);
        mentions::targets(&(&lesson(&example), 0..4), &[0..1, 0..2, 1..3, 2..3, 2..4])
    };
    let (yes, no) = (Some(1.0), Some(0.0));
    assert_eq!(targets(Marks::Mentions), [no, yes, no, no, no]);
    assert_eq!(targets(Marks::Chains), [None, yes, no, None, None]);
    assert_eq!(targets(Marks::Partial), [None, yes, None, None, None]);
}
