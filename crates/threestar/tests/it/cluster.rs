//! The cluster back end, on workers that are this process.

use std::rc::Rc;
use std::sync::Arc;

use threestar::backend::Key;
use threestar::backend::cluster::{Cluster, Handle, Value, Workers, run};
use threestar::generate::{Lfr, Mmsb, Mmsf};
use threestar::{Kind, NetworkBuilder, Options, Result, Start, fit, fit_on, selftest};

/// Sends every value from another shard over the wire, and runs every task twice.
struct Here;

type Placed = (usize, Arc<Value>);

fn placed(handle: &Handle) -> &Placed {
    handle.downcast_ref().unwrap()
}

fn sent(value: &Value) -> Arc<Value> {
    let (head, body) = value.to_frames();
    Value::from_frames(&head, body).unwrap().into()
}

impl Workers for Here {
    fn submit(&self, shard: Option<usize>, task: Vec<u8>, inputs: &[&Handle]) -> Result<Handle> {
        let shard = shard.unwrap_or_else(|| placed(inputs[0]).0);
        let inputs = inputs
            .iter()
            .map(|input| placed(input))
            .map(|(home, value)| if *home == shard { value.clone() } else { sent(value) });
        let inputs = Vec::from_iter(inputs);
        run(&task, &inputs)?;
        Ok(Rc::new((shard, run(&task, &inputs)?)))
    }

    fn wait(&self, _: &[Handle]) -> Result<()> {
        Ok(())
    }

    fn fetch(&self, handles: &[Handle]) -> Result<Vec<Arc<Value>>> {
        Ok(handles.iter().map(|handle| sent(&placed(handle).1)).collect())
    }

    fn checkpoint(&self, shards: Vec<Handle>) -> Result<Vec<Handle>> {
        Ok(shards
            .iter()
            .map(placed)
            .map(|(home, value)| Rc::new((*home, sent(value))) as Handle)
            .collect())
    }
}

#[test]
fn any_number_of_shards_conforms() {
    for shards in [1, 3, 7] {
        let cluster = Cluster::new(&Here, shards, &())
            .with_most_entries_here(0)
            .with_least_paced_bytes(1 << 16);
        for (name, outcome) in selftest(&cluster) {
            assert_eq!(outcome, Ok(()), "{name} in {shards} shards");
        }
    }
}

#[test]
fn local_moves_on_shards_give_the_levels_of_one_machine() {
    let graphs = [Kind::Directed, Kind::Bipartite]
        .map(|kind| Mmsb { kind, weighted: true, ..Mmsb::new(300, 12) }.sample(&()));
    let others = [Lfr::new(400).sample(&()), Mmsf::new([60, 60, 150], 5).sample(&())];
    for planted in graphs.into_iter().chain(others) {
        let (network, options) =
            (planted.unwrap().network, Options { start: Some(Start::Moves), ..Options::default() });
        let cluster = Cluster::new(&Here, 3, &()).with_most_entries_here(500);
        let (found, expected) = (
            fit_on(&cluster, &network, &options, &()).unwrap(),
            fit(&network, &options, &()).unwrap(),
        );
        assert!(
            found.k() > 1 && found.k() == expected.k() && found.levels == expected.levels,
            "{:?}",
            network.kind()
        );
    }
}

#[test]
fn any_partitioning_gives_the_network_of_one_machine() {
    for (kind, (shards, partitions)) in
        [Kind::Graph, Kind::Directed, Kind::Bipartite, Kind::Folksonomy].into_iter().zip([
            (2, 1),
            (3, 2),
            (5, 11),
            (6, 7),
        ])
    {
        // Two communities, with repeats, loops, zeros, a heavy tail, a heavy user and several spellings.
        let add = |builder: &mut NetworkBuilder, row: usize| {
            let key = Key::new(1, "rows").child(row);
            let id = |end: usize| match 2 * (key.uniform(end).powi(2) * 60.0) as usize + row % 2 {
                number if number % 3 == 0 => number.to_string(),
                number => format!(
                    "{}{number}",
                    if end == 1 && key.uniform(5) < 0.3 && kind == Kind::Folksonomy {
                        'N'
                    } else {
                        'n'
                    }
                ),
            };
            let weight =
                (key.uniform(3) + 1e-3).powi(-1).floor() * f64::from(!row.is_multiple_of(50));
            match kind {
                Kind::Folksonomy => builder.add_triple(&id(0), &id(1), &id(2), weight).unwrap(),
                _ => builder.add_edge(&id(0), &id(1), weight).unwrap(),
            }
        };
        let builder = |rows: &mut dyn Iterator<Item = usize>| {
            let mut builder = NetworkBuilder::new(kind);
            rows.for_each(|row| add(&mut builder, row));
            builder
        };
        let (whole, cluster) =
            (builder(&mut (0..4000)).build().unwrap(), Cluster::new(&Here, shards, &()));
        let partition = |at: usize| {
            Rc::new((
                at % shards,
                Arc::new(Value::partition(builder(&mut (at..4000).step_by(partitions)))),
            )) as Handle
        };
        let ingested = cluster
            .ingest((0..partitions).map(partition).collect(), kind, Default::default())
            .unwrap();
        assert_eq!(
            (ingested.nodes.ids(), ingested.nodes.cleaning()),
            (whole.ids(), whole.cleaning())
        );

        let (found, expected) = (
            fit_on(&cluster, &ingested, &Options::new(2), &()).unwrap(),
            fit(&whole, &Options::new(2), &()).unwrap(),
        );
        assert_eq!(
            (&found.degrees, found.weight_scale.unwrap().knee),
            (&expected.degrees, expected.weight_scale.unwrap().knee)
        );
        assert!(
            found
                .evidence
                .iter()
                .zip(&expected.evidence)
                .all(|(found, expected)| (found - expected).abs() < 0.01 * expected + 1e-3)
        );
    }
}
