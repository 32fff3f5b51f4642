package dev.opsmith.core.tuning;

/**
 * The sizes and thresholds by which plans cut work and share it out. Those of a product that depend
 * on the kernel become its default {@link dev.opsmith.spi.kernel.BlockSizes}, which it may change.
 */
public final class Tuning {
  public static final int CACHE_LINE = 64;
  public static final int PAGE = 4096;

  /** A kernel call holds off the garbage collector, so it gets about this much work. */
  public static final double CALL_NANOS = 100_000;

  private Tuning() {}

  /** When threads share a call. */
  public static final class Threads {
    /** Below this much work, even a worker that is spinning costs more than it saves. */
    public static final double SHARE_NANOS = 6_000;

    /** Below this much, a sleeping worker would come too late to repay the system call. */
    public static final double WAKE_NANOS = 100_000;

    // Declared costs are those of operands in the first-level cache. Up to so many bytes come from
    // the second, and more from beyond it, no faster than this.
    public static final double CACHED_BYTES = 1 << 20;
    public static final double NANOS_PER_CACHED_BYTE = 0.017;
    public static final double NANOS_PER_BYTE = 0.04;

    private Threads() {}
  }

  /** Tiles of element-wise operators, copies and gathers, in elements. */
  public static final class Elementwise {
    /** Shorter runs are gathered into one, rather than given to a kernel one by one. */
    public static final int SHORT_RUN = 32;

    /** A smaller tile does not repay its bookkeeping. */
    public static final int LEAST_TILE = 512;

    /** A staged tile and its operands stay in the first-level cache. */
    public static final int STAGED_TILE = 2048;

    /** A tile whose operands are all taken where they lie. */
    public static final int DIRECT_TILE = 32768;

    /** The side of a tile that is read along one axis and written along the other. */
    public static final int TRANSPOSED_SIDE = 128;

    /** The indices that one call of a gather takes. */
    public static final int INDICES = 1024;

    private Elementwise() {}
  }

  /** Blocks of reductions, in elements. */
  public static final class Reduce {
    public static final int BLOCK = 32768;

    /** The most results that are worked on together. */
    public static final int RESULTS = 4096;

    /** With fewer rows, the passes over the results take most of the time. */
    public static final int SHALLOW = 16;

    /** So many results stay in the first-level cache between those passes. */
    public static final int RESULTS_IN_CACHE = 1024;

    /** The rows in a block whose results lie side by side. */
    public static final int ROWS_ACROSS = 128;

    public static final int BLOCK_ACROSS = 2 * BLOCK;

    // Unless it must be converted, such a block grows to so many bytes, while the call still has
    // that many blocks.
    public static final int MOST_BYTES_ACROSS = 2 << 20;
    public static final int LEAST_BLOCKS_ACROSS = 4;

    /** Fewer neighbouring results than this cannot fill a vector. */
    public static final int LEAST_ACROSS = 8;

    /** Shorter rows, if they have to be copied anyway, are transposed on the way. */
    public static final int SHORT_ROW = 12;

    /** With fewer groups of results, the elements of each are cut into parts too. */
    public static final int ENOUGH_TASKS = 32;

    public static final int MOST_PARTIALS = 65536;

    private Reduce() {}
  }

  /** Tiles of the row norms, softmax and topK, in elements. */
  public static final class Rows {
    public static final int GROUP = 8192;

    /** Rows that interleave in memory are staged so many at a time, to use whole cache lines. */
    public static final int INTERLEAVED = 32;

    /** A row that is not taken whole is worked on in chunks that stay in the first-level cache. */
    public static final int CHUNK = 2048;

    /** With fewer rows than {@link Reduce#ENOUGH_TASKS}, threads share one that is this long. */
    public static final int SHARED_ROW = 1 << 16;

    private Rows() {}
  }

  /** Tasks, blocks and strips of attention. */
  public static final class Attention {
    /** The keys in a block that is transposed. */
    public static final int KEYS = 256;

    /**
     * A block that is read in place is shorter, so that the next is prefetched while it is used.
     */
    public static final int KEYS_IN_PLACE = 128;

    /** Up to so many rows, transposing the keys costs more than it saves. */
    public static final int ROWS_IN_PLACE = 16;

    /** Enough rows in a task to repay the staging of a block. */
    public static final int ROWS = 192;

    /** The rows that are scored together: whole register tiles of 4 rows or of 6. */
    public static final int STRIP = 24;

    /**
     * The elements that a task's rows may take; likewise a block, and the results of all splits.
     */
    public static final int ROOM = 1 << 17;

    // With fewer tasks than the first, they get fewer rows; than the second, their keys are split.
    public static final int WANTED_TASKS = 8;
    public static final int WANTED_SPLITS = 64;
    public static final int LEAST_KEYS_IN_A_SPLIT = 512;

    private Attention() {}
  }

  /** Spans, groups and tasks of score and nearest. */
  public static final class Search {
    /** The rows of one kernel call, which also stay in the second-level cache between queries. */
    public static final long CALL_BYTES = 256 << 10;

    /** Rows that are copied for the kernel stay in the first-level cache. */
    public static final long STAGED_BYTES = 16 << 10;

    /** The most rows that are listed and scored together. */
    public static final int SPAN = 2048;

    /** The most queries that take turns on a span. */
    public static final int QUERIES = 64;

    /** More tasks even out the threads' loads, but each part of the rows fills heaps anew. */
    public static final int TASKS_FOR_A_THREAD = 4;

    /** The entries that the heaps of all parts but the first may take. */
    public static final long SPARE_ENTRIES = 1 << 17;

    /** Fewer queries leave most lanes of a matmul kernel idle. */
    public static final int LEAST_PRODUCT_QUERIES = 8;

    // The most rows, queries and columns that are multiplied before their products are looked at.
    public static final int PRODUCT_ROWS = 96;
    public static final int PRODUCT_QUERIES = 256;
    public static final int PRODUCT_DEPTH = 512;

    /** A matmul kernel is about so many times as fast as a score kernel. */
    public static final int PRODUCT_GAIN = 3;

    /** With fewer rows for each of the k places, screening spares too few scores. */
    public static final int ROWS_FOR_A_PLACE = 32;

    private Search() {}
  }

  /** Tiles of variance, logSumExp, logSoftmax and cumsum, in elements of 64 bits. */
  public static final class Lanes {
    /** A tile whose lanes are rows is read several times, from the first-level cache. */
    public static final int TILE = 2048;

    /** A tile whose lanes are columns needs long rows, and enough of them to repay a merge. */
    public static final int TILE_ACROSS = 8192;

    public static final int DEPTH_ACROSS = 32;

    /** Rows shorter than this would each be mostly the tail of a vector loop. */
    public static final int SHORT_LANE = 24;

    private Lanes() {}
  }

  /** Blocks and tasks of matmul. */
  public static final class Matmul {
    /** Fewer rows or columns take as long, since the other operand must still be read. */
    public static final int LEAST_BUSY = 8;

    /** Reading an operand from the cache takes as long as multiplying it by so many rows. */
    public static final int LEAST_IN_CACHE = 4;

    /** A slow kernel gets blocks of B so small that a call could take this many rows of A. */
    public static final int ROWS_IN_A_CALL = 24;

    public static final long MOST_BLOCK_BYTES = 1 << 20;

    /** The rows of B that are streamed side by side; prefetchers follow no more. */
    public static final int STREAMS = 16;

    /** Streams that fall into the same sets are no more than a cache has ways. */
    public static final int COLLIDING_STREAMS = 8;

    /** With several tiles to a panel, fewer passes over the output repay a few more streams. */
    public static final int STREAMS_FOR_SEVERAL_TILES = 48;

    /** Rows that share a page share a stream, so a block may take the rows of this many pages. */
    public static final int PAGES = 32;

    /** The sums of a block of A, and their terms of C, may have to pass through scratch. */
    public static final int MOST_SUMS_IN_A_PASS = 1 << 16;

    /** Sums that wait in scratch for the rest of their depth take no more bytes than this. */
    public static final long MOST_STAGED_BYTES = 2 << 20;

    // A product this shallow, with an output this large, is bound by writing that output. Its calls
    // make at least so many sums, to repay their overhead.
    public static final int SHALLOW_DEPTH = 64;
    public static final int LARGE_OUTPUT = 1 << 17;
    public static final int LEAST_SUMS_IN_A_CALL = 8192;

    // Each dot product ends by merging its lanes, which only a long one repays.
    public static final int SHORTEST_DOT = 64;
    public static final int LONGEST_DOT = 4096;
    public static final int DOT_DEPTH_FOR_A_ROW = 12;

    /** So few rows or columns leave most of a register tile idle. */
    public static final int NARROW = 4;

    /** With no more columns than this, most lanes of a vector would be idle. */
    public static final int FEW_COLUMNS = 8;

    /** With so few rows, a block of B shares the cache with the memory that it is packed from. */
    public static final int FEW_ROWS = 256;

    // Packing costs as much as multiplying by some 25 rows, and a B that stays in the first two
    // caches whatever its strides gains little from it.
    public static final int MOST_ROWS_IN_PLACE = 64;

    /** Fewer rows repay packing if the rows of a panel in place would collide in the cache. */
    public static final int MOST_ROWS_COLLIDING = 32;

    /**
     * Up to this size of the second-level cache, a block of B lies in the third. A kernel that
     * prefetches its panels loses less by that than by more passes over A and the output.
     */
    public static final int SMALL_SECOND_LEVEL = 512 << 10;

    /**
     * Rows that are a multiple of so many bytes apart share at most four of the cache's 64 sets.
     */
    public static final int COLLIDING_STRIDE = 1024;

    public static final long SMALL_B_BYTES = 64 << 10;

    // A small output with a long depth is shared between threads by cutting the depth into parts.
    public static final int MOST_SUMS_IN_PARTS = 96 * 96;
    public static final int LEAST_PART = 1024;
    public static final int MOST_PARTS = 16;

    // So is a few rows' product with a B of short rows, since a thread that reads half of a row
    // makes the prefetchers fetch the rest.
    public static final int LONGEST_UNSHARED_ROW = 4 * PAGE;
    public static final int LEAST_PART_BYTES = 1 << 19;
    public static final int LEAST_PART_FOR_A_ROW = 64;

    // What it costs a tile to fetch its B, in rows of work, and to fetch its A, in columns.
    public static final int PACKING = 32;
    public static final int STREAMING = 12;

    /**
     * What the edge of a tile, where threads share a cache line, costs a row in multiplications.
     */
    public static final int ROW_EDGE = 8192;

    /** In a job of so many multiplications, the last thread ends this part of a task late. */
    public static final double LONG_JOB = 1e7;

    public static final double STRAGGLING = 0.3;

    // A kernel is asked to specialise for a product of so few multiplications, or for a batch of so
    // many products. Otherwise only a prepared call repays the code.
    public static final int TINY = 16 * 16 * 16;
    public static final int MANY_BATCHES = 16;

    private Matmul() {}
  }
}
