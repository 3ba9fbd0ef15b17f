//! The GPU back end of threestar. It needs no toolkit to build: NVIDIA's driver, cuBLAS and NVRTC are
//! loaded when a [`Gpu`] is opened.
//!
//! ```no_run
//! # fn main() -> threestar::Result<()> {
//! # let network = threestar::generate::Mmsb::new(1000, 5).sample(&())?.network;
//! use threestar_cuda::{Gpu, Settings};
//!
//! let gpu = Gpu::open(Settings::default(), &())?;
//! let model = threestar::fit_on(&gpu, &network, &threestar::Options::new(5), &())?;
//! # Ok(()) }
//! ```
//!
//! Blocks, counts and the edges' memory live on the device. The host arranges the sparse matrices, and
//! sends each once. Whatever does not fit in the budget stays on the host, and passes through the device
//! a partition at a time.

mod blas;
mod blocks;
mod compile;
mod counts;
mod device;
mod libraries;
mod measures;
mod memory;
mod network;
mod products;
mod sparse;
mod sweep;
mod tile;
mod triples;

use std::rc::Rc;

use threestar::backend::cpu::Cpu;
use threestar::{Observer, Result};

use device::Device;
pub use libraries::search_in;

/// How a [`Gpu`] uses its device.
#[derive(Debug, Clone, Copy, Default)]
pub struct Settings {
    /// The most bytes of the device's memory; by default, nine tenths of what is free.
    pub memory: Option<u64>,
    /// Whether to work in tiny partitions. It lets small tests reach all the code.
    pub cramped: bool,
}

/// The first CUDA device, as a back end. It stays on the thread that opened it.
pub struct Gpu<'a> {
    device: Rc<Device>,
    cpu: Cpu<'a>,
    observer: &'a dyn Observer,
}

impl<'a> Gpu<'a> {
    /// Loads the libraries and compiles the kernels, or says what is missing. The work stops when `observer` asks.
    pub fn open(settings: Settings, observer: &'a dyn Observer) -> Result<Self> {
        Ok(Self { device: Device::open(settings)?, cpu: Cpu::new(observer), observer })
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.device.name
    }

    fn launch(&self, kernel: &'static str, threads: usize, arguments: &[&[u8]]) -> Result<()> {
        self.observer.proceed()?;
        self.device.launch(kernel, threads, arguments)
    }
}

/// The threads of a warp.
const LANES: usize = 32;

/// Runs a kernel on so many threads, or `warps`, with the arguments that follow its number of threads.
macro_rules! launch {
    ($gpu:expr, $kernel:ident[warps: $warps:expr]$arguments:tt) => {
        launch!($gpu, $kernel[$crate::LANES * $warps]$arguments)
    };
    ($gpu:expr, $kernel:ident[$threads:expr]($($argument:expr),* $(,)?)) => {
        $gpu.launch(stringify!($kernel), $threads, &[$(bytemuck::bytes_of(&$argument)),*])
    };
}
use launch;
