//! Places the boxes of one scope in rows from top to bottom, and routes the edges between them.
//!
//! This is the usual layered method: rows by the longest path, a lane in each row that an edge passes,
//! order within a row by the mean of the neighbours, and then positions that straighten the edges.

const ROW_GAP: f64 = 44.0;
const BOX_GAP: f64 = 24.0;
const SWEEPS: usize = 12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Rect {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) width: f64,
    pub(super) height: f64,
}

/// A box to place: its size, and the earlier boxes that it waits for.
#[derive(Debug)]
pub(super) struct Item {
    pub(super) size: (f64, f64),
    pub(super) after: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Arrangement {
    pub(super) size: (f64, f64),
    pub(super) boxes: Vec<Rect>,
    pub(super) routes: Vec<Route>,
}

/// An edge, as the vertical segments that it takes through each row: `x`, top and bottom.
pub(super) struct Route {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) segments: Vec<(f64, f64, f64)>,
}

/// A box or a lane, in its row.
#[derive(Default)]
struct Cell {
    row: usize,
    width: f64,
    centre: f64,
    above: Vec<usize>,
    below: Vec<usize>,
}

struct Grid {
    /// The boxes, and then the lanes.
    cells: Vec<Cell>,
    rows: Vec<Vec<usize>>,
}

pub(super) fn arrange(items: &[Item]) -> Arrangement {
    let (mut grid, chains) = Grid::new(items);
    grid.minimize_crossings();
    let width = grid.straighten();

    let mut bands = Vec::new();
    let mut top = 0.0;
    for row in &grid.rows {
        let height = row.iter().filter_map(|&cell| items.get(cell)).map(|item| item.size.1);
        let bottom = top + height.fold(0.0, f64::max);
        bands.push((top, bottom));
        top = bottom + ROW_GAP;
    }
    let place = |(item, cell): (&Item, &Cell)| {
        let ((width, height), (top, bottom)) = (item.size, bands[cell.row]);
        Rect { x: cell.centre - width / 2.0, y: (top + bottom - height) / 2.0, width, height }
    };
    let boxes: Vec<_> = items.iter().zip(&grid.cells).map(place).collect();
    let route = |chain: Vec<usize>| {
        let (from, to) = (chain[0], chain[chain.len() - 1]);
        let segment = |at: usize| {
            let (cell, (top, bottom)) = (&grid.cells[at], bands[grid.cells[at].row]);
            let top = if at == from { boxes[from].y + boxes[from].height } else { top };
            (cell.centre, top, if at == to { boxes[to].y } else { bottom })
        };
        Route { from, to, segments: chain.into_iter().map(segment).collect() }
    };
    let routes = chains.into_iter().map(route).collect();
    Arrangement { size: (width, (top - ROW_GAP).max(0.0)), boxes, routes }
}

/// Each item's row: below all that it waits for, and as low as shortens its edges.
fn rows_of(items: &[Item]) -> Vec<usize> {
    let mut rows = Vec::with_capacity(items.len());
    let mut later = vec![Vec::new(); items.len()];
    for (at, item) in items.iter().enumerate() {
        rows.push(item.after.iter().map(|&earlier| rows[earlier] + 1).max().unwrap_or(0));
        item.after.iter().for_each(|&earlier| later[earlier].push(at));
    }
    for at in (0..items.len()).rev().filter(|&at| later[at].len() > items[at].after.len()) {
        rows[at] = later[at].iter().map(|&next| rows[next] - 1).min().unwrap_or(rows[at]);
    }
    rows
}

impl Grid {
    /// The grid, and for each edge the cells that it joins.
    fn new(items: &[Item]) -> (Self, Vec<Vec<usize>>) {
        let cell =
            |(item, row): (&Item, usize)| Cell { row, width: item.size.0, ..Cell::default() };
        let mut cells: Vec<_> = items.iter().zip(rows_of(items)).map(cell).collect();
        let mut chains = Vec::new();
        for (to, item) in items.iter().enumerate() {
            for &from in &item.after {
                let (lanes, first) = (cells[from].row + 1..cells[to].row, cells.len());
                cells.extend(lanes.map(|row| Cell { row, ..Cell::default() }));
                let chain: Vec<_> =
                    [from].into_iter().chain(first..cells.len()).chain([to]).collect();
                for &[upper, lower] in chain.array_windows() {
                    cells[upper].below.push(lower);
                    cells[lower].above.push(upper);
                }
                chains.push(chain);
            }
        }
        let mut rows = vec![Vec::new(); cells.iter().map(|cell| cell.row + 1).max().unwrap_or(0)];
        cells.iter().enumerate().for_each(|(at, cell)| rows[cell.row].push(at));
        (Self { cells, rows }, chains)
    }

    /// The rows from the top or from the bottom, by turns.
    fn sweep(&self, turn: usize) -> Vec<usize> {
        let rows = 0..self.rows.len();
        if turn.is_multiple_of(2) { rows.collect() } else { rows.rev().collect() }
    }

    fn mean<'a>(&self, cells: impl Iterator<Item = &'a usize>) -> Option<f64> {
        let add = |(sum, count), &at: &usize| (sum + self.cells[at].centre, count + 1.0);
        let (sum, count) = cells.fold((0.0, 0.0), add);
        (count > 0.0).then(|| sum / count)
    }

    /// Orders the rows so that few edges cross. Meanwhile a cell's centre is its place in its row.
    fn minimize_crossings(&mut self) {
        (0..self.rows.len()).for_each(|row| self.number(row));
        let mut best = (self.crossings(), self.rows.clone());
        for turn in 0..SWEEPS {
            for row in self.sweep(turn) {
                let key = |&at: &usize| {
                    let cell = &self.cells[at];
                    let side = if turn.is_multiple_of(2) { &cell.above } else { &cell.below };
                    (self.mean(side.iter()).unwrap_or(cell.centre), at)
                };
                let mut keyed: Vec<_> = self.rows[row].iter().map(key).collect();
                keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
                self.rows[row] = keyed.into_iter().map(|(_, at)| at).collect();
                self.number(row);
            }
            let crossings = self.crossings();
            if crossings < best.0 {
                best = (crossings, self.rows.clone());
            }
        }
        self.rows = best.1;
    }

    fn number(&mut self, row: usize) {
        let middle = self.rows[row].len() as f64 / 2.0;
        for (place, &at) in self.rows[row].iter().enumerate() {
            self.cells[at].centre = place as f64 - middle;
        }
    }

    /// Counts the pairs of edges whose ends lie in opposite orders.
    fn crossings(&self) -> usize {
        let mut crossings = 0;
        for row in &self.rows {
            let mut ends: Vec<f64> = Vec::new();
            for &at in row {
                let own = || self.cells[at].below.iter().map(|&lower| self.cells[lower].centre);
                let place = |ends: &[f64], end| ends.partition_point(|&other| other <= end);
                crossings += own().map(|end| ends.len() - place(&ends, end)).sum::<usize>();
                own().for_each(|end| ends.insert(place(&ends, end), end));
            }
        }
        crossings
    }

    /// Moves each cell towards its neighbours, and returns the width of the whole.
    fn straighten(&mut self) -> f64 {
        self.cells.iter_mut().for_each(|cell| cell.centre = 0.0);
        for turn in 0..4 * SWEEPS {
            self.sweep(turn).into_iter().for_each(|row| self.place_row(row));
        }
        let linear_runs = self.linear_runs();
        let mut places = vec![0; self.cells.len()];
        self.rows
            .iter()
            .flat_map(|row| row.iter().enumerate())
            .for_each(|(place, &at)| places[at] = place);
        // A run that moves may make room for its neighbour.
        for _ in 0..SWEEPS {
            linear_runs.iter().for_each(|run| self.align_run(run, &places));
        }
        let edge =
            |side: f64| self.cells.iter().map(move |cell| cell.centre + side * cell.width / 2.0);
        let left = edge(-1.0).reduce(f64::min).unwrap_or(0.0);
        let right = edge(1.0).reduce(f64::max).unwrap_or(0.0);
        self.cells.iter_mut().for_each(|cell| cell.centre -= left);
        right - left
    }

    /// The runs of cells in which each leads to the next alone, and the next comes from it alone.
    fn linear_runs(&self) -> Vec<Vec<usize>> {
        let next = |&at: &usize| match self.cells[at].below[..] {
            [lower] if self.cells[lower].above.len() == 1 => Some(lower),
            _ => None,
        };
        let is_first =
            |&at: &usize| !matches!(self.cells[at].above[..], [upper] if next(&upper).is_some());
        let run = |first| std::iter::successors(Some(first), next).collect();
        (0..self.cells.len()).filter(is_first).map(run).collect()
    }

    /// Aligns a run of cells vertically, and shifts it only where its neighbours are in the way.
    fn align_run(&mut self, mut run: &[usize], places: &[usize]) {
        let mut centre = self.cells[run[0]].centre;
        while !run.is_empty() {
            let (mut min, mut max, mut length) = (f64::MIN, f64::MAX, 0);
            for &at in run {
                let (left, right) = self.free_range(at, places[at]);
                if length > 0 && (left > max || right < min) {
                    break;
                }
                (min, max, length) = (min.max(left), max.min(right), length + 1);
            }
            centre = centre.max(min).min(max);
            run[..length].iter().for_each(|&at| self.cells[at].centre = centre);
            run = &run[length..];
        }
    }

    /// How far to the left and to the right a cell's centre can go.
    fn free_range(&self, at: usize, place: usize) -> (f64, f64) {
        let (cell, row) = (&self.cells[at], &self.rows[self.cells[at].row]);
        let beside = |other: &usize, side: f64| {
            let other = &self.cells[*other];
            other.centre + side * (f64::midpoint(other.width, cell.width) + BOX_GAP)
        };
        let left = row[..place].last().map_or(f64::MIN, |other| beside(other, 1.0));
        (left, row.get(place + 1).map_or(f64::MAX, |other| beside(other, -1.0)))
    }

    /// Puts a row's cells as near to where they are wanted as they can be, in order and apart. Cells
    /// that would overlap are pooled, and move as one.
    fn place_row(&mut self, row: usize) {
        let mut offsets = Vec::new();
        let mut pools: Vec<(f64, usize)> = Vec::new();
        let start = |&(sum, count): &(f64, usize)| sum / count as f64;
        let mut right = 0.0;
        for &at in &self.rows[row] {
            let cell = &self.cells[at];
            let offset = right + cell.width / 2.0;
            right += cell.width + BOX_GAP;
            offsets.push(offset);
            let wanted = self.mean(cell.above.iter().chain(&cell.below)).unwrap_or(cell.centre);
            let mut pool = (wanted - offset, 1);
            while let Some(before) = pools.pop_if(|before| start(before) > start(&pool)) {
                pool = (before.0 + pool.0, before.1 + pool.1);
            }
            pools.push(pool);
        }
        let starts = pools.iter().flat_map(|pool| std::iter::repeat_n(start(pool), pool.1));
        for ((&at, offset), start) in self.rows[row].iter().zip(offsets).zip(starts) {
            self.cells[at].centre = start + offset;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn items() -> impl Strategy<Value = Vec<Item>> {
        let item = (60.0..300.0, 30.0..200.0, prop::collection::btree_set(0..30usize, 0..4));
        prop::collection::vec(item, 0..30).prop_map(|items| {
            let item =
                |(at, (width, height, after)): (usize, (_, _, std::collections::BTreeSet<_>))| {
                    Item { size: (width, height), after: after.range(..at).copied().collect() }
                };
            items.into_iter().enumerate().map(item).collect()
        })
    }

    fn overlap(a: &Rect, b: &Rect) -> bool {
        let meet = |a: f64, a_size: f64, b: f64, b_size: f64| a < b + b_size && b < a + a_size;
        meet(a.x, a.width, b.x, b.width) && meet(a.y, a.height, b.y, b.height)
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(3), ..ProptestConfig::default() })]

        #[test]
        fn boxes_lie_apart_and_edges_run_down_past_them(items in items()) {
            let Arrangement { size, boxes, routes } = arrange(&items);
            for (at, rect) in boxes.iter().enumerate() {
                prop_assert!(rect.x > -0.01 && rect.x + rect.width < size.0 + 0.01);
                prop_assert!(rect.y > -0.01 && rect.y + rect.height < size.1 + 0.01);
                prop_assert!(!boxes[..at].iter().any(|other| overlap(rect, other)));
            }
            prop_assert_eq!(routes.len(), items.iter().map(|item| item.after.len()).sum::<usize>());
            for Route { from, to, segments } in routes {
                prop_assert!(boxes[from].y + boxes[from].height < boxes[to].y);
                for &(x, y, bottom) in &segments[1..segments.len() - 1] {
                    let lane = Rect { x, y, width: 1.0, height: bottom - y };
                    prop_assert!(!boxes.iter().any(|rect| overlap(rect, &lane)));
                }
            }
        }
    }
}
