//! The result folder.

mod attributes;
mod network;
mod summary;
mod tables;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use rayon::prelude::*;
use serde_json::Value;
use threestar::{Model, Observer, Stage};

pub(crate) use attributes::attribute_table;
pub use attributes::enrichment_table;
use network::{NETWORK_FILE, write_network};
pub use network::{network_bytes, parse_network, read_network, require_network, write_shard};
use summary::SUMMARY_FILE;
pub use summary::{Origin, read_record, record_update, summary};
pub use tables::ResultTable;

use crate::Result;
use crate::folder::{Staging, is_marked};
use crate::input::Fitted;
use crate::model_file::{MODEL_FILE, write_model};

pub(crate) const MEMBERSHIPS_FILE: &str = "memberships.tsv";

const FILES: [&str; 8] = [
    MEMBERSHIPS_FILE,
    "nodes.tsv",
    "communities.tsv",
    "connectivity.tsv",
    "hierarchy.tsv",
    MODEL_FILE,
    NETWORK_FILE,
    SUMMARY_FILE,
];

fn shard_files(shard: usize) -> [String; 2] {
    [network::shard_file(shard), format!("memberships.parquet/part-{shard:05}.parquet")]
}

/// Whether `path` is a model, or another of the files of a result.
pub(crate) fn is_in_result(path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    let folder = path.parent().unwrap_or(&path);
    let is_part = |folder: &Path| is_marked(folder, SUMMARY_FILE);
    path.extension().is_some_and(|ending| ending == "safetensors")
        || (FILES.iter().any(|file| path.ends_with(file)) && is_part(folder))
        || (folder.ends_with("memberships.parquet") && folder.parent().is_some_and(is_part))
}

type Writer<'a> = &'a (dyn Fn(&Path) -> io::Result<()> + Sync);

/// A folder that is ready for a result. Prepare it before the fit, to learn early if it will not do.
///
/// An earlier result there stays whole until the new one is complete. Other files are left alone.
#[derive(Debug)]
pub struct ResultFolder(Staging);

impl ResultFolder {
    /// Fails if the folder cannot be written, or if a file that is not part of a result would be replaced.
    pub fn prepare(folder: &Path) -> Result<Self> {
        Self::prepare_for_shards(folder, 0)
    }

    /// The same, for a result to which workers add so many `shards`, at their [`shard_paths`](Self::shard_paths).
    pub fn prepare_for_shards(folder: &Path, shards: usize) -> Result<Self> {
        // An earlier result's shards must go too.
        let is_there =
            |shard: &usize| shard_files(*shard).iter().any(|file| folder.join(file).exists());
        let shards =
            (0..).take_while(|shard| *shard < shards || is_there(shard)).flat_map(shard_files);
        let files = shards.filter(|file| file != NETWORK_FILE).chain(FILES.map(String::from));
        Staging::new(folder, &Vec::from_iter(files)).map(Self)
    }

    /// This folder, unless the result would replace one of the `inputs`.
    pub fn sparing(self, inputs: &[impl AsRef<Path>]) -> Result<Self> {
        self.0.spare(inputs).map(|()| self)
    }

    /// Where a shard's edges and its rows of memberships are to be written.
    pub fn shard_paths(&self, shard: usize) -> [PathBuf; 2] {
        shard_files(shard).map(|file| self.0.path_of(&file))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0.folder
    }

    /// Writes the result, and returns its summary. `seconds` are the times of the earlier stages.
    pub fn write<'a>(
        self,
        model: &Model,
        origin: impl Into<Origin<'a>>,
        seconds: &[(Stage, f64)],
        observer: &dyn Observer,
    ) -> Result<Value> {
        observer.stage(Stage::Write);
        let start = Instant::now();
        let origin = origin.into();
        let writers: [Writer; 7] = [
            &|path| ResultTable::Memberships.of(model).save(path),
            &|path| ResultTable::Nodes.of(model).save(path),
            &|path| ResultTable::Communities.of(model).save(path),
            &|path| ResultTable::Connectivity.of(model).save(path),
            &|path| ResultTable::Hierarchy.of(model).save(path),
            &|path| write_model(path, model, Fitted::of(&origin.record)),
            &|path| origin.network.map_or(Ok(()), |network| write_network(path, network)),
        ];
        writers.par_iter().zip(FILES).try_for_each(|(write, file)| {
            observer.proceed()?;
            self.0.write(file, write)
        })?;
        let summary = summary(
            model,
            &origin.record,
            &[seconds, &[(Stage::Write, start.elapsed().as_secs_f64())]].concat(),
        );
        self.0.write_json(SUMMARY_FILE, &summary)?;
        observer.proceed()?;
        self.0.commit()?;
        Ok(summary)
    }
}
