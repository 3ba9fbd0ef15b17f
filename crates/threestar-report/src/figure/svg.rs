//! A drawing as SVG.

use serde_json::json;

use super::drawing::{Drawing, Outline, PAPER, Point, Shape, Text};

impl Drawing {
    /// The text of an SVG file, at the figure's size on paper.
    pub fn svg(&self) -> String {
        let Self { width, height, font_size, .. } = self;
        let mut lines = vec![
            format!(
                r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width:.1}pt" height="{height:.1}pt" viewBox="0 0 {width:.1} {height:.1}" font-family="Helvetica, Arial, sans-serif" font-size="{font_size}">"#
            ),
            format!(r#"<rect width="100%" height="100%" fill="{PAPER}"/>"#),
        ];
        lines.extend(self.shapes.iter().map(shape));
        lines.extend(self.texts.iter().map(text));
        lines.push("</svg>\n".into());
        lines.join("\n")
    }
}

fn point([x, y]: &Point) -> String {
    format!("{x:.2},{y:.2}")
}

fn shape(Shape { outline, colour, opacity }: &Shape) -> String {
    let opacity =
        if *opacity < 1.0 { format!(r#" opacity="{opacity:.2}""#) } else { String::new() };
    let fill = format!(r#"fill="{colour}"{opacity}"#);
    match outline {
        Outline::Circle { centre: [x, y], radius } => {
            format!(r#"<circle cx="{x:.2}" cy="{y:.2}" r="{radius:.3}" {fill}/>"#)
        }
        Outline::Wedge { centre, radius, degrees } => {
            let [from, to] = degrees.map(|angle| {
                let (sine, cosine) = angle.to_radians().sin_cos();
                point(&[centre[0] + radius * cosine, centre[1] + radius * sine])
            });
            let is_large = u8::from(degrees[1] - degrees[0] > 180.0);
            let arc = format!("A{radius:.2},{radius:.2} 0 {is_large} 1 {to}");
            format!(r#"<path d="M{}L{from}{arc}Z" {fill}/>"#, point(centre))
        }
        Outline::Polygon(corners) => {
            let corners = Vec::from_iter(corners.iter().map(point)).join(" ");
            format!(r#"<polygon points="{corners}" {fill}/>"#)
        }
        Outline::Line { ends, width } => {
            let [from, to] = ends.each_ref().map(point);
            format!(
                r#"<path d="M{from}L{to}" stroke="{colour}" stroke-width="{width:.2}"{opacity}/>"#
            )
        }
    }
}

fn text(Text { at: [x, y], text, anchor, colour, is_upright }: &Text) -> String {
    let turn = match is_upright {
        true => format!(r#" transform="rotate(-90 {x:.2} {y:.2})""#),
        false => String::new(),
    };
    format!(
        r#"<text x="{x:.2}" y="{y:.2}" text-anchor={} fill="{colour}"{turn}>{}</text>"#,
        json!(anchor),
        html_escape::encode_text(text)
    )
}
