package dev.opsmith.core.matmul;

import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.kernel.Tiling;

/** Whether B is packed into panels, read in place, or read transposed as a set of dot products. */
enum BLayout {
  PACKED,
  IN_PLACE,
  TRANSPOSED;

  /**
   * Chooses one. The first two give the same bits.
   *
   * @param allowsDots whether it may be {@link #TRANSPOSED}
   */
  static BLayout of(ProductShape product, KernelTraits kernel, boolean allowsDots) {
    Tiling tiling = kernel.tiling();
    if (product.depth() % tiling.depthGroup() != 0) {
      return PACKED;
    }
    boolean rowMajor = product.columnStrideOfB() == 1 || product.columns() == 1;
    if (allowsDots && suitsDots(product, tiling, rowMajor)) {
      return TRANSPOSED;
    }
    if (!tiling.readsInPlace() || !rowMajor) {
      return PACKED;
    }
    long rows = product.rows();
    boolean widens = product.typeOfB() != tiling.packedType();
    if (product.packed()) {
      // One pass over B costs what its bytes do, and panels may be of a wider type.
      boolean narrower = tiling.packedType().byteSize() > product.typeOfB().byteSize();
      return rows <= tiling.rows() && narrower ? IN_PLACE : PACKED;
    }
    int usual = kernel.sizes().rowsInPlace();
    if ((double) product.depth() * (double) product.columns() <= kernel.sizes().elementsOfB()) {
      // A B that the cache holds is cheap to pack.
      usual = Math.min(usual, Tuning.Matmul.MOST_ROWS_IN_PLACE);
    }
    // Each tile would widen B again.
    int most = widens ? Math.min(usual, Tuning.Matmul.NARROW * tiling.rows()) : usual;
    if (!kernel.sizes().sweepsB() && product.panelCollides(tiling)) {
      most = Math.min(most, 2 * tiling.rows());
    }
    long mostIfSmall = kernel.sizes().sweepsB() ? Tuning.Matmul.ROWS_IN_A_CALL : 2L * usual;
    boolean small = rows <= mostIfSmall && product.hasSmallB(tiling);
    return rows <= most || small ? IN_PLACE : PACKED;
  }

  private static boolean suitsDots(ProductShape product, Tiling tiling, boolean rowMajor) {
    long rows = product.rows();
    int few = tiling.transposedRows();
    boolean columnMajor = product.rowStrideOfB() == 1;
    boolean deep = !product.packed() && product.depth() >= Tuning.Matmul.DOT_DEPTH_FOR_A_ROW * rows;
    if (!rowMajor && columnMajor && rows <= few && (rows <= Tuning.Matmul.NARROW || deep)) {
      return true;
    }
    return product.depth() >= Tuning.Matmul.SHORTEST_DOT
        && product.columns() <= Math.min(few, Math.max(Tuning.Matmul.NARROW, tiling.columns() / 8))
        && (columnMajor || rows > Tuning.Matmul.NARROW);
  }
}
