package dev.opsmith.core.select;

import java.util.Arrays;

/**
 * Keeps the k best of the keys that it is offered, with their indices: a greater key is better, and
 * of equal keys the lower index. It collects those that beat a threshold, and when it is full
 * selects the best k, which raises the threshold. Its arrays are lent to it.
 */
public final class Shortlist {
  private static final int DIGIT_BITS = 11;
  private static final int RADIX = 1 << DIGIT_BITS;

  /** Fewer entries are sorted by comparing them. */
  private static final int LEAST_FOR_RADIX = 768;

  static final int MOST_FOR_INSERTION = 16;

  /** The longest run of {@link #pickFew}, which has a bit for each entry. */
  static final int SHORT_RUN = Long.SIZE;

  /** Up to so many comparisons, a scan for each place costs less than mispredicted insertions. */
  private static final int MOST_SCANNED = 256;

  private static final long[] NOTHING = {};

  /** For three digits at a time. */
  private final int[] counts = new int[3 * RADIX];

  private final long[] fewKeys = new long[MOST_FOR_INSERTION];
  private long[] keys = NOTHING;
  private long[] indices = NOTHING;
  private int capacity;
  private int k;
  private int size;
  private long random;

  /** An entry must beat this one. */
  private long floorKey;

  private long floorIndex;

  /** Starts again, in arrays with room for more than k entries, or for all that will be offered. */
  public void start(long[] keys, long[] indices, int capacity, int k) {
    if (this.keys != keys || this.indices != indices) {
      this.keys = keys;
      this.indices = indices;
    }
    this.capacity = capacity;
    this.k = k;
    size = 0;
    floorKey = Long.MIN_VALUE;
    floorIndex = Long.MAX_VALUE;
  }

  /** Lets go of the arrays. */
  public void release() {
    keys = NOTHING;
    indices = NOTHING;
  }

  /** Writes the indices of the best few of a short run, best first. It needs no {@link #start}. */
  void pickFew(long[] run, int from, int n, int few, long[] picks, int at) {
    if (few * n <= MOST_SCANNED) {
      pickByScans(run, from, n, few, picks, at);
      return;
    }
    int count = 0;
    for (int i = 0; i < n; i++) {
      long key = run[from + i];
      if (count < few || key > fewKeys[few - 1]) {
        int place = count < few ? count++ : few - 1;
        for (; place > 0 && key > fewKeys[place - 1]; place--) {
          fewKeys[place] = fewKeys[place - 1];
          picks[at + place] = picks[at + place - 1];
        }
        fewKeys[place] = key;
        picks[at + place] = i;
      }
    }
  }

  /** Looks through what is left for each place, with no branch that depends on the keys. */
  private static void pickByScans(long[] run, int from, int n, int few, long[] picks, int at) {
    long left = -1L >>> (Long.SIZE - n);
    for (int place = 0; place < few; place++) {
      int pick = Long.numberOfTrailingZeros(left);
      long best = run[from + pick];
      for (long rest = left & (left - 1); rest != 0; rest &= rest - 1) {
        int i = Long.numberOfTrailingZeros(rest);
        long key = run[from + i];
        pick = key > best ? i : pick;
        best = key > best ? key : best;
      }
      picks[at + place] = pick;
      left &= ~(1L << pick);
    }
  }

  /** Offers a run of keys, whose indices count up from one. */
  public void offer(long[] run, int from, int n, long firstIndex) {
    if (floorIndex == Long.MAX_VALUE && n <= capacity - size) {
      // There is no threshold yet, and room for all.
      System.arraycopy(run, from, keys, size, n);
      long[] numbers = indices;
      for (int i = 0, at = size; i < n; i++) {
        numbers[at + i] = firstIndex + i;
      }
      size += n;
      return;
    }
    // A rising run is taken from its end, so that the threshold soon rises too.
    if (n > capacity && run[from + n - 1] > run[from]) {
      for (int i = n - 1; i >= 0; i--) {
        if (run[from + i] >= floorKey) {
          offer(run[from + i], firstIndex + i);
        }
      }
      return;
    }
    for (int i = 0; i < n; ) {
      // A later index loses a tie.
      long least =
          floorIndex < firstIndex + i && floorKey < Long.MAX_VALUE ? floorKey + 1 : floorKey;
      i = firstAtLeast(run, from + i, from + n, least) - from;
      if (i < n) {
        offer(run[from + i], firstIndex + i);
        i++;
      }
    }
  }

  private static int firstAtLeast(long[] run, int from, int to, long least) {
    for (int i = from; i < to; i++) {
      if (run[i] >= least) {
        return i;
      }
    }
    return to;
  }

  /** Returns whether a run could hold an entry, given its greatest key and its first index. */
  public boolean admits(long key, long index) {
    return isBetter(key, index, floorKey, floorIndex);
  }

  /** Offers one entry. */
  public void offer(long key, long index) {
    if (isBetter(key, index, floorKey, floorIndex)) {
      if (size == capacity) {
        keepBest();
      }
      keys[size] = key;
      indices[size++] = index;
    }
  }

  private static boolean isBetter(long key, long index, long otherKey, long otherIndex) {
    return key > otherKey || (key == otherKey && index < otherIndex);
  }

  /** Drops all but the best k, which it leaves in no order, and returns how many there are. */
  public int keepBest() {
    if (size > k) {
      int from = 0;
      for (int to = size; to - from > 1; ) {
        int pivot = partition(from, to);
        from = pivot < k - 1 ? pivot + 1 : pivot == k - 1 ? pivot : from;
        to = pivot > k - 1 ? pivot : pivot == k - 1 ? pivot : to;
      }
      size = k;
      floorKey = keys[k - 1];
      floorIndex = indices[k - 1];
    }
    return size;
  }

  /** Puts the entries that beat a random one before it, and returns its place. */
  private int partition(int from, int to) {
    random = random * 6364136223846793005L + 1442695040888963407L;
    swap(from + (int) (((random >>> 33) * (to - from)) >>> 31), to - 1);
    long key = keys[to - 1];
    long index = indices[to - 1];
    int place = from;
    for (int i = from; i < to - 1; i++) {
      // Swapping either way leaves no branch to mispredict.
      long otherKey = keys[i];
      long otherIndex = indices[i];
      swap(i, place);
      place += (otherKey == key ? otherIndex < index : otherKey > key) ? 1 : 0;
    }
    swap(place, to - 1);
    return place;
  }

  private void swap(int i, int j) {
    long key = keys[i];
    long index = indices[i];
    keys[i] = keys[j];
    indices[i] = indices[j];
    keys[j] = key;
    indices[j] = index;
  }

  /**
   * Leaves the indices of the best k at the start of their array, best first, and returns how many
   * there are. The keys are lost.
   */
  public int sort() {
    if (size <= MOST_FOR_INSERTION) {
      quicksort(0, size);
      return Math.min(size, k);
    }
    keepBest();
    if (size < LEAST_FOR_RADIX || !radixSort()) {
      quicksort(0, size);
    }
    return size;
  }

  private void quicksort(int from, int to) {
    while (to - from > MOST_FOR_INSERTION) {
      int pivot = partition(from, to);
      if (pivot - from < to - pivot) {
        quicksort(from, pivot);
        from = pivot + 1;
      } else {
        quicksort(pivot + 1, to);
        to = pivot;
      }
    }
    for (int i = from + 1; i < to; i++) {
      long key = keys[i];
      long index = indices[i];
      int place = i;
      for (; place > from && isBetter(key, index, keys[place - 1], indices[place - 1]); place--) {
        keys[place] = keys[place - 1];
        indices[place] = indices[place - 1];
      }
      keys[place] = key;
      indices[place] = index;
    }
  }

  /** Sorts entries whose key and index fit in one word together, or returns false. */
  private boolean radixSort() {
    long best = keys[0];
    long worst = best;
    long differing = 0;
    long anyIndex = indices[0];
    long disorder = 0;
    for (int i = 1; i < size; i++) {
      long key = keys[i];
      // These branches are seldom taken, and so cheaper than a minimum.
      if (key > best) {
        best = key;
      } else if (key < worst) {
        worst = key;
      }
      differing |= key ^ keys[0];
      anyIndex |= indices[i];
      disorder |= indices[i] - indices[i - 1];
    }
    int shift = Long.numberOfTrailingZeros(differing) & (Long.SIZE - 1);
    int keyBits = Long.SIZE - Long.numberOfLeadingZeros((best - worst) >>> shift);
    int indexBits = Long.SIZE - Long.numberOfLeadingZeros(anyIndex);
    if (keyBits + indexBits > Long.SIZE) {
      return false;
    }
    long[] from = keys;
    long[] to = indices;
    for (int i = 0; i < size; i++) {
      from[i] = ((best - from[i]) >>> shift) << indexBits | to[i];
    }
    // Each pass is stable, so indices that are in order need none.
    int first = disorder < 0 ? 0 : indexBits;
    for (int digit = 0; first + digit * DIGIT_BITS < indexBits + keyBits; digit++) {
      int bit = first + digit * DIGIT_BITS;
      if (digit % 3 == 0) {
        count(from, bit);
      }
      distribute(from, to, bit, digit % 3 * RADIX);
      long[] sorted = to;
      to = from;
      from = sorted;
    }
    for (int i = 0; i < size; i++) {
      indices[i] = from[i] & ((1L << indexBits) - 1);
    }
    return true;
  }

  private void count(long[] words, int bit) {
    int[] tally = counts;
    Arrays.fill(tally, 0);
    for (int i = 0, n = size; i < n; i++) {
      long digits = words[i] >>> bit;
      tally[(int) digits & (RADIX - 1)]++;
      tally[RADIX + ((int) (digits >>> DIGIT_BITS) & (RADIX - 1))]++;
      tally[2 * RADIX + ((int) (digits >>> (2 * DIGIT_BITS)) & (RADIX - 1))]++;
    }
  }

  private void distribute(long[] from, long[] to, int bit, int countsAt) {
    int[] next = counts;
    for (int digit = countsAt, start = 0; digit < countsAt + RADIX; digit++) {
      int count = next[digit];
      next[digit] = start;
      start += count;
    }
    for (int i = 0, n = size; i < n; i++) {
      long word = from[i];
      to[next[countsAt + ((int) (word >>> bit) & (RADIX - 1))]++] = word;
    }
  }
}
