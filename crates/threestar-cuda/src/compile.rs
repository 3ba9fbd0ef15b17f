//! Compiling the kernels with NVRTC.

use std::ffi::{CString, c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::{Mutex, PoisonError};

use threestar::{Error, Result};

use crate::libraries::{Component, functions, needs};

const SOURCE: &str = concat!(
    include_str!("../kernels/common.cu"),
    include_str!("../kernels/blocks.cu"),
    include_str!("../kernels/products.cu"),
    include_str!("../kernels/counts.cu"),
    include_str!("../kernels/sweep.cu"),
    include_str!("../kernels/measures.cu"),
    include_str!("../kernels/triples.cu"),
);

/// The kernels rely on threads that are scheduled independently, which came with Volta.
const LEAST_CAPABILITY: i32 = 70;

const NVRTC: Component = Component {
    title: "NVRTC",
    file: "libnvrtc",
    companion: "libnvrtc-builtins",
    wheel: "cuda_nvrtc",
};

type Program = *mut c_void;

functions!(Nvrtc {
    nvrtcGetNumSupportedArchs(*mut i32);
    nvrtcGetSupportedArchs(*mut i32);
    nvrtcCreateProgram(*mut Program, *const c_char, *const c_char, i32, *const (), *const ());
    nvrtcCompileProgram(Program, i32, *const *const c_char);
    nvrtcGetProgramLogSize(Program, *mut usize);
    nvrtcGetProgramLog(Program, *mut u8);
    nvrtcGetCUBINSize(Program, *mut usize);
    nvrtcGetCUBIN(Program, *mut u8);
    nvrtcDestroyProgram(*mut Program);
});

/// The kernels as machine code for one compute `capability`, such as 90, by an NVRTC in one of these
/// `majors`. Unlike PTX, that loads on a driver older than the compiler.
pub(crate) fn machine_code(capability: i32, majors: &[i32]) -> Result<Vec<u8>> {
    static LAST: Mutex<(i32, Vec<u8>)> = Mutex::new((0, Vec::new()));
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.0 != capability {
        *last = (capability, compiler_for(capability, majors)?.compile(capability)?);
    }
    Ok(last.1.clone())
}

fn compiler_for(capability: i32, majors: &[i32]) -> Result<Nvrtc> {
    let card = format!("{}.{}", capability / 10, capability % 10);
    if capability < LEAST_CAPABILITY {
        return Err(needs(&format!(
            "a GPU of compute capability 7.0 or more, and this has {card}"
        )));
    }
    let mut compilers = NVRTC.copies(majors).filter_map(Nvrtc::new).peekable();
    compilers.peek().ok_or_else(|| NVRTC.missing(majors))?;
    compilers.find(|nvrtc| nvrtc.capabilities().contains(&capability)).ok_or_else(|| {
        needs(&format!(
            "a newer NVRTC for a GPU of compute capability {card}: upgrade it with pip, and the driver if need be"
        ))
    })
}

impl Nvrtc {
    fn capabilities(&self) -> Vec<i32> {
        let mut count = 0;
        // SAFETY: the list has the length that NVRTC asks for.
        unsafe {
            (self.nvrtcGetNumSupportedArchs)(&mut count);
            let mut all = vec![0; count as usize];
            (self.nvrtcGetSupportedArchs)(all.as_mut_ptr());
            all
        }
    }

    fn compile(&self, capability: i32) -> Result<Vec<u8>> {
        let [source, card] = [SOURCE.to_owned(), format!("--gpu-architecture=sm_{capability}")]
            .map(|text| CString::new(text).expect("it has no zero byte"));
        // No function says that it is the device's. Before NVRTC 13.2, a generic lambda could not.
        let options = [card.as_ptr(), c"--std=c++17".as_ptr(), c"-default-device".as_ptr()];
        let name = c"threestar.cu".as_ptr();
        let mut program = null_mut();
        // SAFETY: the program lives until it is destroyed here, and `bytes` has the size that NVRTC asks for.
        let (status, bytes) = unsafe {
            (self.nvrtcCreateProgram)(&mut program, source.as_ptr(), name, 0, null(), null());
            let status = (self.nvrtcCompileProgram)(program, 3, options.as_ptr());
            let (measure, fetch) = match status {
                0 => (self.nvrtcGetCUBINSize, self.nvrtcGetCUBIN),
                _ => (self.nvrtcGetProgramLogSize, self.nvrtcGetProgramLog),
            };
            let mut size = 0;
            measure(program, &mut size);
            let mut bytes = vec![0; size];
            fetch(program, bytes.as_mut_ptr());
            (self.nvrtcDestroyProgram)(&mut program);
            (status, bytes)
        };
        if status == 0 {
            return Ok(bytes);
        }
        let log = String::from_utf8_lossy(&bytes);
        let log = log.trim_end_matches('\0');
        Err(Error::Backend(
            format!("NVRTC could not compile the kernels for sm_{capability}: {log}").into(),
        ))
    }
}
