//! Finding NVIDIA's libraries.
//!
//! cudarc loads the driver. It would take whichever cuBLAS and NVRTC the loader meets first, however
//! old, so those two are loaded here: by their paths where possible, and in a version that suits the driver.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use libloading::Library;
use threestar::{Error, Result, Setting, message};

/// The major versions of CUDA that will do, the best first.
const MAJORS: [i32; 2] = [13, 12];

static PACKAGES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Also looks for the libraries among the Python packages in these folders.
pub fn search_in(packages: Vec<PathBuf>) {
    *PACKAGES.lock().unwrap_or_else(PoisonError::into_inner) = packages;
}

/// One of the toolkit's libraries.
pub(crate) struct Component {
    pub title: &'static str,
    /// The start of its file's name, and of the one beside it that it loads by name.
    pub file: &'static str,
    pub companion: &'static str,
    /// Its folder under `nvidia` in the wheels of CUDA 12. Those of 13 share one.
    pub wheel: &'static str,
}

/// The error that the option to use the GPU needs `what`.
pub(crate) fn needs(what: &str) -> Error {
    Error::Backend(message![Setting::new("device", "cuda"), " needs ", what])
}

/// cudarc would panic without the driver.
pub(crate) fn require_driver() -> Result<()> {
    if !cfg!(target_os = "linux") {
        return Err(needs("Linux"));
    }
    // SAFETY: it only loads NVIDIA's library, whose start-up code is trusted.
    match unsafe { cudarc::driver::sys::is_culib_present() } {
        true => Ok(()),
        false => Err(needs("NVIDIA's driver, and its libcuda.so.1 was not found")),
    }
}

/// The major versions of the libraries that a driver for this `version` of CUDA, such as 12040, can run.
pub(crate) fn majors_for(version: i32) -> Result<Vec<i32>> {
    let (major, minor) = (version / 1000, version % 1000 / 10);
    let majors = Vec::from_iter(MAJORS.into_iter().filter(|&own| own <= major));
    match majors.is_empty() {
        true => Err(needs(&format!(
            "a driver for CUDA 12.0 or later, and this one is for {major}.{minor}"
        ))),
        false => Ok(majors),
    }
}

impl Component {
    /// Each copy in one of these `majors` that loads, the best first. None is ever unloaded.
    pub fn copies(&self, majors: &[i32]) -> impl Iterator<Item = &'static Library> {
        let paths = self.folders().into_iter().flat_map(move |folder| {
            majors.iter().map(move |major| folder.join(format!("{}.so.{major}", self.file)))
        });
        paths.filter_map(|path| {
            let folder = path.parent().filter(|_| path.exists());
            let beside = folder.and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
            let companion = format!("{}.so.{}", self.companion, path.extension()?.display());
            // Once the companion is loaded by its path, the library finds it by its name.
            for file in beside.flatten() {
                if file.file_name().to_string_lossy().starts_with(&companion) {
                    load(&file.path());
                }
            }
            load(&path)
        })
    }

    /// The error that there is no copy in these `majors`.
    pub fn missing(&self, majors: &[i32]) -> Error {
        let Self { title, file, .. } = self;
        let extra = if majors[0] == 12 { "cuda12" } else { "cuda" };
        needs(&format!(
            "{title}, and {file}.so.{} was not found: run pip install 'threestar[{extra}]', or put its folder on LD_LIBRARY_PATH",
            majors[0]
        ))
    }

    /// What was installed for this program comes before the system's. The empty path leaves it to the loader.
    fn folders(&self) -> Vec<PathBuf> {
        let variables = |names: [&str; 2]| {
            Vec::from_iter(names.into_iter().filter_map(std::env::var_os).map(PathBuf::from))
        };
        let environments = variables(["VIRTUAL_ENV", "CONDA_PREFIX"]);
        let environments = environments.iter().map(|root| root.join("lib"));
        let pythons =
            environments.clone().filter_map(|lib| lib.read_dir().ok()).flatten().flatten();
        let mut packages = PACKAGES.lock().unwrap_or_else(PoisonError::into_inner).clone();
        packages.extend(pythons.map(|python| python.path().join("site-packages")));
        let wheels = packages.iter().flat_map(|folder| {
            ["cu13", self.wheel].map(|own| folder.join("nvidia").join(own).join("lib"))
        });
        let mut toolkits = variables(["CUDA_HOME", "CUDA_PATH"]);
        toolkits.push("/usr/local/cuda".into());
        let toolkits = toolkits.iter().map(|root| root.join("lib64"));
        // A relative folder would load whatever lies beside the user's data.
        let own = wheels.chain(environments).filter(|folder| folder.is_absolute());
        own.chain([PathBuf::new()]).chain(toolkits.filter(|folder| folder.is_absolute())).collect()
    }
}

fn load(path: &Path) -> Option<&'static Library> {
    // SAFETY: it is one of NVIDIA's libraries, whose start-up code is trusted.
    unsafe { Library::new(path) }.ok().map(|library| &*Box::leak(Box::new(library)))
}

/// Declares a struct of the named functions of a library, and a `new` that finds them all.
macro_rules! functions {
    ($name:ident { $($function:ident($($argument:ty),*);)* }) => {
        #[expect(non_snake_case, reason = "they are the library's own names")]
        struct $name {
            $($function: unsafe extern "C" fn($($argument),*) -> i32,)*
        }

        impl $name {
            fn new(library: &'static libloading::Library) -> Option<Self> {
                // SAFETY: the signatures are those of NVIDIA's headers, and the library stays loaded.
                unsafe { Some(Self { $($function: *library.get(stringify!($function)).ok()?,)* }) }
            }
        }
    };
}
pub(crate) use functions;
