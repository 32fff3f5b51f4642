package dev.opsmith.examples.minilm;

import dev.opsmith.DType;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import java.util.Set;

/**
 * Exits with 0 if generated code multiplies matrices in this JVM. The launcher adds the Vector API,
 * of which the JDK prints a warning, only if it does not.
 */
final class GeneratedCodeProbe {
  private GeneratedCodeProbe() {}

  public static void main(String[] args) {
    Tensor square = Tensor.zeros(DType.F32, 64, 64);
    String backend = Ops.shared().explain(ops -> ops.matmul(square, square)).backend();
    System.exit(Set.of("jit", "neon").contains(backend) ? 0 : 1);
  }
}
