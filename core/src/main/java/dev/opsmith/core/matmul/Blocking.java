package dev.opsmith.core.matmul;

import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.kernel.BlockSizes;
import dev.opsmith.spi.kernel.Tiling;

/**
 * How a product is cut for one kernel. The cuts along the depth, and whether B is read transposed,
 * can change a result's bits, and follow from shapes, strides and the host alone.
 *
 * @param depth with {@code columns}, the size of a block of B
 * @param partDepth the depth of each part that is summed by itself; a multiple of a block's
 * @param writeBound whether the output is best written in whole rows, a few at a time
 */
record Blocking(
    KernelTraits kernel,
    BLayout layout,
    int depth,
    int columns,
    long partDepth,
    int parts,
    boolean writeBound) {
  /** Cuts a product whose depth is not 0. */
  static Blocking of(ProductShape product, KernelTraits kernel, boolean allowsDots) {
    Tiling tiling = kernel.tiling();
    BlockSizes sizes = kernel.sizes();
    BLayout layout = BLayout.of(product, kernel, allowsDots);
    boolean streamsB = layout == BLayout.IN_PLACE && !product.hasSmallB(tiling);
    // Where packing is most of the work, the panels must not leave the cache that holds A.
    boolean packingBound =
        layout == BLayout.PACKED
            && !product.packed()
            && product.rows() <= Tuning.Matmul.MOST_ROWS_IN_PLACE;
    int most = sizes.depth();
    if (layout == BLayout.TRANSPOSED) {
      most = Tuning.Matmul.LONGEST_DOT;
    } else if (streamsB) {
      most = Math.min(most, streams(product, tiling));
    } else if (packingBound) {
      most = kernel.cachedDepth();
    }
    int depth =
        kernel.padded(
            product.depth() <= most
                ? product.depth()
                : evenly(product.depth(), most, Math.min(most, Tuning.Matmul.STREAMS)));

    int fewRows = sizes.sweepsB() ? Tuning.Matmul.ROWS_IN_A_CALL : Tuning.Matmul.FEW_ROWS;
    boolean sharesCache =
        layout != BLayout.IN_PLACE && product.rows() <= fewRows && !product.packed();
    int elements = sizes.elementsOfB() / (sharesCache ? 4 : 1);
    if (packingBound) {
      elements = Math.min(elements, sizes.elementsOfA() / 2);
    }
    int columns = Math.clamp(elements / depth, 1, 8 * Tuning.Matmul.LONGEST_DOT);
    if (layout != BLayout.TRANSPOSED) {
      columns = Math.max(1, columns / tiling.columns()) * tiling.columns();
    }
    if (layout == BLayout.PACKED && sharesCache && isAsGoodAsPanels(product, kernel)) {
      layout = BLayout.IN_PLACE;
    }

    int pieces = partsOf(product, tiling, streamsB);
    long partDepth =
        pieces == 1 ? product.depth() : roundUp(Math.ceilDiv(product.depth(), pieces), depth);
    boolean writeBound =
        product.depth() <= Tuning.Matmul.SHALLOW_DEPTH
            && product.rows() * product.columns() > Tuning.Matmul.LARGE_OUTPUT;
    int parts = (int) Math.ceilDiv(product.depth(), partDepth);
    return new Blocking(kernel, layout, depth, columns, partDepth, parts, writeBound);
  }

  /** Returns how many rows of a large B are read side by side. */
  private static int streams(ProductShape product, Tiling tiling) {
    // The more tiles there are to a panel, the longer the next one has to arrive.
    int several = product.rows() > Tuning.Matmul.MOST_ROWS_IN_PLACE ? 2 : 1;
    boolean collides = product.panelCollides(tiling);
    int least =
        product.rows() <= tiling.rows()
            ? (collides ? Tuning.Matmul.COLLIDING_STREAMS : Tuning.Matmul.STREAMS)
            : several * Tuning.Matmul.STREAMS_FOR_SEVERAL_TILES;
    long rowBytes = Math.max(1, Math.abs(product.rowStrideOfB()) * product.typeOfB().byteSize());
    long rowsInPages = Tuning.Matmul.PAGES * Tuning.PAGE / rowBytes;
    return (int) Math.max(least, rowsInPages / Tuning.Matmul.STREAMS * Tuning.Matmul.STREAMS);
  }

  /** Returns about how many parts the depth has, where cutting the output would share it badly. */
  private static int partsOf(ProductShape product, Tiling tiling, boolean streamsB) {
    if (product.batches() > 1
        || product.rows() * product.columns() > Tuning.Matmul.MOST_SUMS_IN_PARTS) {
      return 1;
    }
    long rowBytes = product.columns() * product.typeOfB().byteSize();
    long least;
    if (streamsB && rowBytes <= Tuning.Matmul.LONGEST_UNSHARED_ROW) {
      least =
          Math.max(
              Tuning.Matmul.LEAST_PART_BYTES / rowBytes,
              Tuning.Matmul.LEAST_PART_FOR_A_ROW * product.rows());
    } else if (product.columns() <= 4L * tiling.columns()) {
      least = Tuning.Matmul.LEAST_PART;
    } else {
      return 1;
    }
    return Integer.highestOneBit(Math.clamp(product.depth() / least, 1, Tuning.Matmul.MOST_PARTS));
  }

  /**
   * Returns whether B's rows are whole cache lines that spread over the cache's sets, so that a few
   * rows of A do better without packing. The address may decide this, since the bits are the same.
   */
  private static boolean isAsGoodAsPanels(ProductShape product, KernelTraits kernel) {
    long rowBytes = product.rowStrideOfB() * product.typeOfB().byteSize();
    return !kernel.sizes().sweepsB()
        && kernel.tiling().readsInPlace()
        && kernel.tiling().depthGroup() == 1
        && product.columnStrideOfB() == 1
        && product.typeOfB() == kernel.tiling().packedType()
        && product.aligned()
        && rowBytes % Tuning.CACHE_LINE == 0
        && rowBytes % Tuning.PAGE != 0
        && (product.rows() <= Tuning.Matmul.MOST_ROWS_COLLIDING
            || !product.panelCollides(kernel.tiling()));
  }

  Tiling tiling() {
    return kernel.tiling();
  }

  /** Returns the rows in a block of A, which stays in the cache while the panels of B pass it. */
  int rowsOfA(int rows, int columns) {
    Tiling tiling = tiling();
    long across = kernel.sizes().sweepsB() ? Math.max(columns, tiling.columns()) : tiling.columns();
    long elements = Math.min(kernel.sizes().elementsOfA(), kernel.unitsInACall() / across);
    long most =
        Math.min(
            elements / Math.max(depth, Tuning.Matmul.STREAMS),
            Tuning.Matmul.MOST_SUMS_IN_A_PASS / columns);
    if (writeBound) {
      most = Math.min(most, Math.max(tiling.rows(), Tuning.Matmul.LEAST_SUMS_IN_A_CALL / columns));
    }
    return (int)
        (rows <= most ? rows : Math.min(rows, evenly(rows, Math.max(1, most), tiling.rows())));
  }

  /** Returns how many columns of B one kernel call takes beside a block of A. */
  int columnsInACall(int rows) {
    long unitsInAPanel =
        (long) Math.max(rows, Tuning.Matmul.LEAST_BUSY) * depth * tiling().columns();
    return (int) Math.max(1, kernel.unitsInACall() / unitsInAPanel) * tiling().columns();
  }

  /** Returns the size of the fewest pieces, alike but for the last, that are about {@code most}. */
  static long evenly(long length, long most, int multiple) {
    return roundUp(Math.ceilDiv(length, Math.ceilDiv(length, most)), multiple);
  }

  static long roundUp(long length, int multiple) {
    return Math.ceilDiv(length, multiple) * multiple;
  }
}
