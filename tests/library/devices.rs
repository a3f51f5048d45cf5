use coref::{Device, ErrorKind};

use super::*;

#[test]
fn an_absent_device_is_an_error_and_no_fall_back() {
    let error = Resolver::builder().device(Device::Cuda(99)).build().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Settings);
    assert!(error.to_string().contains("cuda:99"), "{error}");
}

#[cfg(feature = "cuda")]
#[test]
fn the_gpu_gives_the_processors_clusters() {
    let resolver = Resolver::builder().device(Device::Cuda(0)).build().unwrap();
    let expected = resolve(STORY);
    // The second call finds the weights on the GPU.
    for found in resolver.resolve_batch([STORY, STORY]).into_iter().map(Result::unwrap) {
        assert_eq!(texts(&found), texts(&expected));
        for (found, expected) in mentions(&found).zip(mentions(&expected)) {
            // The processor multiplies in 8 bits, and the GPU in `f32`.
            assert!((found.score() - expected.score()).abs() < 0.05, "{found:?} {expected:?}");
        }
    }
}
