//! A model as one HTML page, which makes no network request, and as figures for a paper.
//!
//! ```
//! use threestar::generate::Mmsb;
//! use threestar_report::{Figure, Plot};
//!
//! let network = Mmsb::new(300, 3).sample(&())?.network;
//! let model = threestar::fit(&network, &Default::default(), &())?;
//! let page = threestar_report::page(&model, Some(&network), "Three groups")?;
//! assert!(page.starts_with("<!doctype html>"));
//!
//! let plot = Plot { figure: Figure::Map, ..Plot::default() };
//! assert_eq!(plot.draw(&model, Some(&network), &())?.svg().matches("<circle").count(), 3);
//! # Ok::<(), threestar::Error>(())
//! ```

mod colours;
mod figure;
mod layout;
mod levels;
mod page;
mod scene;
mod text;

pub use figure::{Drawing, Figure, Plot};
pub use page::{Report, page};
