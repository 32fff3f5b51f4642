package dev.opsmith.robustness.load;

import dev.opsmith.DType;
import dev.opsmith.Norm;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.SplittableRandom;

/** A few calls on numbers that round, so that another order of summing gives other bits. */
record Layer(Tensor x, Tensor weights) {
  static Layer of(int size) {
    SplittableRandom random = new SplittableRandom(size);
    float[] values = Tensor.of(random.doubles(2L * size * size, -1, 1).toArray()).toFloatArray();
    Tensor both = Tensor.of(values, 2, size, size);
    return new Layer(both.select(0, 0), both.select(0, 1));
  }

  Layer in(Ops ops, Arena arena) {
    return new Layer(copy(ops, x, arena), copy(ops, weights, arena));
  }

  private static Tensor copy(Ops ops, Tensor tensor, Arena arena) {
    return ops.copy(
        tensor,
        Tensor.of(
            arena.allocate(ValueLayout.JAVA_FLOAT, tensor.size()), DType.F32, tensor.shape()));
  }

  float[] run(Ops ops) {
    Tensor hidden = ops.matmul(x, weights);
    ops.add(hidden, x.transpose(), hidden);
    ops.layerNorm(hidden, weights.select(0, 0), null, 1e-5, hidden);
    // In place: thousands of callers may be here at once, and two matrices each would fill the
    // heap.
    ops.softmax(hidden, 1, hidden);
    Tensor sums = ops.add(ops.sum(hidden, 0), ops.norm(weights, Norm.L2, 1));
    return ops.multiply(sums, Tensor.scalar(DType.F32, ops.nrm2(x))).toFloatArray();
  }

  float[] onOneThread(String backend) {
    try (Ops ops = Ops.builder().backends(backend, "scalar").threads(1).build()) {
      return run(ops);
    }
  }
}
