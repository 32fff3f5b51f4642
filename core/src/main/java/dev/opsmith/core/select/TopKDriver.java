package dev.opsmith.core.select;

import dev.opsmith.DType;
import dev.opsmith.Tensor;
import dev.opsmith.TopK;
import dev.opsmith.core.call.Call;
import dev.opsmith.core.call.Driver;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.core.staging.Block;
import dev.opsmith.core.staging.Grid;
import dev.opsmith.core.staging.Scratch;
import dev.opsmith.core.staging.Split;
import dev.opsmith.core.threads.Job;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.RankKernel;
import java.util.Arrays;
import java.util.Objects;

/** Selects each row's best elements by the kernel's keys, with a heap. */
public final class TopKDriver implements Driver, Job {
  private static final int RUN = 2048;

  /** A larger k takes several passes over the row, which keeps the scratch bounded. */
  private static final int MOST_PER_PASS = 1 << 18;

  private static final int RUN_KEYS = 1;
  private static final int KEYS = 2;
  private static final int INDICES = 3;

  private final Call call;
  private final Split split = new Split();
  private final Grid x = new Grid();
  private final Grid values = new Grid();
  private final Grid indices = new Grid();
  private long k;

  /** Creates the driver of one reusable call. */
  public TopKDriver(Call call) {
    this.call = call;
  }

  @Override
  public void run() {
    Tensor input = call.first();
    Tensor positions = Objects.requireNonNull(call.outIndices());
    call.spread();
    split.of(input, call.axes()).sortRows(input);
    x.view(call.memory(input), input, split);
    values.view(call.memory(call.out()), call.out(), split);
    indices.view(call.memory(positions), positions, split);
    k = positions.size(Integer.numberOfTrailingZeros(call.axes()));
    call.run(this, x.rows().length());
  }

  @Override
  public void run(long row, Scratch scratch) {
    long lastKey = Long.MAX_VALUE;
    long lastIndex = -1;
    for (long done = 0; done < k; done += MOST_PER_PASS) {
      int wanted = (int) Math.min(MOST_PER_PASS, k - done);
      long[] keys = scratch.buffer(KEYS, DType.I64, wanted, false).longs();
      Block block = scratch.block(INDICES, DType.I64, 1, wanted, false);
      long[] chosen = block.memory().longs();
      select(row, lastKey, lastIndex, keys, chosen, wanted, scratch);
      for (int i = 0; i < wanted; i++) {
        x.memory()
            .convert(
                x.type(),
                x.position(row, chosen[i]),
                values.memory(),
                x.type(),
                values.position(row, done + i));
      }
      call.mover().commit(block, indices, row, 1, done, scratch);
      lastKey = keys[wanted - 1];
      lastIndex = chosen[wanted - 1];
    }
  }

  /** Finds the best of those that rank after a given one, best first. */
  private void select(
      long row,
      long lastKey,
      long lastIndex,
      long[] keys,
      long[] chosen,
      int wanted,
      Scratch scratch) {
    Candidate kernel = call.chosen();
    Memory ofRun = scratch.buffer(RUN_KEYS, DType.I64, RUN, false);
    long[] run = ofRun.longs();
    long length = x.columns().length();
    int size = 0;
    for (long column = 0; column < length; column += RUN) {
      int n = (int) Math.min(RUN, length - column);
      Block block =
          call.mover()
              .read(x, row, 1, column, n, kernel, kernel.offer().computedType(), scratch, 0);
      kernel
          .kernel(RankKernel.class)
          .keys(block.memory(), block.at(), n, call.order() == TopK.Order.LARGEST, ofRun);
      for (int i = 0; i < n; i++) {
        long key = run[i];
        if ((size == wanted && key <= keys[0])
            || !Heap.isWorse(key, column + i, lastKey, lastIndex)) {
          continue;
        }
        if (size < wanted) {
          Heap.add(keys, chosen, size++, key, column + i);
        } else {
          Heap.replaceWorst(keys, chosen, size, key, column + i);
        }
      }
    }
    // Only a row that changes between passes falls short, and its indices must still be in range.
    Arrays.fill(chosen, size, wanted, 0);
    Heap.sort(keys, chosen, size);
  }

  @Override
  public void release() {
    x.release();
    values.release();
    indices.release();
  }
}
