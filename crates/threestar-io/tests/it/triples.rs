use std::fs;

use threestar::{Kind, Options, fit};
use threestar_io::{NodeFile, ReadOptions, ResultFolder, read_model};

use crate::{parse, read};

const POSTS: &str = "userId,movieId,tag,timestamp\n1,10,space,9\n1,11,Space,9\n2,10,space,9\n2,11,robots,9\n3,12,song,9\n3,13,dance,9\n4,12,dance,9\n4,13,song,9\n";

#[test]
fn columns_are_found_from_the_header_or_given() {
    let movielens = read(POSTS);
    assert_eq!(movielens.network.kind(), Kind::Folksonomy);
    assert_eq!(
        (movielens.reading.columns.join(","), movielens.network.is_weighted()),
        ("userId,tag,movieId".into(), false)
    );

    let body = POSTS.split_once('\n').unwrap().1;
    assert_eq!(read(&format!("userID,artistID,tagID,day\n{body}")).network, movielens.network);
    let columns = ReadOptions {
        columns: Some(["1", "3", "2"].map(Into::into).into()),
        weight: threestar_io::WeightColumn::None,
        ..ReadOptions::default()
    };
    assert_eq!(parse(body, &columns).unwrap().network, movielens.network);
    assert!(
        parse(body, &ReadOptions { kind: Some(Kind::Graph), ..columns })
            .unwrap_err()
            .to_string()
            .contains("two columns for a graph")
    );
    assert_eq!(read("user,tag,item,weight\na,b,c,2.5\na,B,c,1\n").network.weighted_degree(0), 3.5);
}

#[test]
fn a_cell_with_several_tags_is_split() {
    let options = ReadOptions { tag_separator: Some("|".into()), ..ReadOptions::default() };
    let split = parse("user,tags,url\na,x | y||,r\nb,y,r\n", &options).unwrap();
    assert_eq!(split.network, read("user,tag,url\na,x,r\na,y,r\nb,y,r\n").network);
    assert_eq!(
        parse("user,tags,url\na,|,r\nb,y,r\n", &options).unwrap().network.cleaning().blank_ids,
        1
    );
    assert!(
        read("user,tags,url\na,x;y,r\n").reading.notes[0].to_string().contains("tag_separator=;")
    );
    assert!(
        parse("from,to\na,b\n", &options).unwrap_err().to_string().contains("only to a folksonomy")
    );
}

#[test]
fn labels_reach_the_tables_and_the_model_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = |node_type: &str, bytes: &[u8], encoding: Option<&str>| {
        let path = folder.path().join(node_type);
        fs::write(&path, bytes).unwrap();
        NodeFile { node_type: Some(node_type.into()), path, encoding: encoding.map(Into::into) }
    };
    let with = |labels| parse(POSTS, &ReadOptions { labels, ..ReadOptions::default() });
    assert!(
        with(vec![file("tag", b"SONG,m\xe9lodie\n", None)])
            .unwrap_err()
            .to_string()
            .contains("encoding=tag=latin1")
    );
    assert!(
        with(vec![file("user", b"9,nobody\n", None)])
            .unwrap_err()
            .to_string()
            .contains("names no user")
    );

    // A quote in a tab-separated name is part of the name.
    let films = file(
        "resource",
        b"id\turl\ttitle\n10\tu\t\"Weird\" Science\n11\tu\t\"Solaris\n99\tu\tUnused\n",
        None,
    );
    let input = with(vec![films, file("tag", b"SONG,m\xe9lodie\n", Some("latin1"))]).unwrap();
    let model = fit(&input.network, &Options::new(2), &()).unwrap();
    assert_eq!(
        model.nodes_of(2).map(|node| model.label(node)).collect::<Vec<_>>(),
        ["\"Weird\" Science", "\"Solaris", "12", "13"]
    );
    assert!(
        model
            .community_labels()
            .iter()
            .any(|label| label.contains("mélodie") && label.contains("dance"))
    );

    let out = folder.path().join("out");
    let summary = ResultFolder::prepare(&out).unwrap().write(&model, &input, &[], &()).unwrap();
    assert_eq!(
        (&summary["cleaning"]["merged_tags"], &summary["tensor_of"]),
        (&1.into(), &"all resources".into())
    );
    assert_eq!(read_model(&out).unwrap(), model);
    let header = |table: &str| {
        fs::read_to_string(out.join(table)).unwrap().lines().next().unwrap().replace('\t', " ")
    };
    assert_eq!(header("memberships.tsv"), "type node community weight member label");
    assert_eq!(
        header("nodes.tsv"),
        "type node degree strength community bridgeness pure purity confidence label"
    );
    assert_eq!(header("connectivity.tsv"), "source target rate type");
}
