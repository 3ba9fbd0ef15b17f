//! Dense products, by cuBLAS on the default stream.

use std::ffi::c_void;
use std::ptr::null_mut;

use threestar::{Error, Result};

use crate::libraries::{Component, functions};
use crate::tile::Tile;

const CUBLAS: Component =
    Component { title: "cuBLAS", file: "libcublas", companion: "libcublasLt", wheel: "cublas" };

type Handle = *mut c_void;
type Scalar = *const c_void;
type Gemm = unsafe extern "C" fn(
    Handle,
    i32,
    i32,
    i32,
    i32,
    i32,
    Scalar,
    u64,
    i32,
    u64,
    i32,
    Scalar,
    u64,
    i32,
) -> i32;

functions!(Cublas {
    cublasCreate_v2(*mut Handle);
    cublasDestroy_v2(Handle);
    cublasSgemm_v2(Handle, i32, i32, i32, i32, i32, Scalar, u64, i32, u64, i32, Scalar, u64, i32);
    cublasDgemm_v2(Handle, i32, i32, i32, i32, i32, Scalar, u64, i32, u64, i32, Scalar, u64, i32);
});

pub(crate) struct Blas {
    library: Cublas,
    handle: Handle,
}

fn check(status: i32, doing: &str) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(Error::Backend(format!("cuBLAS could not {doing} (status {status})").into())),
    }
}

impl Blas {
    /// Starts a cuBLAS in one of these `majors`, on the current device.
    pub fn open(majors: &[i32]) -> Result<Self> {
        let library =
            CUBLAS.copies(majors).find_map(Cublas::new).ok_or_else(|| CUBLAS.missing(majors))?;
        let mut handle = null_mut();
        // SAFETY: `handle` outlives the call.
        check(unsafe { (library.cublasCreate_v2)(&mut handle) }, "start")?;
        Ok(Self { library, handle })
    }

    /// `out` = a b in f32, where each may first be transposed.
    pub fn multiply(&self, out: Tile, a: (Tile, bool), b: (Tile, bool)) -> Result<()> {
        self.gemm(self.library.cublasSgemm_v2, out, [a, b], [1.0f32, 0.0])
    }

    /// `out` += a' b in f64.
    pub fn add_cross(&self, out: Tile, a: Tile, b: Tile) -> Result<()> {
        self.gemm(self.library.cublasDgemm_v2, out, [(a, true), (b, false)], [1.0f64, 1.0])
    }

    /// cuBLAS is column-major, so to it this is out' = b' a'.
    fn gemm<T>(
        &self,
        gemm: Gemm,
        out: Tile,
        [(a, is_a_transposed), (b, is_b_transposed)]: [(Tile, bool); 2],
        [alpha, beta]: [T; 2],
    ) -> Result<()> {
        let inner = if is_a_transposed { a.rows } else { a.columns };
        // SAFETY: only the two factors are in the host's memory, and they are read before it returns.
        let status = unsafe {
            gemm(
                self.handle,
                is_b_transposed.into(),
                is_a_transposed.into(),
                out.columns as i32,
                out.rows as i32,
                inner as i32,
                (&raw const alpha).cast(),
                b.pointer,
                b.stride as i32,
                a.pointer,
                a.stride as i32,
                (&raw const beta).cast(),
                out.pointer,
                out.stride as i32,
            )
        };
        check(status, "multiply")
    }
}

impl Drop for Blas {
    fn drop(&mut self) {
        // SAFETY: nothing uses the handle any more.
        unsafe { (self.library.cublasDestroy_v2)(self.handle) };
    }
}
