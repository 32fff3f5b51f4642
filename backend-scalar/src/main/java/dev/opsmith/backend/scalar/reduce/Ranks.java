package dev.opsmith.backend.scalar.reduce;

import dev.opsmith.DType;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.RankKernel;

/** Orders elements of F64, I64 or U64 by keys, for topK, argmin and argmax. */
public record Ranks(DType type) implements RankKernel {
  @Override
  public void keys(Memory x, long at, int n, boolean largest, Memory keys) {
    long[] results = keys.longs();
    for (int i = 0; i < n; i++) {
      results[i] = key(x, (int) at + i, largest);
    }
  }

  long key(Memory x, int at, boolean largest) {
    long key;
    if (type == DType.F64) {
      double value = x.doubles()[at];
      if (Double.isNaN(value)) {
        return Long.MAX_VALUE;
      }
      // Adding +0 turns −0 into +0. Below zero, a greater magnitude must be a lesser key.
      long bits = Double.doubleToRawLongBits(value + 0.0);
      key = bits ^ ((bits >> 63) >>> 1);
    } else {
      key = x.longs()[at] ^ (type == DType.U64 ? Long.MIN_VALUE : 0);
    }
    return largest ? key : ~key;
  }
}
