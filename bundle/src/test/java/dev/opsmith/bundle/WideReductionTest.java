package dev.opsmith.bundle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.opsmith.DType;
import dev.opsmith.Norm;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A large reduction across rows takes wide blocks, and narrower ones for what leaves the range. */
class WideReductionTest {
  private static final int ROWS = 300;
  private static final int COLUMNS = 5003;
  private static final int HUGE = 1;
  private static final int TINY = COLUMNS - 1;

  @ParameterizedTest
  @CsvSource({"F32, 0x1p127, 0x1p-100", "F64, 0x1p1023, 0x1p-900"})
  void columnsOutOfRangeAreRedoneAndTheOthersKept(DType type, double huge, double tiny) {
    double[] values = new double[ROWS * COLUMNS];
    for (int row = 0; row < ROWS; row++) {
      for (int column = 0; column < COLUMNS; column++) {
        values[row * COLUMNS + column] = column % 7;
      }
      // The first half's sum overflows, and all but one of the elements cancel.
      values[row * COLUMNS + HUGE] = row == 0 ? 0 : row <= ROWS / 2 ? huge / 32 : -huge / 32;
      values[row * COLUMNS + TINY] = tiny;
    }
    try (Ops ops = Ops.create()) {
      Tensor x = ops.cast(Tensor.of(values, ROWS, COLUMNS), type);
      double[] sums = ops.sum(x, 0).toDoubleArray();
      double[] norms = ops.norm(x, Norm.L2, 0).toDoubleArray();

      for (int column = 0; column < COLUMNS; column++) {
        double size = column == HUGE ? huge / 32 : column == TINY ? tiny : column % 7;
        assertThat(sums[column]).as("sum %d", column).isEqualTo(size * (column == HUGE ? 1 : ROWS));
        assertThat(norms[column])
            .as("norm %d", column)
            .isCloseTo(size * Math.sqrt(column == HUGE ? ROWS - 1 : ROWS), withinPercentage(1e-4));
      }
    }
  }
}
