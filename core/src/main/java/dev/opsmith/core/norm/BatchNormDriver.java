package dev.opsmith.core.norm;

import dev.opsmith.DType;
import dev.opsmith.Tensor;
import dev.opsmith.core.call.Call;
import dev.opsmith.core.call.Driver;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.core.elementwise.Runs;
import dev.opsmith.core.reduce.Lanes;
import dev.opsmith.core.staging.Block;
import dev.opsmith.core.staging.Grid;
import dev.opsmith.core.staging.Scratch;
import dev.opsmith.core.staging.Split;
import dev.opsmith.core.staging.Tiles;
import dev.opsmith.core.threads.Job;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.BatchNormKernel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Runs batch norm in tiles, with the channels as columns if they are innermost and else as rows.
 */
public final class BatchNormDriver implements Driver, Job {
  private static final int TILE = 32768;
  private static final int MOST_CHANNELS = 1024;
  private static final int LEAST_ACROSS = 8;
  private static final int MEAN = 3;
  private static final int SCALE = 4;
  private static final int SHIFT = 5;
  private static final int VARIANCE = 6;

  private final Call call;
  private final Lanes lanes;
  private final Split split = new Split();
  private final Tiles tiles = new Tiles();
  private final Grid x = new Grid();
  private final Grid out = new Grid();
  private boolean across;

  /** Creates the driver of one reusable call. */
  public BatchNormDriver(Call call) {
    this.call = call;
    this.lanes = new Lanes(call.mover());
  }

  @Override
  public void run() {
    Tensor input = call.first();
    int axis = Integer.numberOfTrailingZeros(call.axes());
    across = input.size(axis) >= LEAST_ACROSS && Math.abs(input.stride(axis)) == 1;
    call.spreadRewrite();
    split
        .of(input, across ? call.axes() : (1 << input.rank()) - 1 - call.axes())
        .sortRows(input)
        .sortColumns(input);
    x.view(call.memory(input), input, split);
    out.view(call.memory(call.out()), call.out(), split);
    long width = Math.min(x.columns().length(), across ? MOST_CHANNELS : TILE / LEAST_ACROSS);
    long height = across ? TILE / width : Math.min(TILE / width, MOST_CHANNELS);
    call.run(this, tiles.cut(x.rows().length(), x.columns().length(), height, width));
  }

  @Override
  public void run(long tile, Scratch scratch) {
    long row = tiles.row(tile);
    long start = tiles.column(tile);
    int rows = tiles.rowsFrom(row);
    long end = start + tiles.columnsFrom(start);
    long channel = across ? start : row;
    int channels = across ? (int) (end - start) : rows;
    Memory mean = parameters(call.mean(), 0, channel, channels, scratch, MEAN);
    Memory scale = parameters(call.gamma(), 1, channel, channels, scratch, SCALE);
    Memory shift = parameters(call.beta(), 0, channel, channels, scratch, SHIFT);
    double[] variance =
        parameters(call.variance(), 0, channel, channels, scratch, VARIANCE).doubles();
    double[] factors = scale.doubles();
    for (int i = 0; i < channels; i++) {
      factors[i] /= Math.sqrt(variance[i] + call.eps());
    }
    Candidate chosen = call.chosen();
    BatchNormKernel kernel = chosen.kernel(BatchNormKernel.class);
    DType type = chosen.offer().computedType();
    for (long column = start; column < end; ) {
      // Long runs are taken where they lie; short ones are gathered.
      int n =
          (int)
              (x.columns().run(0) >= Runs.SHORT_ROW
                  ? Math.min(end - column, x.columns().run(column))
                  : end - column);
      Block from = call.mover().read(x, row, rows, column, n, chosen, type, scratch, 0);
      Block to = call.mover().target(out, row, rows, column, n, chosen, type, scratch, 2);
      for (int i = 0; i < rows; i++) {
        kernel.apply(
            from.memory(),
            from.at(i),
            mean,
            scale,
            shift,
            across ? (int) (column - start) : i,
            across ? 1 : 0,
            to.memory(),
            to.at(i),
            n);
      }
      call.mover().commit(to, out, row, rows, column, scratch);
      column += n;
    }
  }

  private Memory parameters(
      @Nullable Tensor given, double absent, long first, int count, Scratch scratch, int slot) {
    if (given == null) {
      Memory values = scratch.buffer(slot, DType.F64, count, false);
      Arrays.fill(values.doubles(), 0, count, absent);
      return values;
    }
    Grid grid =
        scratch
            .grid(0)
            .view(
                call.memory(given),
                given.dtype(),
                given.offset(),
                1,
                0,
                given.size(),
                given.stride(0));
    return lanes.read(grid, 0, first, count, scratch, slot).memory();
  }

  @Override
  public void release() {
    x.release();
    out.release();
  }
}
