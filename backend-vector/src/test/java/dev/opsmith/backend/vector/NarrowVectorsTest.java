package dev.opsmith.backend.vector;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.opsmith.DType;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** On x86-64 at 128 bits, C2 boxes vectors that meet a mask of two lanes. */
@EnabledOnOs(architectures = {"amd64", "x86_64"})
class NarrowVectorsTest {
  @ParameterizedTest
  @CsvSource({"F32, I32, vector", "F64, I64, scalar"})
  void kernelsWithMasksOfTwoLanesLoseToScalar(DType floats, DType integers, String masking) {
    try (Ops ops = Ops.builder().maxIsa("sse4_2").build()) {
      Tensor x = Tensor.zeros(floats, 64, 1024);
      Tensor counts = Tensor.zeros(integers, 64, 1024);
      String plain = ops.explain(o -> o.sum(x, 1)).backend();
      assumeTrue(
          plain.equals("vector") || Boolean.getBoolean("opsmith.ci"),
          "the vector backend does not run on this JVM");

      assertThat(plain).isEqualTo("vector");
      assertThat(ops.explain(o -> o.gelu(x)).backend()).isEqualTo(masking);
      assertThat(ops.explain(o -> o.softmax(x, 1)).backend()).isEqualTo(masking);
      assertThat(ops.explain(o -> o.fmin(x, x)).backend()).isEqualTo(masking);
      assertThat(ops.explain(o -> o.argmax(counts, 1)).backend()).isEqualTo(masking);
    }
  }
}
