//! Each fused op against a plain version made of candle's own ops, and against finite differences.

mod check;
mod plain;

use candle_core::{Device, Result, Tensor, Var};
use check::{assert_close, check, indices, on_every_device, random};
use coref_ops::Answer::{Right, Unknown, Wrong};
use coref_ops::*;

fn ranges(ranges: &[std::ops::Range<usize>]) -> Ranges {
    ranges.into()
}

#[test]
fn ffnn_with_every_term() -> Result<()> {
    // More rows than two blocks, and widths that are no multiple of a vector.
    let rows = 301;
    let (left, right) = (indices(rows, 9, 1), indices(rows, 9, 2));
    let shapes = [
        [rows, 19],
        [1, 19],
        [9, 19],
        [rows, 5],
        [5, 19],
        [9, 7],
        [7, 19],
        [7, 19],
        [19, 70],
        [1, 70],
        [70, 2],
        [1, 2],
    ];
    for (activation, rate) in
        [(Activation::Gelu, 0.3), (Activation::GeluErf, 0.1), (Activation::Identity, 0.0)]
    {
        let dropout = Dropout::new(rate, 5);
        let fused = |t: &[Tensor]| {
            let weights = |index: usize| Weights::new(t[index].clone());
            let terms = vec![
                Term::rows(&t[0]),
                Term::bias(&t[1]),
                Term::gather(&t[2], &left),
                Term::dense(&t[3], &weights(4)),
                Term::product(&t[5], &left, &right).times(&weights(6)),
                Term::gather(&t[5], &right).times(&weights(7)),
            ];
            let layer = |index| Layer { weights: weights(index), bias: t[index + 1].clone() };
            ffnn(terms, &[layer(8), layer(10)], activation, dropout)
        };
        let plain = |t: &[Tensor]| {
            let (a, b) = (plain::gather(&t[5], &left)?, plain::gather(&t[5], &right)?);
            let mut sum = (t[0].broadcast_add(&t[1])? + plain::gather(&t[2], &left)?)?;
            for (input, weights) in [(&t[3], &t[4]), (&(a * &b)?, &t[6]), (&b, &t[7])] {
                sum = (sum + input.matmul(weights)?)?;
            }
            for (layer, tensors) in t[8..].chunks(2).enumerate() {
                let hidden = plain::activate(&sum, activation, dropout.stream(layer))?;
                sum = hidden.matmul(&tensors[0])?.broadcast_add(&tensors[1])?;
            }
            Ok(sum)
        };
        check(&shapes, fused, plain)?;
    }
    Ok(())
}

#[test]
fn bilstm_with_either_gates() -> Result<()> {
    let sentences = ranges(&[0..3, 3..4, 4..11, 11..13]);
    for (gates, rate) in [(Gates::Separate, 0.0), (Gates::Coupled, 0.3)] {
        let (columns, dropout) = (gates.count() * 6, Dropout::new(rate, 3));
        let direction = [[5, columns], [6, columns], [1, columns], [2, 6]];
        let shapes = [&[[13, 5]][..], &direction, &direction].concat();
        let directions = |t: &[Tensor]| {
            [1, 5].map(|at| LstmDirection {
                input: Weights::new(t[at].clone()),
                recurrent: Weights::new(t[at + 1].clone()),
                bias: t[at + 2].clone(),
                initial: t[at + 3].clone(),
            })
        };
        check(
            &shapes,
            |t| bilstm(&t[0], &sentences, &directions(t), gates, dropout),
            |t| plain::bilstm(&t[0], &sentences, &directions(t), gates, dropout),
        )?;
    }
    Ok(())
}

#[test]
fn relu_between_layers() -> Result<()> {
    let dropout = Dropout::new(0.2, 4);
    check(
        &[[5, 6], [6, 3], [1, 3]],
        |t| {
            let layer = Layer { weights: Weights::new(t[1].clone()), bias: t[2].clone() };
            ffnn(vec![Term::rows(&t[0])], &[layer], Activation::Relu, dropout)
        },
        |t| {
            let hidden = plain::activate(&t[0], Activation::Relu, dropout.stream(0))?;
            hidden.matmul(&t[1])?.broadcast_add(&t[2])
        },
    )
}

#[test]
fn activations() -> Result<()> {
    for activation in
        [Activation::Identity, Activation::Relu, Activation::Gelu, Activation::GeluErf]
    {
        let dropout = Dropout::new(0.25, 1);
        check(
            &[[4, 9]],
            |t| activate(&t[0], activation, dropout),
            |t| plain::activate(&t[0], activation, dropout),
        )?;
    }
    Ok(())
}

#[test]
fn residual_branch() -> Result<()> {
    for dropout in [Dropout::NONE, Dropout::new(0.25, 1)] {
        check(
            &[[4, 9], [4, 9]],
            |t| add_branch(&t[0], &t[1], 2.0, dropout),
            |t| &t[0] + (plain::activate(&t[1], Activation::Identity, dropout)? * 2.0)?,
        )?;
    }
    Ok(())
}

#[test]
fn dropout_keeps_its_share_and_the_mean() {
    let dropout = Dropout::new(0.3, 9);
    let factors = |mask: Dropout| (0..20_000).map(|index| mask.factor(index)).collect::<Vec<_>>();
    let dropped = factors(dropout).iter().filter(|&&factor| factor == 0.0).count();
    assert!((5_800..6_200).contains(&dropped));
    assert!((factors(dropout).iter().sum::<f32>() / 20_000.0 - 1.0).abs() < 0.02);
    assert_ne!(factors(dropout.stream(0)), factors(dropout.stream(1)));
}

#[test]
fn layer_norms() -> Result<()> {
    check(&[[3, 21]], |t| layer_norm(&t[0], None, 1e-5), |t| plain::standardize(&t[0]))?;
    check(
        &[[3, 21], [2, 21]],
        |t| layer_norm(&t[0], Some(&t[1]), 1e-5),
        |t| plain::standardize(&t[0])?.broadcast_mul(&t[1].get(0)?)?.broadcast_add(&t[1].get(1)?),
    )
}

#[test]
fn column_scales() -> Result<()> {
    check(
        &[[3, 21], [2, 21]],
        |t| scale_columns(&t[0], &t[1]),
        |t| t[0].broadcast_mul(&t[1].get(0)?)?.broadcast_add(&t[1].get(1)?),
    )
}

#[test]
fn transformer_attention() -> Result<()> {
    let chunks = ranges(&[0..1, 1..20, 20..25]);
    check(
        &[[25, 3 * 2 * 5]],
        |t| self_attention(&t[0], &chunks, 2, Precision::Exact),
        |t| plain::self_attention(&t[0], &chunks, 2),
    )
}

#[test]
fn fast_products_and_their_gradients_agree_with_exact_ones_to_three_digits() -> Result<()> {
    let input = Var::from_tensor(&random([301, 70], 1)?)?;
    let matrix = Var::from_tensor(&random([3 * 64, 70], 2)?)?;
    let run = |precision| -> Result<[Tensor; 3]> {
        let weights = Weights::with_precision((matrix.as_tensor() * 0.3)?.t()?, precision);
        let projected = sum_terms(vec![Term::dense(&input, &weights)])?;
        let output = self_attention(&projected, &ranges(&[0..100, 100..301]), 2, precision)?;
        let gradients = (&output * random([301, 64], 3)?)?.sum_all()?.backward()?;
        Ok([
            output,
            gradients.get(&input).unwrap().clone(),
            gradients.get(&matrix).unwrap().clone(),
        ])
    };
    for (fast, exact) in run(Precision::Fast)?.into_iter().zip(run(Precision::Exact)?) {
        let error = squared_norm(&(fast - &exact)?)? / squared_norm(&exact)?;
        assert!(error.sqrt() < 1e-3, "{error}");
    }
    Ok(())
}

#[test]
fn span_attention_and_max() -> Result<()> {
    let spans = ranges(&[0..1, 0..4, 2..6, 5..6]);
    let by_span = |each: &dyn Fn(usize, usize) -> Result<Tensor>| {
        Tensor::cat(&spans.iter().map(|s| each(s.start, s.len())).collect::<Result<Vec<_>>>()?, 0)
    };
    check(
        &[[6, 1], [6, 18]],
        |t| span_pool(&span_softmax(&t[0], &spans)?, &t[1], &spans),
        |t| {
            by_span(&|start, len| {
                let weights = t[0].narrow(0, start, len)?.exp()?;
                let weights = weights.broadcast_div(&weights.sum_all()?)?;
                weights.t()?.matmul(&t[1].narrow(0, start, len)?)
            })
        },
    )?;
    check(
        &[[6, 3]],
        |t| span_max(&t[0], &spans),
        |t| by_span(&|start, len| t[0].narrow(0, start, len)?.max_keepdim(0)),
    )
}

#[test]
fn pair_numbers() -> Result<()> {
    let (left, right) = (indices(2100, 5, 1), indices(2100, 4, 2));
    check(
        &[[5, 20], [4, 20]],
        |t| pair_dot(&t[0], &left, &t[1], &right, 0.5),
        |t| (plain::gather(&t[0], &left)? * plain::gather(&t[1], &right)?)?.sum_keepdim(1)? * 0.5,
    )?;
    let shared =
        [(0, [0, 2]), (0, [1, 3]), (2, [0, 3])].map(|(pair, slots)| SharedWord { pair, slots });
    check(
        &[[4, 1]],
        |t| shared_attention(&t[0], shared.to_vec(), 3),
        |t| {
            let both = |a, b| t[0].get(a)? * t[0].get(b)?;
            Tensor::stack(
                &[(both(0, 2)? + both(1, 3)?)?, t[0].get(0)?.zeros_like()?, both(0, 3)?],
                0,
            )
        },
    )?;
    let (a, b) = (random([3, 7], 1)?, random([5, 7], 2)?);
    assert_close(&Tensor::from_vec(dot_table(&a, &b)?, (3, 5), &Device::Cpu)?, &a.matmul(&b.t()?)?);
    Ok(())
}

#[test]
fn losses() -> Result<()> {
    check(
        &[[3, 4]],
        |t| cross_entropy(&t[0], &[Some(2), None, Some(0)]),
        |t| {
            let row = |row, class| t[0].get(row)?.log_sum_exp(0)? - t[0].get(row)?.get(class)?;
            row(0, 2)? + row(2, 0)?
        },
    )?;
    check(
        &[[4, 1]],
        |t| binary_cross_entropy(&t[0], &[Some(1.0), Some(0.0), Some(0.25), None]),
        |t| {
            let (logits, targets) =
                (t[0].narrow(0, 0, 3)?, Tensor::new(&[[1f32], [0.], [0.25]], &Device::Cpu)?);
            ((logits.exp()? + 1.0)?.log()? - (logits * targets)?)?.sum_all()
        },
    )?;
    check(
        &[[5, 1]],
        |t| {
            antecedent_loss(
                &t[0],
                &ranges(&[0..0, 0..2, 2..5]),
                &[Wrong, Wrong, RIGHT, Wrong, RIGHT],
            )
        },
        |t| {
            let mass = |pairs: &[u32]| plain::gather(&t[0], &pairs.into())?.exp()?.sum_all();
            let all = ((mass(&[0, 1])? + 1.0)?.log()? + (mass(&[2, 3, 4])? + 1.0)?.log()?)?;
            all - mass(&[2, 4])?.log()?
        },
    )?;
    check(
        &[[5, 1]],
        |t| {
            let [likely, unlikely] =
                [(0, 0.5), (1, 0.25)].map(|(entity, share)| Right { entity, share });
            antecedent_loss(
                &t[0],
                &ranges(&[0..0, 0..5]),
                &[likely, unlikely, Unknown, Wrong, likely],
            )
        },
        |t| {
            let mass = |pairs: &[u32]| plain::gather(&t[0], &pairs.into())?.exp()?.sum_all();
            let right = ((mass(&[0, 4])?.log()? * 0.5)? + (mass(&[1])?.log()? * 0.25)?)?;
            (mass(&[0, 1, 3, 4])? + 1.0)?.log()? - right
        },
    )
}

const RIGHT: Answer = Right { entity: 0, share: 1.0 };

#[test]
fn losses_stay_finite_on_extreme_scores() -> Result<()> {
    let scores = Tensor::new(&[[-500f32], [500.]], &Device::Cpu)?;
    let all_pairs = ranges(std::slice::from_ref(&(0..2)));
    assert_eq!(binary_cross_entropy(&scores, &[Some(1.0), Some(0.0)])?.to_scalar::<f32>()?, 1000.0);
    assert_eq!(antecedent_loss(&scores, &all_pairs, &[RIGHT, Wrong])?.to_scalar::<f32>()?, 1000.0);
    Ok(())
}

#[test]
fn reversal_is_the_identity_with_a_negated_gradient() -> Result<()> {
    on_every_device(|_| {
        let input = Var::from_tensor(&random([2, 3], 1)?)?;
        let identity = Weights::new(Tensor::eye(3, input.dtype(), &Device::Cpu)?);
        let output = sum_terms(vec![Term::dense(&reverse_gradient(&input, 0.25)?, &identity)])?;
        assert_close(&output, &input);
        let gradients = output.sqr()?.sum_all()?.backward()?;
        assert_close(gradients.get(&input).unwrap(), &(input.as_tensor() * -0.5)?);
        Ok(())
    })
}

#[test]
fn an_absent_device_is_an_error() {
    let error = threads_on("cuda:99".parse().unwrap()).unwrap_err();
    assert!(error.contains("cuda:99 cannot be used"), "{error}");
    for name in ["gpu", "cuda:", "cuda:-1", "cuda:99999"] {
        assert!(name.parse::<coref_ops::Device>().is_err(), "{name}");
    }
}

#[test]
fn adamw_follows_its_definition() -> Result<()> {
    let variable = Var::from_tensor(&random([3, 5], 1)?)?;
    let mut expected = variable.detach().copy()?;
    let (mut m, mut v) = (expected.zeros_like()?, expected.zeros_like()?);
    let mut moments = Moments { first: vec![0.0; 15], second: vec![0.0; 15] };
    for number in 1..4 {
        let gradient = random([3, 5], 10 + number)?;
        let step = AdamStep { number, rate: 0.1, decay: 0.2, gradient_scale: 0.5 };
        step.apply(&variable, &gradient, &mut moments)?;
        m = ((m * 0.9)? + (&gradient * 0.05)?)?;
        v = ((v * 0.999)? + (gradient.sqr()? * 0.00025)?)?;
        let unbiased = |moment: &Tensor, beta: f64| moment / (1.0 - beta.powi(number as i32));
        let update = (unbiased(&m, 0.9)? / (unbiased(&v, 0.999)?.sqrt()? + 1e-8)?)?;
        expected = ((expected * 0.98)? - (update * 0.1)?)?;
        assert_close(&variable, &expected);
    }
    let norm = expected.sqr()?.sum_all()?.to_scalar::<f32>()?;
    assert!((squared_norm(&expected)? - f64::from(norm)).abs() < 1e-4);
    Ok(())
}

#[test]
fn wrong_shapes_and_indices_are_errors() -> Result<()> {
    let table = random([3, 4], 1)?;
    assert!(sum_terms(vec![Term::gather(&table, &[3].into())]).is_err());
    assert!(sum_terms(vec![Term::dense(&table, &Weights::new(table.clone()))]).is_err());
    assert!(sum_terms(vec![Term::rows(&table), Term::gather(&table, &[0].into())]).is_err());
    assert!(span_max(&table, &ranges(&[0..1, 2..4])).is_err());
    assert!(cross_entropy(&table, &[Some(4), None, None]).is_err());
    Ok(())
}

#[test]
fn rounded_weights_are_close_with_a_sample_or_without_and_however_they_lie() -> Result<()> {
    let wave = |rows: usize, columns: usize| {
        let values = (0..rows * columns).map(|at| ((at * at % 97) as f32).sin());
        Tensor::from_iter(values, &candle_core::Device::Cpu)?.reshape((rows, columns))
    };
    let input = wave(9, 70)?;
    for matrix in [wave(70, 40)?, wave(40, 70)?.t()?, wave(70, 3)?] {
        let exact = input.matmul(&matrix.contiguous()?)?;
        for sample in [None, Some(&input)] {
            let weights = Weights::rounded(matrix.clone(), sample)?;
            let error = (sum_terms(vec![Term::dense(&input, &weights)])? - &exact)?;
            let [error, size] = [&error, &exact].map(|values| squared_norm(values).unwrap().sqrt());
            assert!(error < 0.03 * size, "{error} {size}");
        }
    }
    assert!(Weights::rounded(wave(70, 40)?, Some(&wave(9, 69)?)).is_err());
    Ok(())
}

/// The emulator aborts where the driver would leak.
#[cfg(feature = "cuda")]
#[test]
fn weights_on_the_gpu_are_freed_from_any_thread() -> Result<()> {
    let (input, weights) = (random([2, 3], 1)?, Weights::new(random([3, 4], 2)?));
    let pool = threads_on(coref_ops::Device::Cuda(0)).unwrap().build().unwrap();
    let product = pool.install(|| sum_terms(vec![Term::dense(&input, &weights)]))?;
    assert_close(&product, &input.matmul(weights.tensor())?);
    std::thread::spawn(move || drop(weights)).join().unwrap();
    Ok(())
}

#[test]
fn far_from_zero_every_activation_is_a_rectifier() -> Result<()> {
    let inputs = [-1e12, -1e4, -50.0, 50.0, 1e4, 1e12f32];
    for activation in [Activation::Relu, Activation::Gelu, Activation::GeluErf] {
        let input = Var::new(&[inputs], &Device::Cpu)?;
        let output = activate(&input, activation, Dropout::NONE)?;
        let slopes = output.sum_all()?.backward()?.get(&input).unwrap().to_vec2::<f32>()?.concat();
        for ((x, y), slope) in inputs.iter().zip(output.to_vec2::<f32>()?.concat()).zip(slopes) {
            let is_right = (y - x.max(0.0)).abs() < 1e-5 * x.abs()
                && (slope - f32::from(*x > 0.0)).abs() < 1e-3;
            assert!(is_right, "{activation:?} at {x}: {y}, {slope}");
        }
    }
    Ok(())
}
