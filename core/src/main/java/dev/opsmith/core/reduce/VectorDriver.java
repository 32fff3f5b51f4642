package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.Tensor;
import dev.opsmith.core.call.Call;
import dev.opsmith.core.call.Driver;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.core.staging.Block;
import dev.opsmith.core.staging.Grid;
import dev.opsmith.core.staging.Scratch;
import dev.opsmith.core.staging.Split;
import dev.opsmith.core.threads.Job;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.Operator;
import dev.opsmith.spi.kernel.ComplexDotKernel;
import dev.opsmith.spi.kernel.DotKernel;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.ReduceKernel;
import dev.opsmith.spi.kernel.SquaresKernel;
import java.util.Arrays;

/**
 * Sums over whole vectors: dot, complex dot and nrm2. The length alone cuts them into runs and the
 * runs into parts, so that no result depends on which thread took what.
 */
public final class VectorDriver implements Driver, Job {
  private static final int RUN = ReduceKernel.MAX_RUN;
  private static final int MOST_PARTS = 256;

  /** A complex product has four sums, and the others one. */
  private static final int SUMS = 4;

  private static final int RUN_SUMS = 3;
  private static final int TOTALS = 4;
  private static final int ERRORS = 5;

  private final Call call;
  private final Lanes lanes;
  private final Split split = new Split();
  private final Grid x = new Grid();
  private final Grid y = new Grid();
  private double[] partials = new double[SUMS];
  private long partLength;
  private int sums;

  /** Creates the driver of one reusable call. */
  public VectorDriver(Call call) {
    this.call = call;
    this.lanes = new Lanes(call.mover());
  }

  @Override
  public void run() {
    Tensor first = call.first();
    Tensor second = call.second();
    call.spread();
    split.of(first, (1 << first.rank()) - 1).sortColumns(first);
    x.view(call.memory(first), first, split);
    if (second != null) {
      y.view(call.memory(second), second, split);
    }
    long n = x.columns().length();
    sums = call.kind() == KernelKind.COMPLEX_DOT ? SUMS : 1;
    partLength = RUN * Math.max(1, Math.ceilDiv(n, (long) RUN * MOST_PARTS));
    int parts = (int) Math.ceilDiv(n, partLength);
    if (partials.length < parts * sums) {
      partials = new double[MOST_PARTS * SUMS];
    }
    call.run(this, parts);
    if (sums == SUMS) {
      store(parts);
    } else {
      double total = total(parts, 0);
      call.result(second != null ? total : root(total, n));
    }
  }

  private double root(double squares, long n) {
    DType computed = call.chosen().offer().computedType().realType();
    // Doing it again would hide a kernel that gives 0 from its first-use check.
    return Lanes.isSafe(squares, n, x.type(), computed) || call.helpers().isTrial()
        ? Math.sqrt(squares)
        : lanes.norm(x, 0, false, 2, null, call.scratch());
  }

  private void store(int parts) {
    Tensor out = call.out();
    double sign = call.operator() == Operator.VDOT ? 1 : -1;
    DType type = out.dtype().realType();
    out.memory().setDouble(type, 2 * out.offset(), total(parts, 0) + sign * total(parts, 1));
    out.memory().setDouble(type, 2 * out.offset() + 1, total(parts, 2) - sign * total(parts, 3));
  }

  private double total(int parts, int which) {
    double sum = parts == 0 ? 0 : partials[which];
    double error = 0;
    for (int part = 1; part < parts; part++) {
      double term = partials[part * sums + which];
      error += TwoSum.error(sum, term);
      sum += term;
    }
    return TwoSum.total(sum, error);
  }

  @Override
  public void run(long part, Scratch scratch) {
    Memory ofRun = scratch.buffer(RUN_SUMS, DType.F64, SUMS, false);
    double[] terms = ofRun.doubles();
    long start = part * partLength;
    long end = start + Math.min(partLength, x.columns().length() - start);
    sumRun(start, (int) Math.min(RUN, end - start), ofRun, scratch);
    if (end - start > RUN) {
      double[] totals = scratch.buffer(TOTALS, DType.F64, SUMS, false).doubles();
      double[] errors = scratch.buffer(ERRORS, DType.F64, SUMS, false).doubles();
      System.arraycopy(terms, 0, totals, 0, sums);
      Arrays.fill(errors, 0, sums, 0);
      for (long at = start + RUN; at < end; at += RUN) {
        sumRun(at, (int) Math.min(RUN, end - at), ofRun, scratch);
        TwoSum.add(totals, errors, terms, sums);
      }
      TwoSum.settle(totals, errors, sums);
      terms = totals;
    }
    System.arraycopy(terms, 0, partials, (int) part * sums, sums);
  }

  private void sumRun(long at, int n, Memory terms, Scratch scratch) {
    Candidate kernel = call.chosen();
    Offer<?> offer = kernel.offer();
    Block a =
        call.mover().read(x, 0, 1, at, n, kernel, offer.computedType().realType(), scratch, 0);
    if (call.kind() == KernelKind.NRM2) {
      terms.doubles()[0] = kernel.kernel(SquaresKernel.class).sumOfSquares(a.memory(), a.at(), n);
      return;
    }
    Block b =
        call.mover()
            .read(y, 0, 1, at, n, kernel, offer.secondComputedType().realType(), scratch, 1);
    if (sums == SUMS) {
      kernel.kernel(ComplexDotKernel.class).dot(a.memory(), a.at(), b.memory(), b.at(), n, terms);
    } else {
      terms.doubles()[0] =
          kernel.kernel(DotKernel.class).dot(a.memory(), a.at(), b.memory(), b.at(), n);
    }
  }

  @Override
  public void release() {
    x.release();
    y.release();
  }
}
