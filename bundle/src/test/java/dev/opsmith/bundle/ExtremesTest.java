package dev.opsmith.bundle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.opsmith.Axes;
import dev.opsmith.DType;
import dev.opsmith.Info;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Some kernels find an extreme from the floats' bits, in which signs and NaNs have no such order.
 */
class ExtremesTest {
  private static final float[] SPECIALS = {
    Float.NaN,
    Float.intBitsToFloat(0xffc00000), // The NaN that x86 makes of 0/0 has a sign.
    Float.POSITIVE_INFINITY,
    Float.NEGATIVE_INFINITY,
    0f,
    -0f,
    Float.MIN_VALUE,
    -Float.MIN_VALUE,
    2,
    -2
  };

  static Stream<String> backends() {
    return Ops.shared().info().backends().stream()
        .filter(backend -> backend.problem() == null)
        .map(Info.BackendStatus::id);
  }

  /** Each row is one special value with two others in it, anywhere. */
  @ParameterizedTest
  @MethodSource("backends")
  void minAndMaxAreJavas(String backend) {
    SplittableRandom random = new SplittableRandom(1);
    int kinds = SPECIALS.length;
    float[][] rows = new float[kinds * kinds * kinds][];
    float[] least = new float[rows.length];
    float[] greatest = new float[rows.length];
    try (Ops ops = Ops.builder().backends(backend).build()) {
      for (int n : new int[] {5, 37, 203}) {
        for (int i = 0; i < rows.length; i++) {
          float usual = SPECIALS[i % kinds];
          float second = SPECIALS[i / kinds % kinds];
          float third = SPECIALS[i / kinds / kinds];
          int at = random.nextInt(n);
          rows[i] = new float[n];
          Arrays.fill(rows[i], usual);
          rows[i][at] = second;
          rows[i][(at + random.nextInt(1, n)) % n] = third;
          least[i] = Math.min(usual, Math.min(second, third));
          greatest[i] = Math.max(usual, Math.max(second, third));
        }
        Tensor along = Tensor.of(rows);
        Tensor across =
            Ops.shared().copy(along.transpose(), Tensor.zeros(DType.F32, n, rows.length));
        for (Tensor x : new Tensor[] {along, across.transpose()}) {
          assertThat(ops.min(x, Axes.of(1)).toFloatArray()).as("min of %s", x).isEqualTo(least);
          assertThat(ops.max(x, Axes.of(1)).toFloatArray()).as("max of %s", x).isEqualTo(greatest);
          assertThat(ops.explain(traced -> traced.max(x, 1)).backend()).isEqualTo(backend);
        }
      }
    }
  }
}
