//! Compiling the kernels with NVRTC.

use std::ffi::CString;
use std::sync::{Mutex, PoisonError};

use cudarc::nvrtc::{result, sys};
use threestar::{Error, Result};

const SOURCE: &str = concat!(
    include_str!("../kernels/common.cu"),
    include_str!("../kernels/blocks.cu"),
    include_str!("../kernels/counts.cu"),
    include_str!("../kernels/sweep.cu"),
    include_str!("../kernels/measures.cu"),
    include_str!("../kernels/triples.cu"),
);

/// The kernels as machine code for one compute capability, such as 90. Unlike PTX, that loads on a
/// driver older than the compiler.
pub(crate) fn machine_code(capability: i32) -> Result<Vec<u8>> {
    static LAST: Mutex<(i32, Vec<u8>)> = Mutex::new((0, Vec::new()));
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.0 != capability {
        let cause = |log| {
            Error::Backend(
                format!("NVRTC could not compile the kernels for sm_{capability}: {log}").into(),
            )
        };
        *last = (capability, compile(capability).map_err(cause)?);
    }
    Ok(last.1.clone())
}

fn compile(capability: i32) -> std::result::Result<Vec<u8>, String> {
    let source = CString::new(SOURCE).expect("the source has no zero byte");
    let program = result::create_program(&source, Some(c"threestar.cu"))
        .map_err(|error| error.to_string())?;
    let options = [format!("--gpu-architecture=sm_{capability}"), "--std=c++17".to_owned()];
    // SAFETY: the program lives until it is destroyed here, and `code` has the size that NVRTC asks for.
    unsafe {
        let code = result::compile_program(program, &options).and_then(|()| {
            let mut size = 0;
            sys::nvrtcGetCUBINSize(program, &mut size).result()?;
            let mut code = vec![0u8; size];
            sys::nvrtcGetCUBIN(program, code.as_mut_ptr().cast()).result().map(|()| code)
        });
        let code = code.map_err(|error| {
            let log = result::get_program_log(program).unwrap_or_default();
            format!(
                "{error} {}",
                String::from_utf8_lossy(bytemuck::cast_slice(&log)).trim_end_matches('\0')
            )
        });
        result::destroy_program(program).ok();
        code
    }
}
