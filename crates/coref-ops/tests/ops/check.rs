use candle_core::{Device, Result, Tensor, Var};
use coref_ops::{Indices, threads_on};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

pub fn random(shape: impl AsRef<[usize]>, seed: u64) -> Result<Tensor> {
    let (shape, mut rng) = (shape.as_ref(), ChaCha8Rng::seed_from_u64(seed));
    let values = (0..shape.iter().product()).map(|_| rng.random_range(-1f32..1.0));
    Tensor::from_vec(values.collect(), shape, &Device::Cpu)
}

pub fn indices(len: usize, below: u32, seed: u64) -> Indices {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..len).map(|_| rng.random_range(0..below)).collect()
}

fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

fn dot(a: &Tensor, b: &Tensor) -> f64 {
    values(a).into_iter().zip(values(b)).map(|(a, b)| f64::from(a) * f64::from(b)).sum()
}

#[track_caller]
pub fn assert_close(found: &Tensor, expected: &Tensor) {
    assert_eq!(found.dims(), expected.dims());
    let scale = values(expected).into_iter().fold(1f32, |max, value| max.max(value.abs()));
    for (found, expected) in values(found).into_iter().zip(values(expected)) {
        assert!((found - expected).abs() <= 1e-4 * scale, "{found} is not {expected}");
    }
}

/// Runs `body` on the processor and, in a build for CUDA, on the GPU.
pub fn on_every_device(body: impl Fn(coref_ops::Device) -> Result<()> + Sync) -> Result<()> {
    let gpu = cfg!(feature = "cuda").then_some(coref_ops::Device::Cuda(0));
    let mut devices = [coref_ops::Device::Cpu].into_iter().chain(gpu);
    devices.try_for_each(|device| pool(device, 2).install(|| body(device)))
}

fn pool(device: coref_ops::Device, threads: usize) -> rayon::ThreadPool {
    threads_on(device).unwrap().num_threads(threads).build().unwrap()
}

/// Checks values and gradients on every device, on one and on several threads, with some inputs
/// frozen, with strided inputs, and against a finite difference along a random direction for each input.
pub fn check(
    shapes: &[[usize; 2]],
    fused: impl Fn(&[Tensor]) -> Result<Tensor> + Sync,
    plain: impl Fn(&[Tensor]) -> Result<Tensor> + Sync,
) -> Result<()> {
    on_every_device(|device| check_on(device, shapes, &fused, &plain))
}

fn check_on(
    device: coref_ops::Device,
    shapes: &[[usize; 2]],
    fused: impl Fn(&[Tensor]) -> Result<Tensor> + Sync,
    plain: impl Fn(&[Tensor]) -> Result<Tensor>,
) -> Result<()> {
    let variables =
        shapes.iter().zip(0..).map(|(shape, seed)| Var::from_tensor(&random(shape, seed)?));
    let inputs: Vec<Tensor> = variables.map(|v| v.map(Var::into_inner)).collect::<Result<_>>()?;
    let expected = plain(&inputs)?;
    let probe = random(expected.dims(), 100)?;
    let gradients_of = |output: &Tensor| (output * &probe)?.sum_all()?.backward();
    let expected_gradients = gradients_of(&expected)?;

    for (threads, frozen) in [(1, None), (4, None), (2, Some(0)), (2, Some(1))] {
        let freeze = |(at, input): (usize, &Tensor)| match frozen {
            Some(parity) if at % 2 == parity => input.detach(),
            _ => input.clone(),
        };
        let inputs: Vec<Tensor> = inputs.iter().enumerate().map(freeze).collect();
        let pool = pool(device, threads);
        let found = pool.install(|| fused(&inputs))?;
        assert_close(&found, &expected);
        let gradients = pool.install(|| gradients_of(&found))?;
        for input in inputs.iter().filter(|input| input.is_variable()) {
            assert_close(gradients.get(input).unwrap(), expected_gradients.get(input).unwrap());
        }
    }

    let strided =
        inputs.iter().map(|input| input.pad_with_zeros(1, 2, 1)?.narrow(1, 2, input.dim(1)?));
    assert_close(&fused(&strided.collect::<Result<Vec<_>>>()?)?, &expected);

    let gradients = gradients_of(&fused(&inputs)?)?;
    for (at, input) in inputs.iter().enumerate() {
        let (direction, step) = (random(input.dims(), 200)?, 2e-3);
        let moved = |by: f64| -> Result<f64> {
            let mut inputs = inputs.clone();
            inputs[at] = (input + (&direction * by)?)?;
            Ok(dot(&fused(&inputs)?, &probe))
        };
        let numeric = (moved(step)? - moved(-step)?) / (2.0 * step);
        let analytic = dot(gradients.get(input).unwrap(), &direction);
        let tolerance = 1e-2 * analytic.abs() + 1e-3 * dot(&expected, &expected).sqrt();
        assert!((numeric - analytic).abs() <= tolerance, "input {at}: {numeric} is not {analytic}");
    }
    Ok(())
}
