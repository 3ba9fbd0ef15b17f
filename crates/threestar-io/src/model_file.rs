//! The model file.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use threestar::stored::{
    Agreement, Hierarchy, Level, Levels, ModelParts, Partition, Step, WeightScale,
};
use threestar::{
    Community, Holdout, Kind, Learned, MEMBER_THRESHOLD, Model, Offer, Options, Purity, Rate,
    Shares, SourceWeight, Spectrum, Start, Trait,
};

use crate::arrays::{Arrays, Decoded, Stored, map_file};
use crate::folder::recover;
use crate::{Error, Fitted, Result};

/// The version of the model format that is written. Every earlier one can be read.
pub const MODEL_FORMAT: u32 = 3;

pub(crate) const MODEL_FILE: &str = "model.safetensors";

#[derive(Serialize, Deserialize)]
struct Metadata {
    format: u32,
    kind: Kind,
    options: Options,
    learned: Option<Learned>,
    #[serde(default)]
    spectrum: Spectrum,
    holdout: Option<Holdout>,
    weight_scale: Option<WeightScale>,
    /// Whether a folksonomy's pure resources were sufficient, and the rank test's thresholds.
    rank_test: Option<(bool, Option<[f64; 2]>)>,
    /// Formats 1 and 2 have none.
    levels: Option<LevelNotes>,
    /// Nor have they these.
    input: Option<Fitted>,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    traits: Vec<Vec<Trait>>,
    #[serde(default)]
    sources: Vec<SourceWeight>,
}

/// All of [`Levels`] but its arrays.
#[derive(Serialize, Deserialize)]
struct LevelNotes {
    start: Start,
    beats_chance: bool,
    offered: Vec<Offer>,
    /// The stability and the mixing of each kept level.
    kept: Vec<[f64; 2]>,
}

pub(crate) fn write_model(path: &Path, model: &Model, input: Option<Fitted>) -> io::Result<()> {
    arrays(model).write(path, &Metadata { input, ..metadata(model) })
}

/// The bytes of a model file, which [`parse_model`] opens.
pub fn model_bytes(model: &Model) -> io::Result<Vec<u8>> {
    arrays(model).to_bytes(&metadata(model))
}

fn arrays(model: &Model) -> Arrays<'_> {
    let mut arrays = Arrays::default();
    for (group, texts) in [("ids", &model.ids), ("labels", &model.labels)] {
        for (name, texts) in model.kind.types().iter().zip(texts) {
            arrays.add_texts(&format!("{group}.{name}"), texts);
        }
    }
    if let Some(purity) = &model.purity {
        arrays.add("resources.purity", purity.values.iter().copied());
        arrays.add("resources.pure", purity.pure.iter().map(|&pure| u8::from(pure)));
    }
    arrays.add("connectivity.side", model.connectivity.iter().map(|rate| rate.side));
    let Hierarchy { tips, steps, tip_of } = &model.hierarchy;
    for (name, shares) in
        [("shares", &model.shares)].into_iter().chain(tips.iter().map(|tips| ("leaves", tips)))
    {
        let (offsets, entries) = shares.compressed();
        arrays.add_offsets(&format!("{name}.offsets"), offsets.iter().copied());
        arrays.add(&format!("{name}.community"), entries.iter().map(|entry| entry.0));
        arrays.add(&format!("{name}.weight"), entries.iter().map(|entry| entry.1));
    }
    arrays.add("communities.leaf", tip_of.iter().copied());
    arrays.add("steps.from", steps.iter().map(|step| step.from));
    arrays.add("steps.into", steps.iter().map(|step| step.into.unwrap_or(step.from)));
    arrays.add("steps.lift", steps.iter().map(|step| step.lift));
    for (at, level) in model.levels.kept.iter().enumerate() {
        arrays.add_slice(&format!("levels.{at}.community"), Cow::from(&level.partition.labels));
        arrays.add_slice(&format!("levels.{at}.agreement"), Cow::from(&level.agreement.nodes));
        arrays
            .add_slice(&format!("levels.{at}.stability"), Cow::from(&level.agreement.communities));
    }
    if let Some(agreement) = &model.agreement {
        arrays.add_slice("nodes.agreement", Cow::from(agreement));
    }
    arrays.add_slice("nodes.least_share", Cow::from(&model.least_shares));
    arrays.add(
        "communities.stability",
        model.communities.iter().map(|community| community.stability.unwrap_or(f64::NAN)),
    );
    arrays.add("nodes.degree", model.degrees.iter().copied());
    arrays.add("nodes.strength", model.strengths.iter().copied());
    arrays.add("nodes.evidence", model.evidence.iter().copied());
    arrays.add("communities.size", model.communities.iter().map(|community| community.size as u64));
    arrays.add("communities.mass", model.communities.iter().map(|community| community.mass));
    arrays.add(
        "communities.internal",
        model.communities.iter().map(|community| community.internal.unwrap_or(f64::NAN)),
    );
    arrays.add(
        "communities.lift",
        model.communities.iter().map(|community| community.lift.unwrap_or(f64::NAN)),
    );
    arrays.add(
        "communities.conductance",
        model.communities.iter().map(|community| community.conductance.unwrap_or(f64::NAN)),
    );
    arrays.add("connectivity.source", model.connectivity.iter().map(|rate| rate.source));
    arrays.add("connectivity.target", model.connectivity.iter().map(|rate| rate.target));
    arrays.add("connectivity.rate", model.connectivity.iter().map(|rate| rate.rate));
    arrays
}

fn metadata(model: &Model) -> Metadata {
    Metadata {
        format: MODEL_FORMAT,
        input: None,
        names: model.names.clone(),
        traits: model.traits.clone(),
        sources: model.sources.clone(),
        kind: model.kind,
        options: model.options.clone(),
        learned: model.learned.clone(),
        spectrum: model.spectrum.clone(),
        holdout: model.holdout,
        weight_scale: model.weight_scale,
        rank_test: model.purity.as_ref().map(|purity| (purity.sufficient, purity.thresholds)),
        levels: Some(LevelNotes {
            start: model.levels.start,
            beats_chance: model.levels.beats_chance,
            offered: model.levels.offered.clone(),
            kept: model.levels.kept.iter().map(|level| [level.stability, level.mixing]).collect(),
        }),
    }
}

/// Opens the model in a result folder, or a model file on its own.
pub fn read_model(path: &Path) -> Result<Model> {
    recover(path)?;
    let path = model_file(path);
    parse_model(&path, &map_file(&path)?)
}

fn model_file(path: &Path) -> PathBuf {
    if path.is_dir() { path.join(MODEL_FILE) } else { path.to_owned() }
}

/// How the edges of the model at `path` were read, if it says.
pub(crate) fn remembered_input(path: &Path) -> Option<Value> {
    let bytes = map_file(&model_file(path)).ok()?;
    let input = Stored::open(&bytes, |_, mut json| Ok(json.get_mut("input").map(Value::take)));
    input.ok()?.filter(Value::is_object)
}

/// Opens a model from the bytes of its file. `path` names it in messages.
pub fn parse_model(path: &Path, bytes: &[u8]) -> Result<Model> {
    Stored::open(bytes, decode)
        .map_err(|cause| Error::input(path, format!("cannot open this model: {cause}")))
}

fn decode(file: &Stored, json: Value) -> Decoded<Model> {
    let Metadata {
        format,
        kind,
        options,
        learned,
        spectrum,
        holdout,
        weight_scale,
        rank_test,
        levels,
        input: _,
        names,
        traits,
        sources,
    } = serde_json::from_value(json)?;

    let texts = |group: &str| {
        kind.types()
            .iter()
            .map(|name| file.texts(&format!("{group}.{name}")))
            .collect::<Decoded<_>>()
    };
    let purity = rank_test.map(|(sufficient, thresholds)| -> Decoded<Purity> {
        let pure = file.flags("resources.pure")?;
        Ok(Purity { values: file.array("resources.purity")?, pure, sufficient, thresholds })
    });
    let sizes = file.array::<u64>("communities.size")?;
    let measure = |name: &str| file.beside::<f64>(&format!("communities.{name}"), sizes.len());
    let masses = measure("mass")?;
    let internals = measure("internal")?;
    let lifts = measure("lift")?;
    // Format 1 has no conductance and no hierarchy, and format 2 no stability.
    let since = |first: u32, name: &str| {
        if format >= first { measure(name) } else { Ok(vec![f64::NAN; sizes.len()]) }
    };
    let conductances = since(2, "conductance")?;
    let stabilities = since(3, "stability")?;
    let known = |value: f64| (!value.is_nan()).then_some(value);
    let community = |c: usize| Community {
        size: sizes[c] as usize,
        mass: masses[c],
        internal: known(internals[c]),
        lift: known(lifts[c]),
        conductance: known(conductances[c]),
        stability: known(stabilities[c]),
    };
    let hierarchy = if format > 1 { file.hierarchy()? } else { Hierarchy::flat(sizes.len()) };

    let rates = file.array::<f64>("connectivity.rate")?;
    let end = |name: &str| file.beside::<u32>(&format!("connectivity.{name}"), rates.len());
    let sides = file.beside::<u8>("connectivity.side", rates.len())?;
    let froms = end("source")?;
    let targets = end("target")?;
    let rate = |at: usize| Rate {
        side: sides[at],
        source: froms[at],
        target: targets[at],
        rate: rates[at],
    };
    let degrees = file.array("nodes.degree")?;
    let least_shares = match format {
        ..3 => vec![options.threshold.unwrap_or(MEMBER_THRESHOLD) as f32; degrees.len()],
        _ => file.array("nodes.least_share")?,
    };
    Ok(Model::try_from(ModelParts {
        least_shares,
        agreement: file
            .has("nodes.agreement")
            .then(|| file.array("nodes.agreement"))
            .transpose()?,
        levels: levels.map_or(Ok(Levels::of_tensor()), |notes| file.levels(notes))?,
        kind,
        ids: texts("ids")?,
        labels: texts("labels")?,
        shares: file.shares("shares", sizes.len())?,
        hierarchy,
        spectrum,
        holdout,
        weight_scale,
        degrees,
        strengths: file.array("nodes.strength")?,
        evidence: file.array("nodes.evidence")?,
        communities: (0..sizes.len()).map(community).collect(),
        connectivity: (0..rates.len()).map(rate).collect(),
        purity: purity.transpose()?,
        options,
        learned,
        names,
        traits,
        sources,
    })?)
}

impl Stored<'_> {
    fn shares(&self, name: &str, k: usize) -> Decoded<Shares> {
        let communities = self.array::<u32>(&format!("{name}.community"))?;
        let weights = self.beside::<f32>(&format!("{name}.weight"), communities.len())?;
        let offsets = self.offsets(&format!("{name}.offsets"))?;
        Ok(Shares::from_compressed(k, offsets, communities.into_iter().zip(weights).collect())?)
    }

    fn hierarchy(&self) -> Decoded<Hierarchy> {
        let lifts = self.array::<f64>("steps.lift")?;
        let froms = self.beside("steps.from", lifts.len())?;
        let intos = self.beside("steps.into", lifts.len())?;
        let step = |at: usize| Step {
            from: froms[at],
            into: Some(intos[at]).filter(|&into| into != froms[at]),
            lift: lifts[at],
        };
        // The steps go on until one community is left.
        let tips = self.has("leaves.offsets").then(|| self.shares("leaves", lifts.len() + 1));
        Ok(Hierarchy {
            tips: tips.transpose()?,
            steps: (0..lifts.len()).map(step).collect(),
            tip_of: self.array("communities.leaf")?,
        })
    }

    fn levels(
        &self,
        LevelNotes { start, beats_chance, offered, kept }: LevelNotes,
    ) -> Decoded<Levels> {
        let level = |(at, [stability, mixing]): (usize, [f64; 2])| {
            let name = |array: &str| format!("levels.{at}.{array}");
            let agreement = Agreement {
                communities: self.array(&name("stability"))?,
                nodes: self.array(&name("agreement"))?,
            };
            let partition = Partition {
                labels: self.array(&name("community"))?,
                k: agreement.communities.len(),
            };
            Ok(Level { partition, agreement, stability, mixing }.into())
        };
        let kept = kept.into_iter().enumerate().map(level).collect::<Decoded<_>>()?;
        Ok(Levels { start, beats_chance, offered, kept })
    }
}
