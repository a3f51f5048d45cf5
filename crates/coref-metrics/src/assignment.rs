//! The heaviest matching in a sparse bipartite graph, for CEAF.
//!
//! This is the Hungarian method by shortest augmenting paths. Rows join one at a time. Each search
//! follows edges from its row, so it stays inside that row's connected component, and it stops at
//! the cheapest way out, so it seldom sees much even of a large one. Memory is linear in the edges.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Edge {
    pub row: usize,
    pub column: usize,
    pub weight: i64,
}

/// The indices of the edges in a matching of greatest weight. `edges` must be ordered by row.
pub(crate) fn best_assignment(
    rows: usize,
    columns: usize,
    edges: &[Edge],
) -> impl Iterator<Item = usize> {
    let mut matching = Matching {
        edges,
        row_starts: (0..=rows).map(|row| edges.partition_point(|edge| edge.row < row)).collect(),
        rows: vec![Row::default(); rows],
        columns: vec![Column::default(); columns],
        queue: BinaryHeap::new(),
        reached: Vec::new(),
    };
    // In text order, each row of a long chain of clusters could search all the chain before it.
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    for row in order {
        matching.add_row(row);
    }
    matching.rows.into_iter().filter_map(|row| row.edge)
}

#[derive(Debug, Clone, Copy, Default)]
struct Row {
    profit: i64,
    edge: Option<usize>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Column {
    price: i64,
    row: Option<usize>,
    /// The best way here in the current search.
    path: Option<Path>,
}

#[derive(Debug, Clone, Copy)]
struct Path {
    cost: i64,
    last_edge: usize,
}

/// How an alternating path ends.
#[derive(Debug, Clone, Copy)]
enum Exit {
    /// This edge leads to a column that nobody has.
    FreeColumn { edge: usize },
    /// This row goes without a column.
    Unmatched { row: usize },
}

/// For the rows added so far, profit + price ≥ weight on every edge, with equality on matched
/// edges, and whatever is unmatched has a profit or price of 0. That proves the matching best.
struct Matching<'a> {
    edges: &'a [Edge],
    row_starts: Vec<usize>,
    rows: Vec<Row>,
    columns: Vec<Column>,
    /// Cost, order of arrival and column. Arrival breaks ties, so that equal weights are searched
    /// breadth first.
    queue: BinaryHeap<Reverse<(i64, usize, usize)>>,
    /// The columns that have a path.
    reached: Vec<usize>,
}

impl Matching<'_> {
    fn add_row(&mut self, row: usize) {
        let (cost, exit) = self.search(row);
        self.reprice(row, cost);
        self.augment(exit);
        for column in self.reached.drain(..) {
            self.columns[column].path = None;
        }
    }

    /// Dijkstra's search for the cheapest exit. Only the edges of `start` can cost less than 0.
    fn search(&mut self, start: usize) -> (i64, Exit) {
        self.queue.clear();
        let mut arrivals = 0;
        let mut best = (0, Exit::Unmatched { row: start });
        let mut next = Some((start, 0));
        while let Some((row, cost)) = next {
            let leaving = cost + self.rows[row].profit;
            if leaving < best.0 {
                best = (leaving, Exit::Unmatched { row });
            }
            for edge in self.row_starts[row]..self.row_starts[row + 1] {
                let Edge { column: index, weight, .. } = self.edges[edge];
                let column = &mut self.columns[index];
                let cost = leaving + column.price - weight;
                if cost >= best.0 || column.path.is_some_and(|path| path.cost <= cost) {
                    continue;
                }
                if column.row.is_none() {
                    best = (cost, Exit::FreeColumn { edge });
                    continue;
                }
                if column.path.replace(Path { cost, last_edge: edge }).is_none() {
                    self.reached.push(index);
                }
                self.queue.push(Reverse((cost, arrivals, index)));
                arrivals += 1;
            }
            next = self.nearest_row().filter(|&(_, cost)| cost < best.0);
        }
        best
    }

    /// The holder of the nearest column not yet visited, and the cost of reaching it.
    fn nearest_row(&mut self) -> Option<(usize, i64)> {
        loop {
            let Reverse((cost, _, column)) = self.queue.pop()?;
            let Column { row, path, .. } = self.columns[column];
            if path.is_some_and(|path| path.cost == cost) {
                return row.map(|row| (row, cost));
            }
        }
    }

    /// Moves profits and prices so that every edge on the way to the exit is tight.
    fn reprice(&mut self, start: usize, exit_cost: i64) {
        self.rows[start].profit = -exit_cost;
        for &index in &self.reached {
            let column = &mut self.columns[index];
            if let (Some(row), Some(path)) = (column.row, column.path) {
                let rise = (exit_cost - path.cost).max(0);
                column.price += rise;
                self.rows[row].profit -= rise;
            }
        }
    }

    /// Walks back from the exit, giving each column to the row that reached it.
    fn augment(&mut self, exit: Exit) {
        let mut next = match exit {
            Exit::FreeColumn { edge } => Some(edge),
            Exit::Unmatched { row } => self.rows[row].edge.take().and_then(|e| self.successor(e)),
        };
        while let Some(edge) = next {
            let Edge { row, column, .. } = self.edges[edge];
            self.columns[column].row = Some(row);
            next = self.rows[row].edge.replace(edge).and_then(|given_up| self.successor(given_up));
        }
    }

    /// The edge that takes over this one's column.
    fn successor(&self, given_up: usize) -> Option<usize> {
        self.columns[self.edges[given_up].column].path.map(|path| path.last_edge)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use rand::Rng;

    use super::*;

    /// Tries every choice for every row, keeping the best total for each set of columns.
    fn exhaustive(rows: usize, columns: usize, edges: &[Edge]) -> i64 {
        let mut best = vec![0; 1 << columns];
        for row in 0..rows {
            let before = best.clone();
            for edge in edges.iter().filter(|edge| edge.row == row) {
                let bit = 1 << edge.column;
                for set in (0..best.len()).filter(|set| set & bit != 0) {
                    best[set] = best[set].max(before[set ^ bit] + edge.weight);
                }
            }
        }
        best[best.len() - 1]
    }

    #[test]
    fn equals_exhaustive_search() {
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        for _ in 0..3000 {
            let (rows, columns) = (rng.random_range(0..11), rng.random_range(0..9));
            let density = rng.random_range(0.1..0.9);
            let heaviest = [1, 3, 1000][rng.random_range(0..3)];
            let mut edges = Vec::new();
            for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |c| (row, c))) {
                if rng.random_bool(density) {
                    edges.push(Edge { row, column, weight: rng.random_range(1..=heaviest) });
                }
            }
            let chosen: Vec<Edge> =
                best_assignment(rows, columns, &edges).map(|edge| edges[edge]).collect();
            let taken: HashSet<usize> = chosen.iter().map(|edge| edge.column).collect();
            assert_eq!(taken.len(), chosen.len(), "{edges:?}");
            let total: i64 = chosen.iter().map(|edge| edge.weight).sum();
            assert_eq!(total, exhaustive(rows, columns, &edges), "{edges:?}");
        }
    }
}
