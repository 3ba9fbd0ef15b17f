//! A folksonomy's cores, a tile of resources at a time.

use faer::{Mat, MatRef};
use threestar::Result;
use threestar::backend::{Leaves, Triples, WIDEST_CORE};

use crate::blocks::Block;
use crate::network::GpuNetwork;
use crate::sparse::Sparse;
use crate::tile::{Tile, Window};
use crate::{Gpu, launch};

impl Triples for Gpu<'_> {
    fn resource_stars(&self, network: &GpuNetwork, leaves: Leaves) -> Result<Sparse> {
        self.cpu.resource_stars(&network.host, leaves).map(Sparse::from)
    }

    fn cores(
        &self,
        network: &GpuNetwork,
        [users, tags]: [&Block; 2],
        coefficients: &Block,
        weights: &Block,
    ) -> Result<Mat<f64>> {
        let size = users.columns.pow(2);
        let [first_tag, first] = [1, 2].map(|side| network.outline.types[side].start);
        let users = users.read(0..users.rows)?;
        let tags = tags.read(0..tags.rows)?;
        self.sum_over_tiles(0..coefficients.rows, (size, coefficients.columns), |tile, sum| {
            let cores = Window::<f64>::scratch(&self.device, tile.len(), size)?;
            self.go_through(
                network.pass(first + tile.start..first + tile.end, [weights.bytes_to_send(1), 0]),
                |rows| {
                    let own = rows.first - first..rows.end - first;
                    let pointer = cores.tile.pointer
                        + ((own.start - tile.start) * size * size_of::<f64>()) as u64;
                    let out = Tile { pointer, rows: own.len(), ..cores.tile };
                    let weights = weights.read(own)?;
                    launch!(
                        self,
                        make_cores[out.cells()](
                            rows,
                            first_tag,
                            users.tile,
                            tags.tile,
                            weights.tile,
                            out
                        )
                    )
                },
            )?;
            self.device.blas.add_cross(
                sum,
                cores.tile,
                self.widened(coefficients.read(tile)?.tile, Tile::default())?.tile,
            )
        })
    }

    fn singular_values(&self, coordinates: &Block, cores: MatRef<f64>) -> Result<Vec<[f32; 2]>> {
        let size = cores.nrows();
        let side = cores.nrows().isqrt();
        const _: () = assert!(WIDEST_CORE == 32, "the kernel has room for this many");
        assert!(side <= WIDEST_CORE);
        let fixed = Window::of(&self.device, cores)?;
        let values = self.device.buffer(coordinates.rows)?;
        for rows in self.tiles(0..coordinates.rows, size.max(coordinates.columns)) {
            let projected = Window::<f32>::scratch(&self.device, rows.len(), size)?;
            let own = coordinates.read(rows.clone())?;
            self.device.blas.multiply(projected.tile, (own.tile, false), (fixed.tile, true))?;
            let out = values.at(rows.start);
            launch!(self, top_singular_values[warps: rows.len()](projected.tile, side, out))?;
        }
        values.download()
    }
}
