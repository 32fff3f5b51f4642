package dev.opsmith.backend.vector.matmul;

import dev.opsmith.DType;
import dev.opsmith.backend.vector.variant.Target;
import dev.opsmith.backend.vector.variant.Workspace;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.Epilogue;
import dev.opsmith.spi.kernel.MatmulKernel;
import dev.opsmith.spi.kernel.Tiling;
import org.jspecify.annotations.Nullable;

/**
 * Covers a block with register tiles, a strip of rows at a time. A tile fills the register file: 6
 * rows of 4 vectors with 32 registers, or of 2 vectors with 16.
 *
 * <p>The Vector API cannot multiply and add bytes, so 8-bit operands come as F32. Their sums are
 * exact over a limited depth, after which they move to I32.
 */
public final class TiledMatmul implements MatmulKernel {
  private static final int ROWS = 6;
  private static final int STRIP_COLUMNS = 512;
  private static final int DOT_BLOCK = 4;

  /** The rows of B that are packed side by side, few enough for the prefetchers to follow. */
  private static final int STREAMS = 8;

  /** 256·255² is less than 2²⁴. */
  private static final int EXACT_DEPTH = 256;

  /** Bounds the copies of A. */
  private static final int DOT_DEPTH = 4096;

  private enum Layout {
    PACKED,
    ROWS,
    COLUMNS
  }

  private final DType type;
  private final int lanes;
  private final boolean fuses;
  private final Tiling tiling;
  private final Tiles packedTiles;
  private final Tiles storedTiles;
  private final Output output;
  private final Memory zeros;

  /** Creates the kernel for an A of F32 or F64, a B of that type or BF16, and a type of sums. */
  public TiledMatmul(Target target, DType type, DType typeOfB, DType sumType) {
    this.type = type;
    lanes = target.bits() / (8 * type.byteSize());
    // The activations use masks.
    fuses = type != DType.F64 || target.masksLongs();
    tiling = new Tiling(ROWS, lanes * target.registers() / 8, 1, type, sumType, 0, true, DOT_BLOCK);
    packedTiles = (Tiles) target.kernel("matmul.Tiles" + type);
    storedTiles = (Tiles) target.kernel("matmul.Tiles" + typeOfB);
    output = new Output(target, sumType);
    zeros = Memory.allocate(type, tiling.columns());
  }

  @Override
  public Tiling tiling() {
    return tiling;
  }

  @Override
  public boolean fusesEpilogue() {
    return fuses;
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
    if (columns % width != 0) {
      clear(packed, packedAt + (long) (columns - columns % width) * depth, depth, width);
    }
    int band = columnStride == 1 ? STREAMS : depth;
    for (int row = 0; row < depth; row += band) {
      for (int column = 0; column < columns; column += width) {
        int n = Math.min(width, columns - column);
        long from = at + row * rowStride + column * columnStride;
        long panel = packedAt + (long) column * depth + (long) row * width;
        if (columnStride == 1) {
          storedTiles.copyRows(
              b, from, rowStride, Math.min(band, depth - row), n, packed, panel, width);
        } else {
          storedTiles.copyColumns(b, from, columnStride, depth, n, packed, panel, width);
        }
      }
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
    strips(
        Layout.PACKED,
        a,
        aAt,
        aRowStride,
        b,
        bAt,
        bRowStride,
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
    strips(
        Layout.ROWS,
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
    strips(
        Layout.COLUMNS,
        a,
        aAt,
        aRowStride,
        b,
        bAt,
        1,
        bColumnStride * tiling.columns(),
        out,
        outAt,
        outRowStride,
        rows,
        columns,
        depth,
        epilogue);
  }

  private void strips(
      Layout layout,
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
    Workspace workspace = Workspace.ofThread();
    Memory strip = workspace.buffer(Workspace.Use.SUMS, type, ROWS * (STRIP_COLUMNS + lanes));
    Epilogue terms = epilogue == null || epilogue.isPlain() ? null : epilogue;
    int tallest = layout == Layout.COLUMNS ? DOT_BLOCK : ROWS;
    int mostDepth =
        tiling.sumType().isInteger()
            ? EXACT_DEPTH
            : layout == Layout.COLUMNS ? DOT_DEPTH : Tiles.PANEL_DEPTH;
    for (int row = 0, height; row < rows; row += height) {
      height = Math.min(tallest, rows - row);
      height = height == 1 ? 1 : height & ~1;
      for (int column = 0; column < columns; column += STRIP_COLUMNS) {
        int n = Math.min(STRIP_COLUMNS, columns - column);
        long target = outAt + row * outRowStride + column;
        for (int k = 0; k < depth; k += mostDepth) {
          int run = Math.min(mostDepth, depth - k);
          Memory left = a;
          long leftAt = aAt + row * aRowStride + k;
          int leftStride = (int) aRowStride;
          if (a.isNative() || (layout == Layout.PACKED && height == ROWS)) {
            // Broadcasts take the least code from an array whose rows are a known distance apart.
            leftStride = Math.max(run, Tiles.PITCH);
            left = workspace.buffer(Workspace.Use.ROWS_OF_A, type, ROWS * leftStride);
            packedTiles.copyRows(a, leftAt, aRowStride, height, run, left, 0, leftStride);
            leftAt = 0;
          }
          boolean accumulates = k > 0 || (epilogue != null && epilogue.accumulates());
          boolean direct =
              !accumulates && terms == null && n % lanes == 0 && type == tiling.sumType();
          Memory sums = direct ? out : strip;
          long sumsAt = direct ? target : 0;
          int sumsStride = direct ? (int) outRowStride : STRIP_COLUMNS + lanes;
          long right = bAt + k * bRowStride + column / tiling.columns() * bPanelStride;
          if (layout == Layout.COLUMNS) {
            dots(
                height,
                n,
                left,
                leftAt,
                leftStride,
                b,
                right,
                bPanelStride / tiling.columns(),
                run,
                sums,
                sumsAt,
                sumsStride);
          } else {
            tiles(
                layout == Layout.PACKED,
                height,
                n,
                left,
                leftAt,
                leftStride,
                b,
                right,
                bRowStride,
                bPanelStride,
                run,
                sums,
                sumsAt,
                sumsStride);
          }
          for (int i = 0; i < height && !direct; i++) {
            output.write(
                strip,
                (long) i * sumsStride,
                accumulates,
                k + run == depth ? terms : null,
                row + i,
                column,
                out,
                target + i * outRowStride,
                n);
          }
        }
      }
    }
  }

  private void tiles(
      boolean packed,
      int rows,
      int n,
      Memory a,
      long aAt,
      int aStride,
      Memory b,
      long bAt,
      long bRowStride,
      long bPanelStride,
      int depth,
      Memory sums,
      long sumsAt,
      int sumsStride) {
    Tiles tiles = packed ? packedTiles : storedTiles;
    int width = tiling.columns();
    // Packed panels are padded to whole vectors, and so is a strip.
    int whole = (packed ? n + lanes - 1 : n) & -lanes;
    int column = 0;
    for (;
        packed && rows == ROWS && column + width <= whole;
        column += width, bAt += bPanelStride) {
      tiles.multiplyPanel(width / lanes, a, b, bAt, depth, sums, sumsAt + column, sumsStride);
    }
    for (; column < whole; bAt += bPanelStride) {
      for (int done = 0, step; done < width && column < whole; done += step, column += step) {
        step = Integer.highestOneBit(Math.min(width - done, whole - column));
        int vectors = step >> Integer.numberOfTrailingZeros(lanes);
        tiles.multiply(
            rows,
            vectors,
            a,
            aAt,
            aStride,
            b,
            bAt + done,
            bRowStride,
            depth,
            sums,
            sumsAt + column,
            sumsStride);
      }
    }
    if (whole < n) {
      Memory edge = Workspace.ofThread().buffer(Workspace.Use.EDGE_OF_B, type, depth * lanes);
      long from = bAt - (long) Math.ceilDiv(whole, width) * width + whole;
      clear(edge, 0, depth, lanes);
      tiles.copyRows(b, from, bRowStride, depth, n - whole, edge, 0, lanes);
      packedTiles.multiply(
          rows, 1, a, aAt, aStride, edge, 0, lanes, depth, sums, sumsAt + whole, sumsStride);
    }
  }

  private void dots(
      int rows,
      int n,
      Memory a,
      long aAt,
      int aStride,
      Memory b,
      long bAt,
      long bStride,
      int depth,
      Memory sums,
      long sumsAt,
      int sumsStride) {
    for (int column = 0, width; column < n; column += width) {
      width = n - column >= DOT_BLOCK ? DOT_BLOCK : 1;
      int height = width == 1 && rows == DOT_BLOCK ? DOT_BLOCK : 1;
      for (int row = 0; row < rows; row += height) {
        storedTiles.dots(
            height,
            width,
            a,
            aAt + (long) row * aStride,
            aStride,
            b,
            bAt + column * bStride,
            bStride,
            depth,
            sums,
            sumsAt + (long) row * sumsStride + column,
            sumsStride);
      }
    }
  }

  /** Stale lanes would do no harm to the result, but subnormal ones are slow. */
  private void clear(Memory memory, long at, int rows, int width) {
    packedTiles.copyRows(zeros, 0, 0, rows, width, memory, at, width);
  }
}
