package dev.opsmith.backend.jit.matmul;

import dev.opsmith.Activation;
import dev.opsmith.DType;
import dev.opsmith.backend.jit.link.Routines;
import dev.opsmith.codegen.link.Calls;
import dev.opsmith.codegen.link.Routine;
import dev.opsmith.codegen.link.TileCalls;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.BlockSizes;
import dev.opsmith.spi.kernel.Epilogue;
import dev.opsmith.spi.kernel.FixedMatmul;
import dev.opsmith.spi.kernel.MatmulKernel;
import dev.opsmith.spi.kernel.Tiling;
import org.jspecify.annotations.Nullable;

/** The matmul kernel of one offer: it picks a function by the block's width and its epilogue. */
public final class Matmul implements MatmulKernel {
  private static final Activation[] ACTIVATIONS = Activation.values();
  private static final int CACHE_LINE = 64;

  /** So many passes of dot products over a transposed B still cost less than packing it. */
  private static final int GROUPS_OF_DOTS = 4;

  // With panels of so many bytes to a row, up to so many rows of A do better without packing.
  private static final int WIDE_PANEL = 4 * CACHE_LINE;
  private static final int ROWS_IN_PLACE = 192;

  // In a smaller block, a pass over a head of columns costs more than it saves.
  private static final int LEAST_ALIGNED_PANELS = 4;
  private static final int LEAST_ALIGNED_COLUMNS = 128;
  private static final int LEAST_ALIGNED_DEPTH = 8;

  /** A shorter row of sums would wait for its own stores between the bands of {@link Axpys}. */
  private static final int LEAST_SWEPT_COLUMNS = 128;

  private final Routines routines;
  private final Recipe recipe;
  private final Tiling tiling;
  private final int laneShift;
  private final int groupShift;

  /** By the epilogue, none first, and then as {@link #variant} counts. */
  private final Routine[][] onPanels;

  private final Routine[][] inPlace;

  /** By the number of rows, and of columns, less one. */
  private final Routine[] fewRows;

  private final Routine[] fewColumns;
  private final @Nullable Routine oneRow;
  private final Routine rowPacker;
  private final Routine columnPacker;

  /** Returns an element's address, which Java does not tell for an array. */
  private final Routine locator;

  /** Makes the kernel of an offer. */
  public Matmul(Routines routines, Offer<?> offer) {
    this.routines = routines;
    recipe = Recipe.of(offer);
    int dots = recipe.readsInPlace() ? Dots.MOST : 0;
    tiling =
        new Tiling(
            Recipe.ROWS,
            recipe.vectors() * recipe.lanes(),
            recipe.group(),
            recipe.packed(),
            recipe.sum(),
            recipe.shiftOfB(),
            recipe.readsInPlace(),
            GROUPS_OF_DOTS * dots);
    laneShift = Integer.numberOfTrailingZeros(recipe.lanes());
    groupShift = Integer.numberOfTrailingZeros(recipe.group());
    onPanels = defineTiles(routines, true);
    inPlace = recipe.readsInPlace() ? defineTiles(routines, false) : onPanels;
    fewRows = defineDots(routines, dots, recipe.a(), recipe.b());
    fewColumns = defineDots(routines, dots, recipe.b(), recipe.a());
    oneRow =
        recipe.readsInPlace()
            ? routines.define(
                TileCalls.PLAIN,
                new Axpys(recipe.sum(), recipe.b()),
                "matmul-axpys",
                recipe.sum(),
                recipe.b())
            : null;
    locator =
        routines.define(
            Calls.RUN, asm -> asm.result(asm.pointer(recipe.b())), "address", recipe.b());
    rowPacker =
        routines.define(
            Calls.BLOCK, new RowPacker(recipe), "matmul-packRows", recipe.b(), recipe.packed());
    columnPacker =
        routines.define(
            Calls.BLOCK,
            new ColumnPacker(recipe),
            "matmul-packColumns",
            recipe.b(),
            recipe.packed());
  }

  private Routine[][] defineTiles(Routines routines, boolean packed) {
    Routine[][] table =
        new Routine[1 + (recipe.sum().isFloat() ? ACTIVATIONS.length : 1)][2 * recipe.vectors()];
    for (int epilogue = 0; epilogue < table.length; epilogue++) {
      Activation activation = epilogue == 0 ? null : ACTIVATIONS[epilogue - 1];
      for (int variant = 0; variant < table[epilogue].length; variant++) {
        int vectors = variant / 2 + 1;
        boolean masked = variant % 2 == 0;
        table[epilogue][variant] =
            routines.define(
                activation == null ? TileCalls.PLAIN : TileCalls.FUSED,
                new TileGenerator(recipe, packed, vectors, masked, activation),
                "matmul",
                recipe.a(),
                packed ? "panels" : recipe.b(),
                masked ? "upTo" : "of",
                vectors * recipe.lanes(),
                activation == null ? "plain" : activation);
      }
    }
    return table;
  }

  private Routine[] defineDots(Routines routines, int most, DType ofFew, DType ofMany) {
    Routine[] table = new Routine[most];
    for (int few = 1; few <= most; few++) {
      table[few - 1] =
          routines.define(
              TileCalls.PLAIN,
              new Dots(recipe.sum(), ofFew, ofMany, few),
              "matmul-dots",
              few,
              ofFew,
              ofMany);
    }
    return table;
  }

  /**
   * Numbers the widths up to a panel's: part of one vector, all of it, part of a second, and so on.
   */
  private int variant(int columns) {
    return ((columns - 1) >> laneShift) + (columns >> laneShift);
  }

  @Override
  public Tiling tiling() {
    return tiling;
  }

  @Override
  public BlockSizes blockSizes(BlockSizes usual) {
    // A row of a wide panel is several cache lines, which the tiles prefetch where they lie.
    boolean wide = tiling.columns() * recipe.b().byteSize() >= WIDE_PANEL;
    return new BlockSizes(
        usual.depth(),
        usual.elementsOfB(),
        usual.elementsOfA(),
        wide ? ROWS_IN_PLACE : usual.rowsInPlace(),
        usual.sweepsB());
  }

  @Override
  public boolean fusesEpilogue() {
    return true;
  }

  @Override
  public @Nullable FixedMatmul specialize(FixedMatmul.Shape shape) {
    boolean oneFloatType = recipe.readsInPlace() && recipe.b() == recipe.sum();
    return oneFloatType ? FixedProduct.of(routines, recipe.sum(), shape) : null;
  }

  @Override
  public void packB(
      Memory b,
      long at,
      long rowStride,
      long columnStride,
      int depth,
      int columns,
      Memory packed,
      long packedAt) {
    int width = tiling.columns();
    long padded = ((long) depth + recipe.group() - 1) & -recipe.group();
    if (columnStride == 1 && (columns > 1 || rowStride != 1)) {
      Calls.block(
          rowPacker,
          b.segment(),
          at,
          packed.segment(),
          packedAt,
          rowStride,
          padded * width,
          depth,
          columns,
          0);
      return;
    }
    for (int column = 0; column < columns; column += width) {
      Calls.block(
          columnPacker,
          b.segment(),
          at + column * columnStride,
          packed.segment(),
          packedAt + column * padded,
          columnStride,
          0,
          depth,
          Math.min(width, columns - column),
          0);
    }
  }

  @Override
  public void multiply(
      Memory a,
      long aAt,
      long aRowStride,
      Memory b,
      long bAt,
      long bRowStride,
      long bPanelStride,
      Memory out,
      long outAt,
      long outRowStride,
      int rows,
      int columns,
      int depth,
      @Nullable Epilogue epilogue) {
    // A panel's tiles share the prefetching of the next evenly, if there are two or more.
    int ahead = Math.ceilDiv(CACHE_LINE, Math.max(2, Math.ceilDiv(rows, Recipe.ROWS)));
    tiles(
        onPanels,
        0,
        a,
        aAt,
        aRowStride,
        b,
        bAt,
        Math.ceilDiv(ahead, recipe.packed().byteSize()),
        bPanelStride,
        out,
        outAt,
        outRowStride,
        rows,
        columns,
        depth,
        epilogue);
  }

  @Override
  public void multiplyUnpacked(
      Memory a,
      long aAt,
      long aRowStride,
      Memory b,
      long bAt,
      long bRowStride,
      Memory out,
      long outAt,
      long outRowStride,
      int rows,
      int columns,
      int depth,
      @Nullable Epilogue epilogue) {
    boolean plain = epilogue == null || epilogue.isPlain();
    if (oneRow != null
        && rows == 1
        && plain
        && columns >= LEAST_SWEPT_COLUMNS
        && depth >= Axpys.BAND) {
      long flags = TileCalls.plainFlags(epilogue);
      TileCalls.plain(
          oneRow, a, aAt, b, bAt, out, outAt, bRowStride, columns, depth, flags, 0, 0, 0, 0);
      return;
    }
    tiles(
        inPlace,
        columnsBeforeALine(b, bAt, bRowStride, columns, depth),
        a,
        aAt,
        aRowStride,
        b,
        bAt,
        bRowStride,
        tiling.columns(),
        out,
        outAt,
        outRowStride,
        rows,
        columns,
        depth,
        epilogue);
  }

  /**
   * Returns how many columns of B should go first, so that the panels of the rest do not straddle
   * cache lines. That would halve the rate at which the second-level cache delivers them. The
   * collector may move an array at any time, which costs only speed.
   */
  private int columnsBeforeALine(Memory b, long at, long rowStride, int columns, int depth) {
    int size = recipe.b().byteSize();
    int alignment = Math.min(CACHE_LINE, size * tiling.columns());
    if (columns < Math.max(LEAST_ALIGNED_COLUMNS, LEAST_ALIGNED_PANELS * tiling.columns())
        || depth < LEAST_ALIGNED_DEPTH
        || (rowStride * size & (alignment - 1)) != 0) {
      return 0;
    }
    return (int) (-Calls.run(locator, b.segment(), at, Calls.NONE, 0, 0) & (alignment - 1)) / size;
  }

  /** Runs a head of less than a panel, the whole panels, and then the partial one. */
  @SuppressWarnings("EnumOrdinal")
  private void tiles(
      Routine[][] table,
      int head,
      Memory a,
      long aAt,
      long aStride,
      Memory b,
      long bAt,
      long bStride,
      long panelStride,
      Memory out,
      long outAt,
      long outStride,
      int rows,
      int columns,
      int depth,
      @Nullable Epilogue epilogue) {
    int width = tiling.columns();
    for (int column = 0, count; column < columns; column += count) {
      int left = columns - column;
      count = column < head ? head : left >= width ? left & -width : left;
      int variant = variant(Math.min(count, width));
      long panel =
          bAt
              + (column >> Integer.numberOfTrailingZeros(width)) * panelStride
              + (column & (width - 1));
      if (epilogue == null || epilogue.isPlain()) {
        TileCalls.plain(
            table[0][variant],
            a,
            aAt,
            b,
            panel,
            out,
            outAt + column,
            aStride,
            bStride,
            panelStride,
            outStride,
            rows,
            count,
            depth >> groupShift,
            TileCalls.plainFlags(epilogue));
      } else {
        TileCalls.fused(
            table[1 + epilogue.activation().ordinal()][variant],
            a,
            aAt,
            b,
            panel,
            out,
            outAt + column,
            aStride,
            bStride,
            panelStride,
            outStride,
            rows,
            count,
            depth >> groupShift,
            epilogue,
            /* row= */ 0,
            column,
            tiling.sumType());
      }
    }
  }

  @Override
  public void multiplyTransposed(
      Memory a,
      long aAt,
      long aRowStride,
      Memory b,
      long bAt,
      long bColumnStride,
      Memory out,
      long outAt,
      long outRowStride,
      int rows,
      int columns,
      int depth,
      @Nullable Epilogue epilogue) {
    long accumulates = TileCalls.plainFlags(epilogue);
    for (int first = 0; first < Math.min(rows, columns); first += Dots.MOST) {
      int few = Math.min(Dots.MOST, Math.min(rows, columns) - first);
      if (rows <= columns) {
        TileCalls.plain(
            fewRows[few - 1],
            a,
            aAt + first * aRowStride,
            b,
            bAt,
            out,
            outAt + first * outRowStride,
            aRowStride,
            bColumnStride,
            outRowStride,
            1,
            columns,
            depth,
            accumulates,
            0);
      } else {
        TileCalls.plain(
            fewColumns[few - 1],
            b,
            bAt + first * bColumnStride,
            a,
            aAt,
            out,
            outAt + first,
            bColumnStride,
            aRowStride,
            1,
            outRowStride,
            rows,
            depth,
            accumulates,
            0);
      }
    }
  }
}
