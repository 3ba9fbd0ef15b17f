//! A result's tables as an Excel workbook. Ids and labels are text cells, so none is taken for a formula, a number or a date.

use std::io::{self, Write};

use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError};
use threestar::{Attributes, Model, Observer};

use crate::result::attribute_table;
use crate::{ResultTable, Sheet, Values};

/// A longer table goes on in further worksheets.
const MOST_ROWS: usize = (1 << 20) - 1;

pub(super) fn write(
    out: impl Write + Send,
    model: &Model,
    attributes: Option<&Attributes>,
    observer: &dyn Observer,
) -> io::Result<()> {
    let mut book = Workbook::new();
    let tables = ResultTable::ALL.map(|(name, table)| (name, table.of(model)));
    let attributes = attributes.map(|own| ("attributes", attribute_table(model, own)));
    for (name, sheet) in tables.into_iter().chain(attributes) {
        let mut rows = 0;
        let mut page = add_page(&mut book, name, &sheet).map_err(io::Error::other)?;
        for piece in sheet.pieces() {
            for index in 0..piece[0].rows() {
                observer.proceed().map_err(io::Error::other)?;
                if rows > 0 && rows % MOST_ROWS == 0 {
                    let name = format!("{name} {}", rows / MOST_ROWS + 1);
                    page = add_page(&mut book, &name, &sheet).map_err(io::Error::other)?;
                }
                write_row(page, (rows % MOST_ROWS + 1) as u32, &piece, index)
                    .map_err(io::Error::other)?;
                rows += 1;
            }
        }
    }
    book.save_to_writer(out).map_err(io::Error::other)
}

fn add_page<'a>(
    book: &'a mut Workbook,
    name: &str,
    sheet: &Sheet,
) -> Result<&'a mut Worksheet, XlsxError> {
    let page = book.add_worksheet_with_constant_memory()?.set_name(name)?.set_freeze_panes(1, 0)?;
    for ((name, _), column) in sheet.columns().zip(0..) {
        page.set_column_width(column, if name == "label" { 40 } else { 14 })?;
        page.write_string_with_format(0, column, name, &Format::new().set_bold())?;
    }
    Ok(page)
}

fn write_row(
    page: &mut Worksheet,
    row: u32,
    piece: &[Values],
    index: usize,
) -> Result<(), XlsxError> {
    for (values, column) in piece.iter().zip(0..) {
        match values {
            Values::Text { codes, texts, .. } if codes[index] >= 0 => {
                page.write_string(row, column, &texts[codes[index] as usize])?
            }
            Values::Whole(values) if values[index] >= 0 => {
                page.write_number(row, column, values[index] as f64)?
            }
            Values::Real(values) if !values[index].is_nan() => {
                page.write_number(row, column, values[index])?
            }
            _ => continue,
        };
    }
    Ok(())
}
