//! All calls to the driver. They go to the default stream, and so run in order.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_void};
use std::ptr::null_mut;
use std::rc::Rc;

use bytesize::ByteSize;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use threestar::{Error, Result, Setting, message};

use crate::blas::Blas;
use crate::{Settings, compile, libraries};

const THREADS_PER_BLOCK: usize = 256;

pub(crate) struct Device {
    pub name: String,
    pub cramped: bool,
    /// The bytes that may be allocated, those that are, and those that large arrays must leave free.
    pub budget: usize,
    pub used: Cell<usize>,
    pub reserve: Cell<usize>,
    pool: sys::CUmemoryPool,
    module: sys::CUmodule,
    pub blas: Blas,
}

fn check(status: CUresult, doing: &str) -> Result<()> {
    let hint = match status {
        CUresult::CUDA_SUCCESS => return Ok(()),
        CUresult::CUDA_ERROR_NO_DEVICE => {
            ": there is no GPU, or CUDA_VISIBLE_DEVICES hides it".into()
        }
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
            message![
                ": the GPU has no memory left; free some, or pass a smaller ",
                Setting::named("device_memory")
            ]
        }
        _ => "".into(),
    };
    Err(Error::Backend(message![format!("CUDA could not {doing} ({status:?})"), hint]))
}

impl Device {
    pub fn open(Settings { memory, cramped }: Settings) -> Result<Rc<Self>> {
        libraries::require_driver()?;
        // SAFETY: the libraries are there, and each call gets places for its results that outlive it.
        unsafe {
            let mut version = 0;
            let mut card = 0;
            let mut context = null_mut();
            let mut name = [0u8; 256];
            check(sys::cuInit(0), "start")?;
            check(sys::cuDriverGetVersion(&mut version), "start")?;
            let mut majors = libraries::majors_for(version)?;
            check(sys::cuDeviceGet(&mut card, 0), "find a GPU")?;
            check(sys::cuDeviceGetName(name.as_mut_ptr().cast(), 255, card), "find a GPU")?;
            check(sys::cuDevicePrimaryCtxRetain(&mut context, card), "open the GPU")?;
            check(sys::cuCtxSetCurrent(context), "open the GPU")?;
            let attribute = |attribute| {
                let mut value = 0;
                check(sys::cuDeviceGetAttribute(&mut value, attribute, card), "open the GPU")
                    .map(|()| value)
            };
            let capability = 10
                * attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
            // CUDA 13 starts at Turing.
            majors.retain(|&major| major == 12 || capability >= 75);
            let code = compile::machine_code(capability, &majors)?;

            let mut pool = null_mut();
            let mut module = null_mut();
            let mut keep_all = u64::MAX;
            check(sys::cuDeviceGetDefaultMemPool(&mut pool, card), "pool the GPU's memory")?;
            // Freed memory stays in the pool, which makes the next allocation free.
            let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
            check(
                sys::cuMemPoolSetAttribute(pool, threshold, (&raw mut keep_all).cast()),
                "pool the GPU's memory",
            )?;
            check(sys::cuModuleLoadData(&mut module, code.as_ptr().cast()), "load the kernels")?;
            let blas = Blas::open(&majors)?;
            let (mut free, mut total) = (0, 0);
            check(sys::cuMemGetInfo_v2(&mut free, &mut total), "measure the GPU's memory")?;
            let budget = memory.map_or(usize::MAX, |bytes| bytes as usize).min(free / 10 * 9);
            let name = CStr::from_bytes_until_nul(&name)
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            Ok(Rc::new(Self {
                name,
                cramped,
                budget,
                used: 0.into(),
                reserve: 0.into(),
                pool,
                module,
                blas,
            }))
        }
    }

    pub fn allocate(&self, bytes: usize) -> Result<u64> {
        let needed = self.used.get().saturating_add(bytes);
        let mut pointer = 0;
        if needed > self.budget {
            let [needed, budget] =
                [needed, self.budget].map(|bytes| ByteSize(bytes as u64).display().si());
            return Err(Error::Backend(message![
                format!(
                    "even in partitions the fit needs over {needed} of the GPU's memory, and it has {budget}: free some, raise "
                ),
                Setting::named("device_memory"),
                ", or pass ",
                Setting::new("device", "cpu")
            ]));
        }
        // SAFETY: `pointer` outlives the call.
        check(unsafe { sys::cuMemAllocAsync(&mut pointer, bytes, null_mut()) }, "allocate memory")?;
        self.used.set(needed);
        Ok(pointer)
    }

    pub fn free(&self, pointer: u64, bytes: usize) {
        self.used.set(self.used.get() - bytes);
        // SAFETY: it touches no memory of the host's. A failure shows in the next call.
        unsafe { sys::cuMemFreeAsync(pointer, null_mut()) };
    }

    pub fn clear(&self, pointer: u64, bytes: usize) -> Result<()> {
        // SAFETY: it touches no memory of the host's.
        check(unsafe { sys::cuMemsetD8_v2(pointer, 0, bytes) }, "clear memory")
    }

    pub fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: as above.
        check(unsafe { sys::cuMemcpyDtoD_v2(to, from, bytes) }, "copy memory")
    }

    pub fn send(&self, to: u64, from: &[u8]) -> Result<()> {
        // SAFETY: it has read all of `from`, and no more, when it returns.
        check(unsafe { sys::cuMemcpyHtoD_v2(to, from.as_ptr().cast(), from.len()) }, "send data")
    }

    pub fn receive(&self, to: &mut [u8], from: u64) -> Result<()> {
        // SAFETY: it has written all of `to`, and no more, when it returns.
        check(
            unsafe { sys::cuMemcpyDtoH_v2(to.as_mut_ptr().cast(), from, to.len()) },
            "finish its work",
        )
    }

    pub fn launch(&self, kernel: &str, threads: usize, arguments: &[&[u8]]) -> Result<()> {
        if threads == 0 {
            return Ok(());
        }
        let name = CString::new(kernel).expect("a name has no zero byte");
        let mut function = null_mut();
        let arguments = arguments.iter().map(|bytes| bytes.as_ptr().cast_mut().cast::<c_void>());
        // The driver knows the number of arguments. The null at the end lets a stand-in check it.
        let mut pointers: Vec<_> = [(&raw const threads).cast_mut().cast()]
            .into_iter()
            .chain(arguments)
            .chain([null_mut()])
            .collect();
        let blocks = threads.div_ceil(THREADS_PER_BLOCK) as u32;
        let width = THREADS_PER_BLOCK as u32;
        // SAFETY: the driver copies the arguments, which are those that the kernel declares, before it returns.
        unsafe {
            check(
                sys::cuModuleGetFunction(&mut function, self.module, name.as_ptr()),
                "find a kernel",
            )?;
            check(
                sys::cuLaunchKernel(
                    function,
                    blocks,
                    1,
                    1,
                    width,
                    1,
                    1,
                    0,
                    null_mut(),
                    pointers.as_mut_ptr(),
                    null_mut(),
                ),
                "run a kernel",
            )
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every buffer holds the device alive, so nothing uses these any more.
        unsafe {
            sys::cuCtxSynchronize();
            sys::cuModuleUnload(self.module);
            sys::cuMemPoolTrimTo(self.pool, 0);
        }
    }
}
