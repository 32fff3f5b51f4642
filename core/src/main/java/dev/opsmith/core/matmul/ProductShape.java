package dev.opsmith.core.matmul;

import dev.opsmith.DType;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.kernel.Tiling;

/**
 * What the cut of a product depends on: its sizes, and the type and strides of B.
 *
 * @param packed whether B's storage keeps its panels
 * @param aligned whether B starts a cache line
 */
record ProductShape(
    long batches,
    long rows,
    long columns,
    long depth,
    DType typeOfB,
    long rowStrideOfB,
    long columnStrideOfB,
    boolean packed,
    boolean aligned) {
  /** Returns the same product by a B that keeps no panels. */
  ProductShape unpacked() {
    return new ProductShape(
        batches, rows, columns, depth, typeOfB, rowStrideOfB, columnStrideOfB, false, aligned);
  }

  /**
   * Returns whether the rows of a panel that lies in place fall into so few sets of the first-level
   * cache that each tile must fetch them again.
   */
  boolean panelCollides(Tiling tiling) {
    int bytes = typeOfB.byteSize();
    return tiling.columns() * bytes <= Tuning.CACHE_LINE
        && rowStrideOfB * bytes % Tuning.Matmul.COLLIDING_STRIDE == 0;
  }

  /** Returns whether B is read well at any depth. Rows no wider than a panel are like a panel's. */
  boolean hasSmallB(Tiling tiling) {
    return columns <= tiling.columns()
        || (double) depth * (double) columns * typeOfB.byteSize() <= Tuning.Matmul.SMALL_B_BYTES;
  }
}
