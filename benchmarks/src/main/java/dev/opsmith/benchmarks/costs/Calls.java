package dev.opsmith.benchmarks.costs;

import dev.opsmith.Activation;
import dev.opsmith.Axes;
import dev.opsmith.DType;
import dev.opsmith.MatmulOptions;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import dev.opsmith.benchmarks.harness.Placement;
import dev.opsmith.benchmarks.harness.RandomData;
import java.lang.foreign.Arena;
import java.util.LinkedHashMap;
import java.util.Map;

/** A sample of the operators, on matrices of one size, each into its caller's output. */
final class Calls {
  private static final double EPS = 1e-5;

  private Calls() {}

  /** Returns calls by name. Matmul multiplies some rows of the matrix with its transpose. */
  static Map<String, Runnable> on(
      Ops ops, int rows, int columns, int productRows, Placement placement, Arena arena) {
    RandomData data = new RandomData();
    Tensor x = placement.place(data.tensor(DType.F32, rows, columns), arena);
    Tensor out = placement.place(Tensor.zeros(DType.F32, rows, columns), arena);
    Tensor halves = placement.place(Tensor.zeros(DType.BF16, rows, columns), arena);
    Tensor product = placement.place(Tensor.zeros(DType.F32, productRows, rows), arena);
    Tensor indices = placement.place(Tensor.zeros(DType.I64, rows), arena);
    Tensor flat = x.reshape(-1);
    Tensor row = x.select(0, 0);
    Tensor left = x.slice(0, 0, productRows);
    Tensor transposed = x.transpose();
    Tensor perColumn = out.select(0, 0);
    Tensor perRow = out.reshape(-1).slice(0, 0, rows);
    Tensor ones = Tensor.scalar(DType.F32, 1).broadcastTo(columns);
    Axes across = Axes.of(0);
    Axes along = Axes.of(1);
    MatmulOptions dense =
        MatmulOptions.defaults().withBias(flat.slice(0, 0, rows)).withActivation(Activation.GELU);

    Map<String, Runnable> calls = new LinkedHashMap<>();
    calls.put("matmul", () -> ops.matmul(left, transposed, product));
    calls.put("matmul with bias and GELU", () -> ops.matmul(left, transposed, dense, product));
    calls.put("dot", () -> ops.dot(flat, flat));
    calls.put("nrm2", () -> ops.nrm2(x));
    calls.put("sum across rows", () -> ops.sum(x, across, perColumn));
    calls.put("max along rows", () -> ops.max(x, along, perRow));
    calls.put("argmax", () -> ops.argmax(x, 1, indices));
    calls.put("add", () -> ops.add(x, row, out));
    calls.put("cast", () -> ops.cast(x, DType.BF16, halves));
    calls.put("softmax", () -> ops.softmax(x, 1, out));
    calls.put("layerNorm", () -> ops.layerNorm(x, row, row, EPS, out));
    calls.put("BF16 rmsNorm", () -> ops.rmsNorm(halves, row, EPS, halves));
    calls.put("batchNorm", () -> ops.batchNorm(x, row, ones, row, row, EPS, 1, out));
    return calls;
  }
}
