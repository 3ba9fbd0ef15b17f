//! Where the work is done.

use bytesize::ByteSize;
use serde::Deserialize;
use serde_json::{Map, Value};
use threestar::{Error, Model, Network, Observer, Options, Result, Setting, message};
use threestar_cuda::{Gpu, Settings};

#[derive(Debug, Clone, Copy, Default, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Device {
    #[default]
    Cpu,
    Cuda,
}

/// The options that choose a back end.
#[derive(Debug, Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Hardware {
    /// Where the work is done
    #[arg(long, value_enum, default_value_t)]
    device: Device,

    /// The most of the GPU's memory to use; a larger fit works in partitions [default: 90% of what is free]
    #[arg(long, value_name = "SIZE")]
    device_memory: Option<ByteSize>,
}

impl Hardware {
    /// The GPU's settings, if one is asked for.
    pub(crate) fn gpu(&self) -> Result<Option<Settings>> {
        match (self.device, self.device_memory) {
            (Device::Cuda, memory) => {
                Ok(Some(Settings { memory: memory.map(|size| size.0), cramped: false }))
            }
            (_, None) => Ok(None),
            _ => Err(Error::InvalidOption(message![
                Setting::named("device_memory"),
                " applies only to ",
                Setting::new("device", "cuda")
            ])),
        }
    }

    /// Opens the device. Do so before a long read, to learn early if it is missing.
    pub fn open<'a>(&self, observer: &'a dyn Observer) -> Result<Engine<'a>> {
        Ok(Engine {
            gpu: self.gpu()?.map(|settings| Gpu::open(settings, observer)).transpose()?,
            observer,
        })
    }
}

/// A back end that is ready to fit.
pub struct Engine<'a> {
    gpu: Option<Gpu<'a>>,
    observer: &'a dyn Observer,
}

impl Engine<'_> {
    /// Fits `network`, and notes the device in the `record` for the summary.
    pub fn fit(
        &self,
        network: &Network,
        options: &Options,
        record: &mut Map<String, Value>,
    ) -> Result<Model> {
        let Some(gpu) = &self.gpu else { return threestar::fit(network, options, self.observer) };
        record
            .extend([("device".into(), "cuda".into()), ("device_name".into(), gpu.name().into())]);
        threestar::fit_on(gpu, network, options, self.observer)
    }
}
