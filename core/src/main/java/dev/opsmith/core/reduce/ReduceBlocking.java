package dev.opsmith.core.reduce;

import dev.opsmith.core.iteration.Cut;
import dev.opsmith.core.iteration.LoopNest;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.kernel.ReduceKernel;

/**
 * The cut of a reduction into blocks and tasks. It follows from shapes and strides alone, and so
 * does the order of every addition.
 *
 * @param tiles a row for each result and a column for each of its elements; a tile is one kernel
 *     call
 * @param across whether the kernel gets each tile transposed, with a column for each result
 * @param parts into how many runs of tiles each row of tiles falls, so that few results still make
 *     enough tasks
 */
public record ReduceBlocking(Tiles tiles, boolean across, int parts, long tilesInAPart) {
  // The operands of the loops. The last is an element's row-major index among the reduced axes.
  public static final int X = 0;
  public static final int OUT = 1;
  public static final int INDEX = 2;

  /**
   * Cuts a reduction over axes, in a bit set, of a shape.
   *
   * @param ordered whether the elements within a tile must keep their row-major order
   * @param mostAcross the most elements in a block across rows
   */
  public static ReduceBlocking of(
      long[] shape,
      long[] stridesOfX,
      long[] stridesOfOut,
      int axes,
      boolean ordered,
      long mostAcross) {
    long[] index = new long[shape.length];
    long stride = ordered ? 1 : 0;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      if ((axes >> axis & 1) != 0) {
        index[axis] = stride;
        stride *= shape[axis];
      }
    }
    LoopNest results =
        LoopNest.overAxes(~axes, shape, stridesOfX, stridesOfOut, index).sortedBy(X).merged();
    LoopNest inOrder = LoopNest.overAxes(axes, shape, stridesOfX, stridesOfOut, index);
    LoopNest elements = inOrder.sortedBy(X).merged();
    if (elements.evenRun(INDEX) < Math.min(elements.length(), Tuning.Elementwise.SHORT_RUN)) {
      elements = inOrder.merged();
    }

    long resultStep = Math.abs(results.step(X));
    boolean crossed = resultStep != 0 && resultStep < Math.abs(elements.step(X));
    boolean sideBySide = crossed && results.evenRun(X) >= Tuning.Reduce.LEAST_ACROSS;
    boolean plainRows =
        elements.innermost() == 0
            && elements.step(X) == 1
            && results.evenRun(X) >= Tuning.Elementwise.SHORT_RUN;
    boolean shortRows = elements.length() < Tuning.Reduce.SHORT_ROW && !plainRows;
    boolean across = results.length() >= Tuning.Reduce.LEAST_ACROSS && (sideBySide || shortRows);

    long longest = across ? Tuning.Reduce.ROWS_ACROSS : ReduceKernel.MAX_RUN;
    if (crossed && !across) {
      // The few results' elements are gathered from the same cache lines.
      longest = Tuning.Elementwise.STAGED_TILE;
    }
    long leastRun = across ? Tuning.Reduce.LEAST_ACROSS : 2 * Tuning.Elementwise.SHORT_RUN;
    Cut steps = elements.cut(Math.min(longest, elements.evenRun(INDEX)), X, leastRun);
    boolean inPlace = !across || (resultStep == 1 && results.evenRun(X) >= 32);
    double size = (double) results.length() * (double) elements.length();
    // Wider blocks are read in longer streams, but a call must still fall into several.
    long share = (long) (size / Tuning.Reduce.LEAST_BLOCKS_ACROSS);
    long wide = Math.clamp(share, Tuning.Reduce.BLOCK_ACROSS, mostAcross);
    long block = !inPlace ? Tuning.Reduce.BLOCK / 8 : across ? wide : Tuning.Reduce.BLOCK;
    boolean shallow = !across || steps.longest() < Tuning.Reduce.SHALLOW;
    long group =
        Math.clamp(
            block / steps.longest(),
            crossed ? Tuning.Reduce.LEAST_ACROSS : 1,
            shallow ? Tuning.Reduce.RESULTS_IN_CACHE : Tuning.Reduce.RESULTS);
    long leastGroup =
        across
            ? Tuning.Elementwise.SHORT_RUN
            : Math.ceilDiv(Tuning.Elementwise.LEAST_TILE, steps.longest());
    Cut groups = results.cut(group, X, leastGroup);

    long wanted =
        size > Tuning.Reduce.BLOCK
            ? Math.min(
                Tuning.Reduce.ENOUGH_TASKS / groups.count(),
                Tuning.Reduce.MOST_PARTIALS / results.length())
            : 1;
    return inParts(groups, steps, across, wanted);
  }

  private static ReduceBlocking inParts(Cut groups, Cut steps, boolean across, long wanted) {
    long count = Math.max(1, steps.count());
    long tilesInAPart = Math.ceilDiv(count, Math.clamp(wanted, 1, count));
    return new ReduceBlocking(
        new Tiles(groups, steps), across, (int) Math.ceilDiv(count, tilesInAPart), tilesInAPart);
  }

  /** Returns the same groups of results, in no more parts, with tiles small enough to convert. */
  ReduceBlocking forStaging() {
    long rows = Tuning.Reduce.BLOCK_ACROSS / Math.max(1, tiles.rows().longest());
    if (tiles.columns().longest() <= rows) {
      return this;
    }
    Cut steps = tiles.columns().nest().cut(rows, X, Tuning.Reduce.LEAST_ACROSS);
    return inParts(tiles.rows(), steps, across, parts);
  }

  /** Returns the number of results. */
  public long results() {
    return tiles.rows().nest().length();
  }

  /** Returns the elements of each result. */
  public long length() {
    return tiles.columns().nest().length();
  }
}
