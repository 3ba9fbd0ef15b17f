//! `threestar selftest`.

use serde_json::json;
use threestar::backend::Backend;
use threestar::backend::cpu::Cpu;
use threestar_cuda::{Gpu, Settings};
use threestar_io::Result;

use crate::console::Console;
use crate::hardware::Hardware;

pub(crate) fn run(hardware: Hardware, console: &Console) -> Result<()> {
    let checks = match hardware.gpu()? {
        None => check(
            &Cpu::scalar(&console.progress),
            "the CPU, with and without vector instructions",
            console,
        )?,
        Some(settings) => {
            let mut checks = 0;
            for (cramped, how) in [(false, ""), (true, ", in tiny partitions")] {
                let gpu = Gpu::open(Settings { cramped, ..settings }, &console.progress)?;
                checks += check(&gpu, &format!("{}{how}", gpu.name()), console)?;
            }
            checks
        }
    };
    console.result(&json!({ "passed": checks }), || vec![format!("All {checks} checks passed.")])
}

fn check(backend: &impl Backend, name: &str, console: &Console) -> threestar::Result<usize> {
    let report = |(check, outcome): (&str, threestar::Result<()>)| {
        console.note(&format!(
            "{check} on {name}: {}",
            if outcome.is_ok() { "passed" } else { "FAILED" }
        ));
        outcome.map(|()| 1)
    };
    threestar::selftest(backend).map(report).sum()
}
