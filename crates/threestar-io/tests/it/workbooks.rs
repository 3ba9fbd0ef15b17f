//! Excel workbooks.

use rust_xlsxwriter::Workbook;
use threestar_io::ReadOptions;

use crate::{parse, refusal, shown};

/// Each sheet is a name and rows of cells between commas. A cell that reads as a number is one, unless it starts with 0.
fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, rows) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (cells, row) in rows.lines().zip(0..) {
            for (cell, column) in cells.split(',').zip(0..).filter(|cell| !cell.0.is_empty()) {
                match cell.parse::<f64>() {
                    Ok(number) if !cell.starts_with("00") => sheet.write(row, column, number),
                    _ => sheet.write(row, column, cell),
                }
                .unwrap();
            }
        }
    }
    book.save_to_buffer().unwrap()
}

const EDGES: &str =
    ",Calls in May\n\n,From,To,Minutes spoken\n,7,007,1.234\n,7,8,5\n,9\n,Total,,6.234";

#[test]
fn the_sheet_with_the_edges_is_read_as_its_text_would_be() {
    let input =
        parse(workbook(&[("People", "id,name\n7,Ann"), ("Calls", EDGES)]), &ReadOptions::default())
            .unwrap();
    assert_eq!(shown(&input), "Graph 7-8=5 7-007=1.234");
    assert_eq!(
        (input.reading.sheet.as_deref(), input.network.cleaning().blank_ids),
        (Some("Calls"), 1)
    );
    assert!(refusal(workbook(&[("A", "from,to,weight\n\n1,2,-1")])).starts_with("in.txt, line 3"));
}

#[test]
fn one_of_several_sheets_is_named() {
    let book = workbook(&[("May", EDGES), ("June", "from,to\n1,2")]);
    assert!(refusal(book.clone()).contains("sheet=May or sheet=June"));
    for name in ["june", "2"] {
        let options = ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() };
        assert_eq!(shown(&parse(book.clone(), &options).unwrap()), "Graph 1-2");
    }
}

#[test]
fn a_damaged_workbook_is_refused_or_read_whole() {
    let book = workbook(&[("Calls", EDGES)]);
    for at in (4..book.len()).step_by(29) {
        let mut damaged = book.clone();
        damaged[at] ^= 0x15;
        for bytes in [&damaged[..], &book[..at]] {
            match parse(bytes, &ReadOptions::default()) {
                Ok(input) => assert_eq!(shown(&input), "Graph 7-8=5 7-007=1.234", "{at}"),
                Err(error) => assert!(error.is_bad_input()),
            }
        }
    }
}
