package dev.opsmith.backend.scalar.reduce;

import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.ComplexDotKernel;
import java.util.Arrays;

/** The four sums of a complex dot product, in F64. */
public final class ComplexDot implements ComplexDotKernel {
  private static final int BLOCK = 256;

  @Override
  public void dot(Memory x, long xAt, Memory y, long yAt, int n, Memory sums) {
    Arrays.fill(sums.doubles(), 0, 4, 0);
    for (int done = 0; done < n; done += BLOCK) {
      addBlock(
          x.doubles(),
          (int) xAt + done,
          y.doubles(),
          (int) yAt + done,
          Math.min(BLOCK, n - done),
          sums.doubles());
    }
  }

  private static void addBlock(double[] x, int xAt, double[] y, int yAt, int n, double[] sums) {
    double reals = 0;
    double imaginaries = 0;
    double realByImaginary = 0;
    double imaginaryByReal = 0;
    for (int i = 0; i < n; i += 2) {
      reals += x[xAt + i] * y[yAt + i];
      imaginaries += x[xAt + i + 1] * y[yAt + i + 1];
      realByImaginary += x[xAt + i] * y[yAt + i + 1];
      imaginaryByReal += x[xAt + i + 1] * y[yAt + i];
    }
    sums[0] += reals;
    sums[1] += imaginaries;
    sums[2] += realByImaginary;
    sums[3] += imaginaryByReal;
  }
}
