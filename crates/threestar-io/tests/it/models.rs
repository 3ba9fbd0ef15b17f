use std::fs;
use std::path::Path;

use threestar::{Kind, Options, fit};
use threestar_io::{
    EdgeList, Origin, ReadOptions, ResultFolder, parse_model, read_model, read_network, read_record,
};

use crate::{SMALL, parse, read, shown};

/// Written by the first release, from `SMALL` with k = 2. It must open in every later one.
const FORMAT_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/format-1.safetensors");

#[test]
fn a_model_of_each_kind_reads_back_equal() {
    for kind in [Kind::Graph, Kind::Directed, Kind::Bipartite] {
        let input =
            parse(SMALL, &ReadOptions { kind: Some(kind), ..ReadOptions::default() }).unwrap();
        let model = fit(&input.network, &Options::new(2), &()).unwrap();
        let folder = tempfile::tempdir().unwrap();
        ResultFolder::prepare(folder.path()).unwrap().write(&model, &input, &[], &()).unwrap();
        let network = read_network(folder.path(), &model).unwrap().unwrap();
        assert_eq!(shown(&EdgeList { network, ..input.clone() }), shown(&input));
        let other = fit(&read("1,2\n").network, &Options::new(1), &()).unwrap();
        assert!(read_network(folder.path(), &other).unwrap_err().is_bad_input());
        fs::remove_dir_all(folder.path().join("network")).unwrap();
        assert_eq!(read_network(folder.path(), &model).unwrap(), None);
        assert_eq!(read_model(folder.path()).unwrap(), model);
    }
}

#[test]
fn format_1_opens_whole() {
    let model = read_model(Path::new(FORMAT_1)).unwrap();
    assert_eq!(model.ids[0].iter().collect::<Vec<_>>(), ["007", "a", "alone", "b", "c", "d", "é"]);
    let main = model.shares.rows().map(|row| row.first().map(|entry| entry.0)).collect::<Vec<_>>();
    assert!(
        main[2].is_none()
            && [main[3], main[4]] == [main[1]; 2]
            && [main[5], main[6]] == [main[0]; 2]
            && main[0] != main[1]
    );
    assert_eq!(model.degrees, [2, 2, 0, 2, 3, 3, 2]);
    assert_eq!(
        model.communities.iter().map(|community| community.size).collect::<Vec<_>>(),
        [3, 3]
    );
    assert_eq!((model.kind, model.options.k, model.connectivity.len()), (Kind::Graph, Some(2), 4));
    assert!(model.strengths[0] > 2.0 && model.learned.as_ref().unwrap().sweeps > 0);
}

#[test]
fn a_model_with_any_bit_changed_is_refused_or_the_same() {
    let (input, folder) = (read(SMALL), tempfile::tempdir().unwrap());
    let model = fit(&input.network, &Options::new(2), &()).unwrap();
    ResultFolder::prepare(folder.path()).unwrap().write(&model, &input, &[], &()).unwrap();
    let bytes = fs::read(folder.path().join("model.safetensors")).unwrap();
    for at in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[at] ^= 1 << (at % 8);
        assert!(
            parse_model(Path::new("m"), &damaged)
                .map_or_else(|error| error.is_bad_input(), |opened| opened == model),
            "byte {at}"
        );
    }
}

#[test]
fn a_damaged_or_newer_model_is_refused() {
    let (bytes, file) = (fs::read(FORMAT_1).unwrap(), tempfile::NamedTempFile::new().unwrap());
    let open = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        read_model(file.path())
    };
    assert!(
        (0..bytes.len())
            .step_by(37)
            .all(|length| open(&bytes[..length]).unwrap_err().is_bad_input())
    );
    let version = bytes.windows(9).position(|text| text == br#"format\":"#).unwrap() + 9;
    let newer = [&bytes[..version], b"9", &bytes[version + 1..]].concat();
    assert!(open(&newer).unwrap_err().to_string().contains("upgrade threestar"));
}

#[test]
fn format_2_opens_whole() {
    let model = read_model(&Path::new(FORMAT_1).with_file_name("format-2.safetensors")).unwrap();
    assert_eq!((model.kind, model.k(), model.node_count()), (Kind::Graph, 3, 77));
    assert_eq!(model.degrees[model.find("node", "Valjean").unwrap()], 36);
    assert!(model.communities.iter().all(|community| community.conductance.is_some()));
    assert!(model.weight_scale.is_some() && !model.spectrum.eigenvalues.is_empty());
    let finest = model.hierarchy.finest();
    assert!(finest > 3 && model.cut(Some(finest), None, None, &()).unwrap().k() > 3);
}

/// Each was written by the release of its format, with `demo -o`.
#[test]
fn a_whole_folder_of_each_format_opens_and_can_be_worked_on() {
    for (name, k) in [("format-2", 6), ("format-3", 7)] {
        let folder = Path::new(FORMAT_1).with_file_name(name);
        let model = read_model(&folder).unwrap();
        let network = read_network(&folder, &model).unwrap().unwrap();
        assert_eq!((model.k(), model.confidence(0).is_some()), (k, name != "format-2"));

        let copy = tempfile::tempdir().unwrap();
        let origin = Origin { network: Some(&network), record: read_record(&folder) };
        ResultFolder::prepare(copy.path()).unwrap().write(&model, origin, &[], &()).unwrap();
        let memberships = |folder: &Path| fs::read(folder.join("memberships.tsv")).unwrap();
        assert!(
            memberships(copy.path()) == memberships(&folder)
                && read_model(copy.path()).unwrap() == model
        );

        for k in [2, model.finest()] {
            assert_eq!(model.cut(Some(k), None, Some(&network), &()).unwrap().k(), k);
        }
        assert!(model.split(0, None, &network, &()).unwrap().k() > k);
    }
}
