package dev.opsmith.core.reduce;

import dev.opsmith.DType;
import dev.opsmith.spi.Memory;
import java.lang.foreign.MemorySegment;

/**
 * Finds runs of +0. Their sum of squares looks like one that underflowed, and would be redone in a
 * safer range. The test stops at the first other element, so it is nearly free on other data.
 */
final class Zeros {
  /** A test costs about as much to start as redoing so many elements. */
  static final int ELEMENTS_FOR_A_TEST = 32;

  private static final MemorySegment ZEROS = MemorySegment.ofArray(new long[1024]);

  private Zeros() {}

  /** Returns whether n elements from a position are all +0. */
  static boolean areAll(Memory memory, DType type, long at, long n) {
    MemorySegment segment = memory.segment();
    long end = (at + n) * type.byteSize();
    for (long from = at * type.byteSize(); from < end; from += ZEROS.byteSize()) {
      long bytes = Math.min(end - from, ZEROS.byteSize());
      if (MemorySegment.mismatch(segment, from, from + bytes, ZEROS, 0, bytes) >= 0) {
        return false;
      }
    }
    return true;
  }
}
