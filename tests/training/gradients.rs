//! The whole loss, as candle differentiates it.

use std::collections::BTreeMap;
use std::sync::Arc;

use candle_core::{Device, Tensor, Var};
use coref::train::model::{CategoryConfig, Column, ModelConfig, OutsideFile};
use coref::train::{AdversaryConfig, AdversaryInput};
use coref_features::Passage;
use coref_model::{Gold, Learner, Lesson, Lexicon, Noise, Objective, Parameters, Sources, Tensors};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

struct Subject {
    learner: Learner,
    variables: BTreeMap<String, Var>,
    document: Document,
}

/// A model with every input and loss. It keeps every word as a span, so that no small change moves what is pruned.
fn with_everything() -> ModelConfig {
    let mut model = tiny().model;
    let mut types = Column::new("ner_tags");
    types.labels = vec!["GPE".into(), "PERSON".into()];
    (model.pairs.entity_types, model.pairs.genres) = (Some(types), Some(vec!["nw".into()]));
    model.words.columns.push(Column::penn_tags());
    model.words.vectors.push(OutsideFile::new(fixture("vectors.txt")));
    model.words.categories =
        Some(CategoryConfig::new(fixture("wikipedia/version-1.index"), fixture("vectors.txt")));
    (model.words.transformer, model.words.other_schemes) =
        (Some(tiny_transformer("roberta")), vec!["other".into()]);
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
            (config, 3)
        });
        let (pos_tags, entity_types) =
            (vec!["NNP".into(), "PRP".into()], vec!["person".into(), "thing".into()]);
        let objective =
            Objective { weights: tiny().training.losses, pos_tags, entity_types, adversary };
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
        let mut document = toy_data().train.swap_remove(0).document;
        let typed =
            document.clusters().iter().map(|cluster| cluster.clone().with_entity_type("person"));
        document.set_clusters(typed.collect()).unwrap();
        document.set_column("categories", vec!["poet".to_owned(); document.words().len()]).unwrap();
        Self { learner, variables, document }
    }

    fn loss(&self, is_labelled: bool) -> Tensor {
        let lesson = Lesson {
            passage: Passage::new(&self.document, 0..self.document.words().len()),
            gold: is_labelled.then(|| Gold { clusters: self.document.clusters(), mentions: &[] }),
            scheme: 0,
            genre: Some("nw"),
            show_speakers: true,
            domain: 1,
        };
        let losses = self.learner.losses(&lesson, 0.5, &mut Noise::seeded(3)).unwrap().losses;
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
    let gpu = coref_ops::threads_on(coref::Device::Cuda(0)).unwrap().build().unwrap();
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
        assert_eq!(slopes.contains_key("ranker.pairs.genres"), input == AdversaryInput::Pair);
    }
}
