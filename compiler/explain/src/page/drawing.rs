//! Places the boxes and routes the arrows of a graph, in layers, with the crate `layout-rs`.

use itertools::Itertools;
use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use serde::Serialize;

/// A larger graph takes long to lay out, and could not be taken in as a picture.
const MOST_NODES: usize = 80;
const MOST_EDGES: usize = 160;
/// Reducing crossings takes time cubic in the edges that pass a layer. It is left out where the edges
/// skip more nodes than this in all.
const MOST_SKIPPED: usize = 2000;
const MARGIN: i32 = 8;

/// A graph of equal boxes, without their contents. They are numbered in reverse postorder.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub nodes: usize,
    pub size: [u32; 2],
    pub edges: Vec<(usize, usize)>,
}

#[derive(Default, Serialize)]
pub(super) struct Drawing {
    /// Left, top, width and height.
    view: [i32; 4],
    size: [u32; 2],
    /// The top left corner of each box.
    corners: Vec<[i32; 2]>,
    /// In the order of the shape's edges.
    arrows: Vec<Curve>,
    /// Every point that the view must hold.
    #[serde(skip)]
    extremes: Vec<[i32; 2]>,
}

#[derive(Clone, Default, Serialize)]
struct Curve {
    /// In SVG's notation.
    path: String,
    /// Whether its head is at its start.
    reversed: bool,
}

impl Drawing {
    pub fn new(shape: &Shape) -> Option<Drawing> {
        if shape.nodes > MOST_NODES || shape.edges.len() > MOST_EDGES {
            return None;
        }
        let mut graph = VisualGraph::new(Orientation::TopToBottom);
        let size = Point::new(shape.size[0].into(), shape.size[1].into());
        let (outline, style) = (ShapeKind::new_box(""), StyleAttr::simple());
        let element = Element::create(outline, style, Orientation::LeftToRight, size);
        let nodes = Vec::from_iter((0..shape.nodes).map(|_| graph.add_node(element.clone())));
        // The crate looks for cycles in time exponential in the number of diamonds. It has nothing
        // to search if every edge points down, and comes before those that leave its lower end.
        graph.dag.set_validate(false);
        let edges = shape.edges.iter().enumerate().sorted_by_key(|(_, (from, to))| from.min(to));
        for (number, &(from, to)) in edges {
            // A label, even a blank one, keeps an edge apart from one that runs the other way.
            let label = if to < from && shape.edges.contains(&(to, from)) { " " } else { "" };
            let arrow = Arrow::simple_with_properties(label, number.to_string());
            let arrow = if to < from { arrow.reverse() } else { arrow };
            graph.add_edge(arrow, nodes[from.min(to)], nodes[from.max(to)]);
        }
        let arrows = vec![Curve::default(); shape.edges.len()];
        let mut drawing = Drawing { size: shape.size, arrows, ..Drawing::default() };
        let skipped: usize = shape.edges.iter().map(|&(from, to)| from.abs_diff(to)).sum();
        graph.do_it(false, skipped > MOST_SKIPPED, false, &mut drawing);
        drawing.fit_view();
        Some(drawing)
    }

    fn fit_view(&mut self) {
        for axis in 0..2 {
            let coordinates = self.extremes.iter().map(|point| point[axis]);
            let (least, most) = coordinates.minmax().into_option().unwrap_or_default();
            self.view[axis] = least - MARGIN;
            self.view[axis + 2] = most - least + 2 * MARGIN;
        }
    }
}

fn rounded(point: Point) -> [i32; 2] {
    [point.x.round() as i32, point.y.round() as i32]
}

/// Keeps the geometry, and leaves the looks to the page.
impl RenderBackend for Drawing {
    fn draw_rect(
        &mut self,
        corner: Point,
        size: Point,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        self.corners.push(rounded(corner));
        self.extremes.extend([rounded(corner), rounded(corner.add(size))]);
    }

    /// The first pair is a point and the control point after it; in the others that comes before.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        (reversed, _): (bool, bool),
        _: &StyleAttr,
        number: Option<String>,
        _: &str,
    ) {
        let mut text = String::new();
        for (position, &(first, second)) in path.iter().enumerate() {
            let ([a, b], [c, d]) = (rounded(first), rounded(second));
            self.extremes.extend([[a, b], [c, d]]);
            text += &match position {
                0 => format!("M{a} {b}C{c} {d}"),
                1 => format!(" {a} {b} {c} {d}"),
                _ => format!("S{a} {b} {c} {d}"),
            };
        }
        if let Some(number) = number.and_then(|number| number.parse::<usize>().ok()) {
            self.arrows[number] = Curve { path: text, reversed };
        }
    }

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
