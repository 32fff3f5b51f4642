package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.memory.Buffer;
import dev.opsmith.core.memory.Scratch;
import dev.opsmith.core.plan.Execution;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.core.plan.Plan;
import dev.opsmith.core.plan.Planner;
import dev.opsmith.core.plan.Task;
import dev.opsmith.core.staging.Demand;
import dev.opsmith.core.staging.TiledOperand;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Operator;
import dev.opsmith.spi.kernel.KernelKind;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reduces over any axes: tiles go to the kernel, and their results merge in F64 or 64 bits. */
public final class ReducePlan implements Plan, Task {
  /** What is done to a total before it is stored. */
  private enum Ending {
    NONE,
    SUM,
    ROOT
  }

  private static final int MANY_TOTALS = 256;

  private final ReduceBlocking blocking;
  private final Accumulator accumulator;
  private final TiledOperand out;
  private final Operand x;
  private final DType stored;
  private final boolean probes;
  private final Ending ending;
  private final double divisor;
  private final double leastSquares;
  private final double nanos;

  /** Sums again, for totals that left the safe range; null if none can, or may be mended. */
  private final @Nullable Accumulator rescue;

  private final @Nullable Buffer rescued;
  private final RunReducer sumOfTotals;
  private final RunReducer leastOfTotals;

  /** Plans a reduction whose kernel is a {@link ReduceKernel}. */
  public ReducePlan(Reduction reduction, Planner planner) {
    this.x = reduction.x().parts();
    KernelKind<?> kind = reduction.kind();
    boolean complex = reduction.x().dtype().isComplex();
    this.blocking =
        ReduceBlocking.of(
            x.shape(),
            x.strides(),
            Arrays.copyOf(reduction.stridesOfOut(), x.rank()),
            reduction.axes() | (complex ? 1 << (x.rank() - 1) : 0),
            Merge.of(kind, x.dtype()) == Merge.BEST_KEY,
            planner.offer().computedType() == x.dtype()
                ? Tuning.Reduce.MOST_BYTES_ACROSS / Math.max(Float.BYTES, x.dtype().byteSize())
                : Tuning.Reduce.BLOCK_ACROSS);
    this.stored = x.dtype();
    DType result = reduction.out().dtype();
    DType wide = result.isFloat() ? DType.F64 : result.isUnsigned() ? DType.U64 : DType.I64;
    this.accumulator = Accumulator.plain(planner, blocking, x, kind, wide, result);
    this.out =
        TiledOperand.output(
            planner,
            reduction.out(),
            Tiles.along(blocking.tiles().rows()),
            ReduceBlocking.OUT,
            Demand.scratchArray(wide));
    boolean roots = kind == KernelKind.SUM_OF_SQUARES && reduction.operator() == Operator.NORM;
    this.ending =
        roots ? Ending.ROOT : kind == KernelKind.SUM && result.isFloat() ? Ending.SUM : Ending.NONE;
    this.divisor = reduction.operator() == Operator.MEAN ? (double) blocking.length() : 1;
    this.leastSquares =
        SafeRange.leastMeanSquare(x.dtype(), planner.offer().computedType())
            * (double) blocking.length();
    this.nanos = planner.nanos((double) x.size(), x.bytes());
    boolean mends = ending != Ending.NONE && x.dtype().isFloat() && !planner.isTrial();
    this.rescue = mends ? accumulator.inSafeRange(planner, x, kind) : null;
    this.probes = roots && SafeRange.probes(stored, planner.offer().computedType(), x.size());
    Buffer one = planner.scratch().buffer(DType.F64, 1, false);
    this.sumOfTotals = new RunReducer(planner, KernelKind.SUM, DType.F64, one);
    this.leastOfTotals = new RunReducer(planner, KernelKind.MIN, DType.F64, one);
    this.rescued =
        mends
            ? planner.scratch().buffer(DType.F64, 2L * blocking.tiles().rows().longest(), false)
            : null;
  }

  @Override
  public void run(Execution call) {
    long groups = blocking.tiles().rows().count();
    if (blocking.parts() == 1) {
      call.forEach(this, groups, nanos);
      return;
    }
    for (long group = 0; group < groups; group++) {
      run(group, call, call.scratch());
    }
  }

  /**
   * Computes one group of results. If it has parts, this is the calling thread, and shares them.
   */
  @Override
  public void run(long group, Execution call, Scratch scratch) {
    Memory totals = out.memory(call, scratch);
    int count = blocking.tiles().rows().length(group);
    if (ending == Ending.ROOT
        && rescue != null
        && accumulator.areZeros(call, scratch, group, 0, count)) {
      Arrays.fill(totals.doubles(), 0, count, 0);
      out.store(call, scratch, 0, group);
      return;
    }
    boolean extreme = probes && startsExtreme(call, group);
    Accumulator first = extreme && rescue != null ? rescue : accumulator;
    first.reduce(call, scratch, group, 1, totals, nanos);
    if (ending != Ending.NONE) {
      double[] values = totals.doubles();
      if (rescue != null && !extreme && mayBeOutOfRange(totals, count, scratch)) {
        finishWithRescue(rescue, call, scratch, group, totals, count);
      } else {
        finish(values, count);
      }
    }
    out.store(call, scratch, 0, group);
  }

  private boolean startsExtreme(Execution call, long group) {
    long at = call.origin(x) + blocking.tiles().offset(ReduceBlocking.X, group, 0);
    return SafeRange.isExtreme(call.memory(x), stored, at);
  }

  /** Many totals are looked through by helpers. */
  private boolean mayBeOutOfRange(Memory totals, int count, Scratch scratch) {
    if (count >= MANY_TOTALS) {
      return !Double.isFinite(sumOfTotals.reduce(totals, 0, count, scratch))
          || (ending == Ending.ROOT
              && leastOfTotals.reduce(totals, 0, count, scratch) < leastSquares);
    }
    double[] values = totals.doubles();
    boolean any = false;
    for (int i = 0; i < count; i++) {
      any |= needsRescue(values[i], true) || needsRescue(values[i], false);
    }
    return any;
  }

  private void finish(double[] totals, int count) {
    if (ending == Ending.ROOT) {
      for (int i = 0; i < count; i++) {
        totals[i] = Math.sqrt(totals[i]);
      }
    } else if (divisor != 1) {
      for (int i = 0; i < count; i++) {
        totals[i] /= divisor;
      }
    }
  }

  /** Reduces the group again for each direction in which totals left the range, and takes those. */
  private void finishWithRescue(
      Accumulator safe, Execution call, Scratch scratch, long group, Memory totals, int count) {
    double[] values = totals.doubles();
    Memory again = scratch.memory(Objects.requireNonNull(rescued));
    double[] redone = again.doubles();
    // The first results are kept behind the new ones.
    System.arraycopy(values, 0, redone, count, count);
    finish(values, count);
    if (ending == Ending.ROOT) {
      excuseZeros(call, scratch, group, redone, count);
    }
    for (int direction = 0; direction < 2; direction++) {
      boolean overflowed = direction == 0;
      double factor =
          ending == Ending.SUM
              ? SafeRange.forSums(stored)
              : SafeRange.forSquares(stored, overflowed);
      boolean done = false;
      for (int i = 0; i < count; i++) {
        if (needsRescue(redone[count + i], overflowed)) {
          if (!done) {
            safe.reduce(call, scratch, group, factor, again, nanos);
            finish(redone, count);
            done = true;
          }
          values[i] = redone[i] / factor;
        }
      }
    }
  }

  /**
   * Of the first totals, which follow the new ones in their array, marks as safe those that are of
   * zeros alone, unless redoing the group is cheaper.
   */
  private void excuseZeros(Execution call, Scratch scratch, long group, double[] both, int count) {
    long suspects = 0;
    for (int i = 0; i < count; i++) {
      suspects += both[count + i] == 0 ? 1 : 0;
    }
    long elementsInATest = blocking.across() ? 1 : blocking.tiles().columns().longest();
    if (suspects * Zeros.ELEMENTS_FOR_A_TEST > count * elementsInATest) {
      return;
    }
    for (int i = 0; i < count; i++) {
      if (both[count + i] == 0 && accumulator.areZeros(call, scratch, group, i, 1)) {
        both[count + i] = leastSquares;
      }
    }
  }

  private boolean needsRescue(double total, boolean overflowed) {
    if (ending == Ending.SUM) {
      // Infinities of both signs make NaN.
      return overflowed && !Double.isFinite(total);
    }
    return overflowed ? total == Double.POSITIVE_INFINITY : total < leastSquares;
  }
}
