package dev.opsmith.spi.kernel;

import dev.opsmith.spi.Memory;

/** Takes the four real sums from which both complex dot products follow. */
public interface ComplexDotKernel {
  /**
   * Sets {@code sums}, an array of F64, to Σre(x)·re(y), Σim(x)·im(y), Σre(x)·im(y) and
   * Σim(x)·re(y), each within the bound that {@link ReduceKernel} gives. Positions and n count
   * parts, two to an element, and n is at most {@link ReduceKernel#MAX_RUN}.
   */
  void dot(Memory x, long xAt, Memory y, long yAt, int n, Memory sums);
}
