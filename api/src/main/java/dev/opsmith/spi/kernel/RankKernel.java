package dev.opsmith.spi.kernel;

import dev.opsmith.spi.Memory;

/** Maps elements to keys, of which the core selects the greatest. */
public interface RankKernel {
  /**
   * Writes, to the start of an array of I64, n keys whose signed order is the elements' order, or
   * its reverse if not {@code largest}. Equal elements, such as −0 and +0, get equal keys, and NaN
   * gets {@link Long#MAX_VALUE} either way.
   */
  void keys(Memory x, long at, int n, boolean largest, Memory keys);
}
