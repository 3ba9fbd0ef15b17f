//! The `threestar` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(threestar_cli::run(std::env::args_os()))
}
