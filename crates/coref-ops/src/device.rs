use std::fmt;
use std::str::FromStr;

use rayon::ThreadPoolBuilder;

/// Where a model's networks run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The processor.
    #[default]
    Cpu,
    /// The NVIDIA GPU of this number, from 0. It needs the cargo feature `cuda`.
    Cuda(u16),
}

/// A name that is no [`Device`]'s.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not `cpu`, `cuda` or `cuda:N`")]
pub struct ParseDeviceError(String);

/// `cpu`, `cuda`, or `cuda:N`.
impl FromStr for Device {
    type Err = ParseDeviceError;

    fn from_str(name: &str) -> Result<Self, ParseDeviceError> {
        match (name, name.strip_prefix("cuda:").map(str::parse)) {
            ("cpu", _) => Ok(Self::Cpu),
            ("cuda", _) => Ok(Self::Cuda(0)),
            (_, Some(Ok(number))) => Ok(Self::Cuda(number)),
            _ => Err(ParseDeviceError(name.to_owned())),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(number) => write!(f, "cuda:{number}"),
        }
    }
}

/// Threads whose ops run on the device, or why it cannot be used.
pub fn threads_on(device: Device) -> Result<ThreadPoolBuilder, String> {
    let threads = match device {
        Device::Cpu => Ok(ThreadPoolBuilder::new()),
        #[cfg(feature = "cuda")]
        Device::Cuda(number) => crate::cuda::Gpu::open(number)
            .map(|gpu| ThreadPoolBuilder::new().start_handler(move |_| gpu.make_current())),
        #[cfg(not(feature = "cuda"))]
        Device::Cuda(_) => Err(String::from("this build lacks the cargo feature `cuda`")),
    };
    threads.map_err(|cause| format!("the device {device} cannot be used: {cause}"))
}
