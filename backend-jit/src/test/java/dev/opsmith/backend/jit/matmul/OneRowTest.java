package dev.opsmith.backend.jit.matmul;

import static dev.opsmith.DType.F32;
import static dev.opsmith.DType.F64;
import static dev.opsmith.backend.jit.Fixtures.duplicate;
import static dev.opsmith.backend.jit.Fixtures.random;
import static org.assertj.core.api.Assertions.assertThat;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.emulator.Emulator;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.MatmulKernel;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One row by a B in place has a function of its own. The interpreter checks its every access. */
class OneRowTest {
  static Stream<Offer<MatmulKernel>> offers() {
    return Emulator.offers(KernelKind.MATMUL).stream()
        .filter(offer -> Recipe.of(offer).readsInPlace());
  }

  @ParameterizedTest
  @MethodSource("offers")
  void eachSumIsOneChainOfFusedAdditions(Offer<MatmulKernel> offer) {
    SplittableRandom random = new SplittableRandom(1);
    DType type = offer.computedType() == F64 ? F64 : F32;
    DType ofB = offer.secondComputedType();
    for (Emulator emulator : new Emulator[] {Emulator.LINUX, Emulator.WINDOWS}) {
      MatmulKernel kernel = emulator.kernel(offer);
      for (int columns : new int[] {128, 131, 333, 384}) {
        int depth = random.nextInt(8, 28);
        int at = random.nextInt(16);
        int stride = columns + random.nextInt(3);
        Memory a = random(type, depth, random);
        Memory b = random(ofB, at + (depth - 1L) * stride + columns, random);
        Memory out = random(type, 1 + columns, random);
        Memory expected = duplicate(type, out);
        for (int j = 0; j < columns; j++) {
          double sum = 0;
          for (int k = 0; k < depth; k++) {
            double x = a.getDouble(type, k);
            double y = b.getDouble(ofB, at + (long) k * stride + j);
            sum = type == F64 ? Math.fma(x, y, sum) : Math.fma((float) x, (float) y, (float) sum);
          }
          expected.setDouble(type, 1 + j, sum);
        }

        kernel.multiplyUnpacked(
            a, 0, depth, b, at, stride, out, 1, columns, 1, columns, depth, null);

        assertThat(out.segment().mismatch(expected.segment()))
            .as("the first wrong byte of %d columns, %d deep", columns, depth)
            .isEqualTo(-1);
      }
    }
  }
}
