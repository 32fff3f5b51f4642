package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.Tensor;
import dev.opsmith.core.iteration.Cut;
import dev.opsmith.core.iteration.LoopNest;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.memory.Buffer;
import dev.opsmith.core.memory.Scratch;
import dev.opsmith.core.plan.DirectPlan;
import dev.opsmith.core.plan.Execution;
import dev.opsmith.core.plan.Helper;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.core.plan.Plan;
import dev.opsmith.core.plan.Planner;
import dev.opsmith.core.plan.Task;
import dev.opsmith.core.staging.AffineMap;
import dev.opsmith.core.staging.Demand;
import dev.opsmith.core.staging.Region;
import dev.opsmith.core.staging.TiledOperand;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.engine.TensorSpec;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.Operator;
import dev.opsmith.spi.kernel.ComplexDotKernel;
import dev.opsmith.spi.kernel.DotKernel;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.ReduceKernel;
import dev.opsmith.spi.kernel.SquaresKernel;
import org.jspecify.annotations.Nullable;

/**
 * Sums over whole vectors: dot, complex dot and nrm2. Shapes and strides alone cut them into runs
 * and the runs into parts, so that no result depends on which thread took what.
 */
public class VectorSumPlan implements Plan, Task {
  private static final int MOST_PARTS = 256;

  /** In a factor's place, it has the main kernel take the elements as they are. */
  private static final double AS_STORED = 0;

  /** A complex product has four sums, and the others one. */
  private static final int COMPLEX_SUMS = 4;

  final VectorSum arguments;
  final Object kernel;
  private final Cut runs;
  private final TiledOperand x;
  private final @Nullable TiledOperand y;
  private final int sums;
  private final long runsInAPart;
  private final int parts;
  private final double nanos;
  final double leastSquares;

  /** One run's sums, then a part's, then their errors. */
  private final Buffer terms;

  private final Buffer partials;

  /** Reads the runs again as F64, when a sum of squares has left the range. */
  private final @Nullable TiledOperand wide;

  private final boolean probes;
  private final boolean seeksZeros;
  private final Task zeroTest = new ZeroTest();
  private final AffineMap scaling;
  private final Buffer scaledRun;

  /** Sums the squares of those runs, if the main kernel cannot take F64. */
  private final @Nullable Helper standIn;

  private VectorSumPlan(VectorSum arguments, Cut runs, Planner planner) {
    Offer<?> offer = planner.offer();
    Operand first = arguments.x().parts();
    Operand second = arguments.y();
    Tiles tiles = Tiles.along(runs);
    DType computed = offer.computedType().realType();
    this.arguments = arguments;
    this.kernel = planner.kernel(Object.class);
    this.runs = runs;
    this.x = TiledOperand.input(planner, first, tiles, 0, Demand.of(offer, computed));
    Demand ofY = Demand.of(offer, offer.secondComputedType().realType());
    this.y = second == null ? null : TiledOperand.input(planner, second.parts(), tiles, 1, ofY);
    this.sums = arguments.out() == null ? 1 : COMPLEX_SUMS;
    this.runsInAPart = Math.max(1, Math.ceilDiv(runs.count(), MOST_PARTS));
    this.parts = (int) Math.ceilDiv(runs.count(), runsInAPart);
    this.nanos = planner.nanos((double) arguments.x().size(), first.bytes());
    this.terms = planner.scratch().buffer(DType.F64, 3 * COMPLEX_SUMS, false);
    this.partials = planner.scratch().sharedBuffer(DType.F64, (long) parts * sums, false);
    this.leastSquares = SafeRange.leastMeanSquare(first.dtype(), computed) * (double) first.size();

    boolean mends = second == null && first.dtype().isFloat() && !planner.isTrial();
    this.probes = mends && SafeRange.probes(first.dtype(), computed, first.size());
    this.seeksZeros = mends && leastSquares > 0 && !x.isStaged();
    this.wide =
        mends ? TiledOperand.input(planner, first, tiles, 0, Demand.array(DType.F64)) : null;
    this.scaling = AffineMap.scaling(planner, DType.F64);
    boolean scales = mends && first.dtype() == DType.F64;
    this.scaledRun = planner.scratch().buffer(DType.F64, scales ? runs.longest() : 0, false);
    this.standIn =
        mends && computed != DType.F64
            ? planner.helper(KernelKind.NRM2, DType.F64, ReduceKernel.MAX_RUN)
            : null;
  }

  /** Plans a call. */
  public static Plan of(VectorSum arguments, Planner planner) {
    Operand x = arguments.x().parts();
    Operand y = arguments.y() == null ? x : arguments.y().parts();
    LoopNest loops = LoopNest.over(x.shape(), x.strides(), y.strides());
    // A product's elements keep their order, and with it the parts of each stay together.
    boolean free = arguments.y() == null && !arguments.x().dtype().isComplex();
    LoopNest nest = (free ? loops.sortedBy(0) : loops).merged();
    Cut runs = nest.cut(ReduceKernel.MAX_RUN, 0, Tuning.Elementwise.LEAST_TILE);
    Offer<?> offer = planner.offer();
    Tiles tiles = Tiles.along(runs);
    boolean direct =
        runs.count() == 1
            && arguments.out() == null
            && planner.candidate().takesStoredTypes()
            && Demand.of(offer, x.dtype()).isMetBy(Region.of(x, tiles.box(0)))
            && Demand.of(offer, y.dtype()).isMetBy(Region.of(y, tiles.box(1)));
    return direct
        ? new SingleRun(arguments, runs, planner)
        : new VectorSumPlan(arguments, runs, planner);
  }

  @Override
  public void run(Execution call) {
    if (seeksZeros && isZero(call)) {
      call.setResult(0);
      return;
    }
    boolean extreme = startsExtreme(call.memory(arguments.x()), call.origin(arguments.x()));
    double total = sum(call, extreme ? 1 : AS_STORED);
    Operand out = arguments.out();
    if (out != null) {
      double sign = arguments.operator() == Operator.VDOT ? 1 : -1;
      DType type = out.dtype().realType();
      long at = 2 * call.origin(out);
      call.memory(out).setDouble(type, at, total + sign * total(call, 1));
      call.memory(out).setDouble(type, at + 1, total(call, 2) - sign * total(call, 3));
    } else if (y != null) {
      call.setResult(total);
    } else if (wide == null || extreme || isSafe(total)) {
      call.setResult(Math.sqrt(total));
    } else {
      DType stored = arguments.x().dtype().realType();
      double factor = SafeRange.forSquares(stored, total == Double.POSITIVE_INFINITY);
      call.setResult(Math.sqrt(sum(call, factor)) / factor);
    }
  }

  private boolean isZero(Execution call) {
    if (parts == 0 || !isZero(call, call.scratch(), 0, 1)) {
      return false;
    }
    call.forEach(zeroTest, parts, nanos);
    return total(call, 0) == 0;
  }

  /** Leaves 0 as a part's sum if the part is all zeros, and else 1. */
  private final class ZeroTest implements Task {
    @Override
    public void run(long part, Execution call, Scratch scratch) {
      long run = part * runsInAPart;
      long end = Math.min(run + runsInAPart, runs.count());
      while (run < end && isZero(call, scratch, run, runs.length(run))) {
        run++;
      }
      call.shared(partials).doubles()[(int) part] = run == end ? 0 : 1;
    }
  }

  private boolean isZero(Execution call, Scratch scratch, long run, int n) {
    DType stored = arguments.x().dtype().realType();
    return Zeros.areAll(x.memory(call, scratch), stored, x.load(call, scratch, 0, run), n);
  }

  final boolean startsExtreme(Memory memory, long origin) {
    if (!probes) {
      return false;
    }
    DType type = arguments.x().dtype();
    return SafeRange.isExtreme(memory, type.realType(), type.isComplex() ? 2 * origin : origin);
  }

  final boolean isSafe(double squares) {
    return !(squares < leastSquares) && squares != Double.POSITIVE_INFINITY;
  }

  /**
   * Returns the first sum, of elements times a factor, which the tasks find as the call's result.
   */
  private double sum(Execution call, double factor) {
    call.setResult(factor);
    call.forEach(this, parts, nanos);
    return total(call, 0);
  }

  private double total(Execution call, int which) {
    double[] ofParts = call.shared(partials).doubles();
    double sum = parts == 0 ? 0 : ofParts[which];
    double error = 0;
    for (int part = 1; part < parts; part++) {
      double term = ofParts[part * sums + which];
      error += TwoSum.error(sum, term);
      sum += term;
    }
    return TwoSum.total(sum, error);
  }

  @Override
  public void run(long part, Execution call, Scratch scratch) {
    Memory ofRun = scratch.memory(terms);
    double[] state = ofRun.doubles();
    long first = part * runsInAPart;
    for (long run = first; run < Math.min(first + runsInAPart, runs.count()); run++) {
      sumRun(call, scratch, run, ofRun);
      for (int i = 0; i < sums; i++) {
        double sum = state[sums + i];
        state[2 * sums + i] = run == first ? 0 : state[2 * sums + i] + TwoSum.error(sum, state[i]);
        state[sums + i] = run == first ? state[i] : sum + state[i];
      }
    }
    double[] ofParts = call.shared(partials).doubles();
    for (int i = 0; i < sums; i++) {
      ofParts[(int) part * sums + i] = TwoSum.total(state[sums + i], state[2 * sums + i]);
    }
  }

  private void sumRun(Execution call, Scratch scratch, long run, Memory into) {
    int n = runs.length(run);
    if (wide != null && call.result() != AS_STORED) {
      Memory values = wide.memory(call, scratch);
      long at = wide.load(call, scratch, 0, run);
      if (call.result() != 1) {
        scaling.scale(values, at, call.result(), scratch.memory(scaledRun), 0, n, scratch);
        values = scratch.memory(scaledRun);
        at = 0;
      }
      into.doubles()[0] = wideSquares(values, at, n);
      return;
    }
    Memory a = x.memory(call, scratch);
    long aAt = x.load(call, scratch, 0, run);
    if (y == null) {
      into.doubles()[0] = ((SquaresKernel) kernel).sumOfSquares(a, aAt, n);
      return;
    }
    Memory b = y.memory(call, scratch);
    long bAt = y.load(call, scratch, 0, run);
    if (sums == COMPLEX_SUMS) {
      ((ComplexDotKernel) kernel).dot(a, aAt, b, bAt, n, into);
    } else {
      into.doubles()[0] = ((DotKernel) kernel).dot(a, aAt, b, bAt, n);
    }
  }

  private double wideSquares(Memory values, long at, int n) {
    if (standIn == null) {
      return ((SquaresKernel) kernel).sumOfSquares(values, at, n);
    }
    try {
      return standIn.kernel(SquaresKernel.class).sumOfSquares(values, at, n);
    } catch (Exception | LinkageError | AssertionError e) {
      throw standIn.fault(e);
    }
  }

  /** One call of the kernel, on operands where they lie. */
  private static final class SingleRun extends VectorSumPlan implements DirectPlan {
    private final @Nullable DotKernel dot;
    private final int n;
    private final int partsPerElement;

    SingleRun(VectorSum arguments, Cut runs, Planner planner) {
      super(arguments, runs, planner);
      this.dot = arguments.y() == null ? null : (DotKernel) kernel;
      this.n = runs.length(0);
      this.partsPerElement = arguments.x().dtype().isComplex() ? 2 : 1;
    }

    @Override
    public double run(Tensor first, Tensor second, Tensor none) {
      Memory memory = TensorSpec.memoryOf(first);
      if (dot != null) {
        return dot.dot(memory, first.offset(), TensorSpec.memoryOf(second), second.offset(), n);
      }
      if (startsExtreme(memory, first.offset())) {
        return UNFINISHED;
      }
      long at = partsPerElement * first.offset();
      double squares = ((SquaresKernel) kernel).sumOfSquares(memory, at, n);
      return isSafe(squares) ? Math.sqrt(squares) : UNFINISHED;
    }
  }
}
