package dev.opsmith.core.matmul;

import dev.opsmith.DType;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.spi.Host;
import dev.opsmith.spi.kernel.MatmulKernel;
import dev.opsmith.spi.kernel.Tiling;
import org.jspecify.annotations.Nullable;

/**
 * How a product is cut for one kernel. The cuts along the depth, and whether B is read by columns,
 * can change a result's bits, and follow from shapes, strides and the host alone.
 */
final class Blocking {
  /** A kernel call holds off the garbage collector, so it gets about this much work. */
  private static final double CALL_NANOS = 100_000;

  /** Fewer rows or columns take as long, since the other operand must still be read. */
  static final int LEAST_BUSY = 8;

  /** A slow kernel gets blocks of B so small that a call could take this many rows of A. */
  private static final int ROWS_IN_A_CALL = 24;

  private static final long MOST_BLOCK_BYTES = 1 << 20;

  /** The rows of B that are streamed side by side; prefetchers follow no more. */
  private static final int STREAMS = 16;

  /** The sums of a block of A, and their terms of C, may have to pass through scratch. */
  private static final int MOST_SUMS_IN_A_PASS = 1 << 17;

  private static final int CACHE_LINE = 64;
  private static final int PAGE = 4096;

  /** Rows that share a page share a stream, so a block may take the rows of this many pages. */
  private static final int PAGES = 32;

  // A product this shallow, with an output this large, is bound by writing that output.
  private static final int SHALLOW_DEPTH = 64;
  private static final int LARGE_OUTPUT = 1 << 17;

  /** The sums that a call of such a product should make at least, to repay its overhead. */
  private static final int LEAST_SUMS_IN_A_CALL = 8192;

  private static final int LONGEST_DOT = 4096;

  /** With several tiles to a panel, fewer passes over the output repay a few more streams. */
  private static final int STREAMS_FOR_SEVERAL_TILES = 48;

  /** With so few rows, a block of B shares the cache with the memory that it is packed from. */
  private static final int FEW_ROWS = 256;

  // A small output with a long depth is shared between threads by cutting the depth into parts.
  private static final int MOST_SUMS_IN_PARTS = 96 * 96;
  private static final int LEAST_PART = 1024;
  private static final int MOST_PARTS = 16;

  // So is a few rows' product with a B of short rows, since a thread that reads half of a row makes
  // the prefetchers fetch the rest.
  private static final int LONGEST_UNSHARED_ROW = 4 * PAGE;
  private static final int LEAST_PART_BYTES = 1 << 19;
  private static final int LEAST_PART_FOR_A_ROW = 64;

  private final Host host;
  private @Nullable Candidate known;
  private Tiling tiling = Tiling.of(1, 1, DType.F32);
  private long unitsInACall;
  private long blockElements;
  private long elementsOfA;
  private int usualDepth;

  /**
   * A kernel in Java is fast only on panels and on rows of A that it has copied. So B is packed
   * sooner, and a call gets the whole block of B and few rows.
   */
  private boolean sweepsB;

  Form form = Form.PACKED;

  /** The depth, and the most columns, of a block of B. */
  int depth;

  int columns;

  /** The depth of each part, a multiple of that of a block, and their number. */
  long partDepth;

  int parts;

  /** Whether the output is best written in whole rows, a few at a time. */
  private boolean writeBound;

  Blocking(Host host) {
    this.host = host;
  }

  Tiling tiling() {
    return tiling;
  }

  /** Cuts a product whose depth is not 0. */
  void cut(Product product, Candidate kernel) {
    if (kernel != known) {
      learn(kernel);
    }
    form =
        Form.of(
            tiling,
            product.rows,
            product.columns,
            product.depth,
            product.b.rowStride,
            product.b.columnStride,
            product.b.type,
            product.weights != null);
    if (form == Form.IN_PLACE && sweepsB && product.rows > ROWS_IN_A_CALL) {
      form = Form.PACKED;
    }
    boolean streamsB =
        form == Form.IN_PLACE
            && !Form.isSmall(tiling, product.columns, product.depth, product.b.type);
    int most = usualDepth;
    if (form == Form.TRANSPOSED) {
      most = LONGEST_DOT;
    } else if (streamsB) {
      int streams = product.rows <= tiling.rows() ? STREAMS : STREAMS_FOR_SEVERAL_TILES;
      long rowsInPages =
          PAGES * PAGE / Math.max(1, Math.abs(product.b.rowStride) * product.b.type.byteSize());
      most = Math.clamp(rowsInPages / STREAMS * STREAMS, streams, usualDepth);
    }
    depth = (int) (product.depth <= most ? product.depth : evenly(product.depth, most, STREAMS));
    depth = padded(depth);
    writeBound = product.depth <= SHALLOW_DEPTH && product.rows * product.columns > LARGE_OUTPUT;
    boolean shared =
        form != Form.IN_PLACE
            && product.rows <= (sweepsB ? ROWS_IN_A_CALL : FEW_ROWS)
            && product.weights == null;
    columns = Math.clamp(blockElements / (shared ? 4 : 1) / depth, 1, 8 * LONGEST_DOT);
    if (form != Form.TRANSPOSED) {
      columns = Math.max(1, columns / tiling.columns()) * tiling.columns();
    }
    if (form == Form.PACKED
        && shared
        && !sweepsB
        && tiling.readsInPlace()
        && isAsGoodAsPanels(product.b)) {
      form = Form.IN_PLACE;
    }
    int pieces = partsOf(product, streamsB);
    partDepth = pieces == 1 ? product.depth : roundUp(Math.ceilDiv(product.depth, pieces), depth);
    parts = (int) Math.ceilDiv(product.depth, partDepth);
  }

  /** Returns about how many parts the depth has, where cutting the output would share it badly. */
  private int partsOf(Product product, boolean streamsB) {
    if (product.batches > 1 || product.rows * product.columns > MOST_SUMS_IN_PARTS) {
      return 1;
    }
    long rowBytes = product.columns * product.b.type.byteSize();
    long least;
    if (streamsB && rowBytes <= LONGEST_UNSHARED_ROW) {
      least = Math.max(LEAST_PART_BYTES / rowBytes, LEAST_PART_FOR_A_ROW * product.rows);
    } else if (product.columns <= 4L * tiling.columns()) {
      least = LEAST_PART;
    } else {
      return 1;
    }
    return Integer.highestOneBit(Math.clamp(product.depth / least, 1, MOST_PARTS));
  }

  /**
   * Returns whether B's rows are whole cache lines that spread over the cache's sets, so that a few
   * rows of A do better without packing. The address may decide this, since both forms give the
   * same bits.
   */
  private boolean isAsGoodAsPanels(Matrix b) {
    int bytes = b.type.byteSize();
    long start = b.memory.segment().address() + b.origin * bytes;
    return b.columnStride == 1
        && b.type == tiling.packedType()
        && tiling.depthGroup() == 1
        && b.memory.isNative()
        && (start | (b.rowStride * bytes)) % CACHE_LINE == 0
        && b.rowStride * bytes % PAGE != 0;
  }

  private void learn(Candidate kernel) {
    tiling = kernel.kernel(MatmulKernel.class).tiling();
    unitsInACall =
        (long) Math.clamp(CALL_NANOS / kernel.offer().cost().nanosPerUnit(), 1 << 16, 1 << 25);
    // Half of the second-level cache holds a block of B, and a quarter one of A.
    long bytes = Math.min(MOST_BLOCK_BYTES, host.cacheBytes(2) / 2);
    blockElements = Math.min(bytes / tiling.packedType().byteSize(), unitsInACall / ROWS_IN_A_CALL);
    usualDepth =
        (int)
            roundUp(
                Math.min(
                    (long) Math.sqrt((double) blockElements), blockElements / tiling.columns()),
                128);
    elementsOfA = bytes / 2 / kernel.offer().computedType().byteSize();
    sweepsB = !kernel.wantsNative();
    known = kernel;
  }

  /** Returns the rows in a block of A, which stays in the cache while the panels of B pass it. */
  int rowsOfA(int rows, int columns) {
    long across = sweepsB ? Math.max(columns, tiling.columns()) : tiling.columns();
    long most = Math.min(elementsOfA, unitsInACall / across) / Math.max(depth, STREAMS);
    most = Math.min(most, MOST_SUMS_IN_A_PASS / columns);
    if (writeBound) {
      most = Math.min(most, Math.max(tiling.rows(), LEAST_SUMS_IN_A_CALL / columns));
    }
    return rows <= most ? rows : (int) evenly(rows, Math.max(1, most), tiling.rows());
  }

  /** Returns how many columns of B one kernel call takes beside a block of A. */
  int columnsInACall(int rows) {
    long unitsInAPanel = (long) Math.max(rows, LEAST_BUSY) * depth * tiling.columns();
    return (int) Math.max(1, unitsInACall / unitsInAPanel) * tiling.columns();
  }

  /** Returns a depth as the kernel sees it. */
  int padded(int depth) {
    return tiling.depthGroup() == 1 ? depth : (int) roundUp(depth, tiling.depthGroup());
  }

  /**
   * Returns the size of the fewest pieces, alike but for the last, that are about {@code most} or
   * less.
   */
  static long evenly(long length, long most, int multiple) {
    return roundUp(Math.ceilDiv(length, Math.ceilDiv(length, most)), multiple);
  }

  static long roundUp(long length, int multiple) {
    return Math.ceilDiv(length, multiple) * multiple;
  }
}
