package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.KernelKind;

/**
 * How the results of a reduction's blocks merge. A group's running state is an array of values, F64
 * or 64-bit integers, and a second array of the same kind: the rounding errors of float sums, or
 * the keys of the elements that indices name.
 */
enum Merge {
  ADD,
  /** Adds with the rounding errors carried along, for sums that F64 has no bits to spare for. */
  COMPENSATED_ADD,
  MULTIPLY,
  LEAST,
  GREATEST,
  /** Of indices, that of the greatest key wins, and of equal keys the lowest. */
  BEST_KEY;

  /** Returns the merge for a kind of reduction, of elements that are stored as a type. */
  static Merge of(KernelKind<?> kind, DType stored) {
    if (kind == KernelKind.ARGMIN || kind == KernelKind.ARGMAX) {
      return BEST_KEY;
    } else if (kind == KernelKind.MAX || kind == KernelKind.MAX_ABS) {
      return GREATEST;
    }
    Merge sum = stored == DType.F64 ? COMPENSATED_ADD : ADD;
    return kind == KernelKind.MIN ? LEAST : kind == KernelKind.PROD ? MULTIPLY : sum;
  }

  /** Returns the result for no elements. */
  double identity() {
    return switch (this) {
      case LEAST -> Double.POSITIVE_INFINITY;
      case GREATEST -> Double.NEGATIVE_INFINITY;
      case MULTIPLY -> 1;
      case ADD, COMPENSATED_ADD, BEST_KEY -> 0;
    };
  }

  /** Returns an element's key, by which NaN comes first and −0 equals +0. */
  static long key(Memory memory, DType type, long position, boolean largest) {
    long key;
    if (type.isFloat()) {
      double value = memory.getDouble(type, position);
      if (Double.isNaN(value)) {
        return Long.MAX_VALUE;
      }
      long magnitude = Double.doubleToRawLongBits(Math.abs(value));
      key = value < 0 ? -magnitude : magnitude;
    } else {
      key = memory.getLong(type, position) ^ (type == DType.U64 ? Long.MIN_VALUE : 0);
    }
    return largest ? key : ~key;
  }

  /** Merges n floats. */
  void floats(double[] totals, double[] errors, double[] next, int n) {
    // A loop with no choice inside it is one that the compiler vectorises.
    switch (this) {
      case COMPENSATED_ADD -> TwoSum.add(totals, errors, next, n);
      case LEAST -> {
        for (int i = 0; i < n; i++) {
          totals[i] = Math.min(totals[i], next[i]);
        }
      }
      case GREATEST -> {
        for (int i = 0; i < n; i++) {
          totals[i] = Math.max(totals[i], next[i]);
        }
      }
      case MULTIPLY -> {
        for (int i = 0; i < n; i++) {
          totals[i] *= next[i];
        }
      }
      default -> {
        for (int i = 0; i < n; i++) {
          totals[i] += next[i];
        }
      }
    }
  }

  /** Merges n integers. */
  void integers(long[] totals, long[] next, int n, boolean unsigned) {
    for (int i = 0; i < n; i++) {
      int order =
          unsigned ? Long.compareUnsigned(next[i], totals[i]) : Long.compare(next[i], totals[i]);
      totals[i] =
          this == ADD
              ? totals[i] + next[i]
              : this == MULTIPLY
                  ? totals[i] * next[i]
                  : (this == LEAST ? order < 0 : order > 0) ? next[i] : totals[i];
    }
  }

  /** Merges n indices, with their keys. */
  static void indices(long[] leaders, long[] keys, long[] next, long[] nextKeys, int n) {
    for (int i = 0; i < n; i++) {
      if (nextKeys[i] > keys[i] || (nextKeys[i] == keys[i] && next[i] < leaders[i])) {
        leaders[i] = next[i];
        keys[i] = nextKeys[i];
      }
    }
  }
}
