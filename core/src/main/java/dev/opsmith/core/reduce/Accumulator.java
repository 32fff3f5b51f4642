package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.core.iteration.Cut;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.memory.Buffer;
import dev.opsmith.core.memory.Scratch;
import dev.opsmith.core.memory.ScratchLayout;
import dev.opsmith.core.plan.Execution;
import dev.opsmith.core.plan.Helper;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.core.plan.Planner;
import dev.opsmith.core.plan.Task;
import dev.opsmith.core.staging.AffineMap;
import dev.opsmith.core.staging.Demand;
import dev.opsmith.core.staging.TiledOperand;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Scalars;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.ReduceKernel;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Reduces one group of results: calls the kernel on each of its tiles, and merges what it gives.
 */
final class Accumulator implements Task {
  private final ReduceBlocking blocking;
  private final Merge merge;
  private final boolean largest;

  /** The type of the kernel's results: F64, I64 or U64. */
  private final DType wide;

  private final long identity;
  private final TiledOperand x;
  private final DType type;
  private final ReduceKernel main;

  /** Serves in the main kernel's place, where that cannot take F64. */
  private final @Nullable Helper standIn;

  /** Null unless the elements are scaled, which is into the buffer. */
  private final @Nullable AffineMap scaling;

  private final Buffer scaledTile;
  private final Buffers buffers;

  /**
   * The state of a merge; see {@link Merge}. Partials are those of all parts, then their seconds.
   */
  private record Buffers(
      Buffer totals, Buffer seconds, Buffer next, Buffer nextKeys, Buffer partials) {}

  private Accumulator(
      Planner planner,
      ReduceBlocking blocking,
      Operand x,
      KernelKind<?> kind,
      DType wide,
      long identity,
      Demand demand,
      boolean scales,
      Buffers buffers) {
    this.blocking = blocking;
    this.merge = Merge.of(kind, x.dtype());
    this.largest = kind == KernelKind.ARGMAX;
    this.wide = wide;
    this.identity = identity;
    this.type = demand.type();
    this.scaling = scales ? AffineMap.scaling(planner, type) : null;
    this.buffers = buffers;
    Tiles tiles = blocking.across() ? blocking.tiles().transposed() : blocking.tiles();
    this.x = TiledOperand.input(planner, x, tiles, ReduceBlocking.X, demand);
    long tile = (long) tiles.rows().longest() * tiles.columns().longest();
    this.scaledTile = planner.scratch().buffer(type, scales ? tile : 0, false);
    this.main = planner.kernel(ReduceKernel.class);
    this.standIn =
        type == planner.offer().computedType()
            ? null
            : planner.helper(kind, type, Tuning.Reduce.BLOCK);
  }

  /** Plans the use of the main kernel on the elements as they are. */
  static Accumulator plain(
      Planner planner,
      ReduceBlocking blocking,
      Operand x,
      KernelKind<?> kind,
      DType wide,
      DType result) {
    ScratchLayout scratch = planner.scratch();
    int group = blocking.tiles().rows().longest();
    int merged = blocking.forStaging().tiles().columns().count() > 1 ? group : 0;
    Merge merge = Merge.of(kind, x.dtype());
    boolean parted = blocking.parts() > 1;
    Buffers buffers =
        new Buffers(
            scratch.buffer(wide, parted ? group : 0, false),
            scratch.buffer(wide, merged, false),
            scratch.buffer(wide, merged, false),
            scratch.buffer(wide, merge == Merge.BEST_KEY ? merged : 0, false),
            scratch.sharedBuffer(wide, parted ? 2L * blocking.parts() * group : 0, false));
    double none = kind == KernelKind.MAX_ABS ? 0 : merge.identity();
    // An infinity saturates to an integer type's extreme.
    long identity = Scalars.fromDouble(wide == DType.F64 ? wide : result, none);
    Demand demand = Demand.of(planner.offer(), planner.offer().computedType());
    return new Accumulator(planner, blocking, x, kind, wide, identity, demand, false, buffers);
  }

  /** Plans the same in F64, with elements that were stored so first multiplied by a factor. */
  Accumulator inSafeRange(Planner planner, Operand input, KernelKind<?> kind) {
    Demand demand = Demand.array(DType.F64);
    boolean scales = input.dtype() == DType.F64;
    return new Accumulator(
        planner, blocking.forStaging(), input, kind, wide, identity, demand, scales, buffers);
  }

  /** Writes a group's totals to the start of an array. */
  void reduce(
      Execution call, Scratch scratch, long group, double factor, Memory totals, double nanos) {
    int count = blocking.tiles().rows().length(group);
    long tiles = blocking.tiles().columns().count();
    if (tiles == 0) {
      fillWithIdentity(totals, count);
    } else if (blocking.parts() == 1) {
      reduceTiles(call, scratch, group, 0, tiles, factor, totals);
    } else {
      call.setCursor(group);
      call.setResult(factor);
      call.forEach(this, blocking.parts(), nanos / (double) blocking.tiles().rows().count());
      mergeParts(call, scratch, totals, count);
    }
  }

  /** Returns whether some results of a group are of zeros alone, if that can be seen in place. */
  boolean areZeros(Execution call, Scratch scratch, long group, int first, int count) {
    if (x.isStaged()) {
      return false;
    }
    Cut steps = blocking.tiles().columns();
    boolean across = blocking.across();
    Memory memory = x.memory(call, scratch);
    for (long step = 0; step < steps.count(); step++) {
      long at =
          across
              ? x.load(call, scratch, step, group) + first
              : x.load(call, scratch, group, step) + first * x.rowStride();
      int rows = across ? steps.length(step) : count;
      int columns = across ? count : steps.length(step);
      int runs = x.rowStride() == columns ? 1 : rows;
      for (int run = 0; run < runs; run++) {
        if (!Zeros.areAll(memory, type, at + run * x.rowStride(), (long) rows / runs * columns)) {
          return false;
        }
      }
    }
    return true;
  }

  private void fillWithIdentity(Memory totals, int count) {
    if (wide == DType.F64) {
      Arrays.fill(totals.doubles(), 0, count, Double.longBitsToDouble(identity));
    } else {
      Arrays.fill(totals.longs(), 0, count, identity);
    }
  }

  /**
   * Reduces one part of the group that the call's cursor names, by the factor that is its result.
   */
  @Override
  public void run(long part, Execution call, Scratch scratch) {
    long group = call.cursor();
    int count = blocking.tiles().rows().length(group);
    long first = part * blocking.tilesInAPart();
    long end = Math.min(first + blocking.tilesInAPart(), blocking.tiles().columns().count());
    Memory totals = scratch.memory(buffers.totals);
    reduceTiles(call, scratch, group, first, end, call.result(), totals);
    Memory partials = call.shared(buffers.partials);
    copy(totals, 0, partials, 2 * part * count, count);
    if (merge == Merge.BEST_KEY) {
      copy(scratch.memory(buffers.seconds), 0, partials, (2 * part + 1) * count, count);
    }
  }

  private void mergeParts(Execution call, Scratch scratch, Memory totals, int count) {
    Memory partials = call.shared(buffers.partials);
    copy(partials, 0, totals, 0, count);
    if (merge == Merge.BEST_KEY) {
      copy(partials, count, scratch.memory(buffers.seconds), 0, count);
    }
    begin(scratch, count);
    for (long part = 1; part < blocking.parts(); part++) {
      copy(partials, 2 * part * count, scratch.memory(buffers.next), 0, count);
      if (merge == Merge.BEST_KEY) {
        copy(partials, (2 * part + 1) * count, scratch.memory(buffers.nextKeys), 0, count);
      }
      mergeNext(scratch, totals, count);
    }
    end(scratch, totals, count);
  }

  private void copy(Memory from, long fromAt, Memory to, long toAt, int count) {
    if (wide == DType.F64) {
      System.arraycopy(from.doubles(), (int) fromAt, to.doubles(), (int) toAt, count);
    } else {
      System.arraycopy(from.longs(), (int) fromAt, to.longs(), (int) toAt, count);
    }
  }

  private void reduceTiles(
      Execution call,
      Scratch scratch,
      long group,
      long first,
      long end,
      double factor,
      Memory totals) {
    reduceTile(call, scratch, group, first, factor, totals, buffers.seconds);
    if (end - first > 1) {
      int count = blocking.tiles().rows().length(group);
      begin(scratch, count);
      for (long step = first + 1; step < end; step++) {
        Memory next = scratch.memory(buffers.next);
        reduceTile(call, scratch, group, step, factor, next, buffers.nextKeys);
        mergeNext(scratch, totals, count);
      }
      end(scratch, totals, count);
    }
  }

  private void begin(Scratch scratch, int count) {
    if (merge == Merge.COMPENSATED_ADD) {
      Arrays.fill(scratch.memory(buffers.seconds).doubles(), 0, count, 0);
    }
  }

  private void mergeNext(Scratch scratch, Memory totals, int count) {
    Memory seconds = scratch.memory(buffers.seconds);
    Memory next = scratch.memory(buffers.next);
    if (merge == Merge.BEST_KEY) {
      long[] nextKeys = scratch.memory(buffers.nextKeys).longs();
      Merge.indices(totals.longs(), seconds.longs(), next.longs(), nextKeys, count);
    } else if (wide == DType.F64) {
      merge.floats(totals.doubles(), seconds.doubles(), next.doubles(), count);
    } else {
      merge.integers(totals.longs(), next.longs(), count, wide.isUnsigned());
    }
  }

  private void end(Scratch scratch, Memory totals, int count) {
    if (merge == Merge.COMPENSATED_ADD) {
      TwoSum.settle(totals.doubles(), scratch.memory(buffers.seconds).doubles(), count);
    }
  }

  private void reduceTile(
      Execution call,
      Scratch scratch,
      long group,
      long step,
      double factor,
      Memory results,
      Buffer keys) {
    Cut steps = blocking.tiles().columns();
    boolean across = blocking.across();
    int count = blocking.tiles().rows().length(group);
    int n = steps.length(step);
    Memory memory = x.memory(call, scratch);
    long at = across ? x.load(call, scratch, step, group) : x.load(call, scratch, group, step);
    int rows = across ? n : count;
    int columns = across ? count : n;
    long rowStride = x.rowStride();
    if (scaling != null) {
      Memory scaled = scratch.memory(scaledTile);
      int runs = rowStride == columns ? 1 : rows;
      for (int run = 0; run < runs; run++) {
        int length = rows / runs * columns;
        scaling.scale(
            memory, at + run * rowStride, factor, scaled, (long) run * length, length, scratch);
      }
      memory = scaled;
      at = 0;
      rowStride = columns;
    }
    if (standIn == null) {
      apply(main, memory, at, rowStride, rows, columns, results);
    } else {
      try {
        apply(standIn.kernel(ReduceKernel.class), memory, at, rowStride, rows, columns, results);
      } catch (Exception | LinkageError | AssertionError e) {
        throw standIn.fault(e);
      }
    }
    if (merge == Merge.BEST_KEY && steps.count() > 1) {
      long[] indices = results.longs();
      long[] ofResults = scratch.memory(keys).longs();
      long start = steps.offset(ReduceBlocking.INDEX, step);
      long spacing = steps.nest().step(ReduceBlocking.INDEX);
      for (int i = 0; i < count; i++) {
        long found = Objects.checkIndex(indices[i], n);
        long position = at + (across ? found * rowStride + i : i * rowStride + found);
        ofResults[i] = Merge.key(memory, type, position, largest);
        indices[i] = start + found * spacing;
      }
    }
  }

  private void apply(
      ReduceKernel kernel,
      Memory memory,
      long at,
      long rowStride,
      int rows,
      int columns,
      Memory results) {
    if (blocking.across()) {
      kernel.acrossRows(memory, at, rowStride, rows, columns, results);
    } else {
      kernel.alongRows(memory, at, rowStride, rows, columns, results);
    }
  }
}
