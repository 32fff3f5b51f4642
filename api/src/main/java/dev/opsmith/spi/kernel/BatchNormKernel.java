package dev.opsmith.spi.kernel;

import dev.opsmith.spi.Memory;

/** Shifts and scales a run of elements. */
public interface BatchNormKernel {
  /**
   * Writes {@code (x[i] − mean[j])·scale[j] + shift[j]} with {@code j = first + i·step}. The output
   * is apart from x, or the very same run. Mean, scale and shift are arrays of F64.
   *
   * @param step 0 if the run lies in one channel, 1 if it runs across channels
   */
  void apply(
      Memory x,
      long xAt,
      Memory mean,
      Memory scale,
      Memory shift,
      int first,
      int step,
      Memory out,
      long outAt,
      int n);
}
