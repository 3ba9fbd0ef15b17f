//! Finding NVIDIA's libraries. cudarc would panic on a missing one.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use cudarc::{cublas, driver, nvrtc};
use threestar::{Error, Result};
use threestar::{Setting, message};

/// Where NVIDIA's wheels put the libraries, within Python's packages.
const IN_PACKAGES: &str = "nvidia/cu13/lib";

static PACKAGES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Also looks for the libraries among the Python packages in these folders.
pub fn search_in(packages: Vec<PathBuf>) {
    *PACKAGES.lock().unwrap_or_else(PoisonError::into_inner) = packages;
}

pub(crate) fn require() -> Result<()> {
    // SAFETY: each of these only loads one of NVIDIA's libraries, whose start-up code is trusted.
    let [has_driver, has_cublas, has_nvrtc] = unsafe {
        [
            || driver::sys::is_culib_present(),
            || cublas::sys::is_culib_present(),
            || nvrtc::sys::is_culib_present(),
        ]
    };
    if !has_driver() {
        let cause = message![
            Setting::new("device", "cuda"),
            " needs NVIDIA's driver, and its libcuda.so.1 was not found"
        ];
        return Err(Error::Backend(cause));
    }
    for (name, file, is_present) in
        [("cuBLAS", "libcublas.so.13", has_cublas), ("NVRTC", "libnvrtc.so.13", has_nvrtc)]
    {
        if !(is_present() || (preload(file) && is_present())) {
            return Err(Error::Backend(message![
                Setting::new("device", "cuda"),
                format!(
                    " needs {name}, and {file} was not found: run pip install 'threestar[cuda]', or put its folder on LD_LIBRARY_PATH"
                )
            ]));
        }
    }
    Ok(())
}

/// Once a library is loaded by its path, cudarc finds it by its name.
fn preload(file: &str) -> bool {
    let variable = |name: &str| std::env::var_os(name).map(PathBuf::from);
    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let pythons =
        environments.filter_map(|root| root.join("lib").read_dir().ok()).flatten().flatten();
    let packages = PACKAGES.lock().unwrap_or_else(PoisonError::into_inner).clone();
    let packages =
        packages.into_iter().chain(pythons.map(|python| python.path().join("site-packages")));
    let toolkits = ["CUDA_HOME", "CUDA_PATH"]
        .into_iter()
        .filter_map(variable)
        .chain(["/usr/local/cuda".into()]);
    let folders = packages
        .map(|folder| folder.join(IN_PACKAGES))
        .chain(toolkits.map(|root| root.join("lib64")));
    folders.filter(|folder| folder.is_absolute()).any(|folder| {
        // SAFETY: as above. It is never unloaded.
        unsafe { libloading::Library::new(folder.join(file)) }.map(std::mem::forget).is_ok()
    })
}
