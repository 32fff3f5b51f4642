package dev.opsmith.backend.scalar.norm;

import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.BatchNormKernel;

/** Shifts and scales by channel. */
public final class BatchNorm implements BatchNormKernel {
  @Override
  public void apply(
      Memory x,
      long xAt,
      Memory mean,
      Memory scale,
      Memory shift,
      int first,
      int step,
      Memory out,
      long outAt,
      int n) {
    double[] values = x.doubles();
    double[] results = out.doubles();
    double[] means = mean.doubles();
    double[] scales = scale.doubles();
    double[] shifts = shift.doubles();
    for (int i = 0, channel = first; i < n; i++, channel += step) {
      results[(int) outAt + i] =
          (values[(int) xAt + i] - means[channel]) * scales[channel] + shifts[channel];
    }
  }
}
