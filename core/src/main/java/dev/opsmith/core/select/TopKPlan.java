package dev.opsmith.core.select;

import dev.opsmith.DType;
import dev.opsmith.TopK;
import dev.opsmith.core.iteration.Cut;
import dev.opsmith.core.iteration.LoopNest;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.memory.Buffer;
import dev.opsmith.core.memory.Scratch;
import dev.opsmith.core.memory.ScratchLayout;
import dev.opsmith.core.plan.Execution;
import dev.opsmith.core.plan.Helper;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.core.plan.Plan;
import dev.opsmith.core.plan.Planner;
import dev.opsmith.core.plan.Task;
import dev.opsmith.core.staging.Demand;
import dev.opsmith.core.staging.TiledOperand;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.DeclinedException;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.RankKernel;
import dev.opsmith.spi.kernel.ReduceKernel;
import java.lang.ref.SoftReference;
import java.math.BigInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Selects each row's best elements by the kernel's keys. Threads share the rows, or one long row.
 */
public final class TopKPlan implements Plan, Task {
  private static final int X = 0;
  private static final int VALUES = 1;
  private static final int INDICES = 2;

  private static final int STRETCH = 256;

  /** A larger shortlist does not fit in scratch, and its arrays are made for the call. */
  private static final int MOST_IN_SCRATCH = 1 << 17;

  private static final int MOST_IN_AN_ARRAY = Integer.MAX_VALUE - 8;

  /** The shortlist of the last call that needed a large one, while the heap has room for it. */
  private static final AtomicReference<SoftReference<long[][]>> LARGE =
      new AtomicReference<>(new SoftReference<>(null));

  private static final Scratch.Local<Shortlist> SHORTLIST =
      new Scratch.Local<>() {
        @Override
        protected Shortlist create() {
          return new Shortlist();
        }
      };

  private final Selection selection;
  private final Tiles tiles;
  private final RankKernel kernel;
  private final TiledOperand x;
  private final int k;
  private final int capacity;
  private final double nanos;
  private final Buffer runKeys;

  /** The picks of a group of short rows. */
  private final Buffer groupPicks;

  /** Finds the greatest key of each stretch, so that most are passed over unread. */
  private final Helper peaks;

  private final Buffer peakKeys;
  private final Buffer keys;
  private final Buffer indices;

  /** Chunks are visited this far apart, so that no order of the elements is slow. */
  private final long chunkStep;

  /** Into how many parts a row falls, and the best k keys and indices of each. */
  private final int parts;

  private final Buffer partials;
  private final Task selectPart = this::selectPart;
  private final PickWriter writer;

  /** Plans a call. */
  public TopKPlan(Selection selection, Planner planner) {
    Operand input = selection.x();
    long[][] strides = {
      input.strides(), selection.values().strides(), selection.indices().strides()
    };
    int axis = 1 << selection.axis();
    LoopNest rows = LoopNest.overAxes(~axis, input.shape(), strides).sortedBy(X).merged();
    Cut chunks = LoopNest.overAxes(axis, input.shape(), strides).cut(Tuning.Rows.CHUNK);
    long n = chunks.nest().length();
    long wanted = selection.values().size(selection.axis());
    if (wanted > MOST_IN_AN_ARRAY / 2 && n > MOST_IN_AN_ARRAY) {
      throw new DeclinedException("k is " + wanted + ", and so many cannot be sorted in an array");
    }
    this.selection = selection;
    this.k = (int) wanted;
    this.capacity = (int) Math.min(n, 2 * wanted + 8);
    long height = chunks.count() == 1 ? 2 * Tuning.Rows.CHUNK / n : 1;
    this.tiles = new Tiles(rows.cut(height), chunks);
    this.kernel = planner.kernel(RankKernel.class);
    Demand demand = Demand.of(planner.offer(), planner.offer().computedType());
    this.x = TiledOperand.input(planner, input, tiles, X, demand);
    this.nanos = planner.nanos((double) input.size(), input.bytes()) + (double) input.size() / 2;

    long step = (long) (0.618 * (double) chunks.count()) | 1;
    while (BigInteger.valueOf(step).gcd(BigInteger.valueOf(chunks.count())).longValue() > 1) {
      step += 2;
    }
    this.chunkStep = capacity == n ? 1 : step % chunks.count();
    long most = Math.min(n / Math.max(Tuning.Rows.SHARED_ROW / 2, 8 * wanted), planner.threads());
    boolean fewRows = rows.length() < 2L * planner.threads();
    this.parts = fewRows ? Math.clamp(most, 1, Math.max(1, MOST_IN_SCRATCH / k)) : 1;

    ScratchLayout scratch = planner.scratch();
    int kept = capacity <= MOST_IN_SCRATCH ? capacity : 0;
    long tile = (long) tiles.rows().longest() * chunks.longest();
    this.runKeys = scratch.buffer(DType.I64, tile, false);
    this.groupPicks =
        scratch.buffer(DType.I64, chunks.count() == 1 ? wanted * tiles.rows().longest() : 0, false);
    this.peaks = planner.helper(KernelKind.MAX, DType.I64, Tuning.Rows.CHUNK);
    this.peakKeys = scratch.buffer(DType.I64, Tuning.Rows.CHUNK / STRETCH, false);
    this.keys = scratch.buffer(DType.I64, kept, false);
    this.indices = scratch.buffer(DType.I64, kept, false);
    this.partials = scratch.sharedBuffer(DType.I64, parts > 1 ? 2L * parts * k : 0, false);
    this.writer = new PickWriter(selection, tiles.rows(), X, VALUES, INDICES, planner);
  }

  @Override
  public void run(Execution call) {
    if (capacity > MOST_IN_SCRATCH) {
      selectMany(call);
    } else if (parts > 1 && call.isWorthSharing(nanos)) {
      for (long row = 0; row < tiles.rows().count(); row++) {
        call.setCursor(row);
        call.forEach(selectPart, parts, true);
        mergeParts(call, row);
      }
    } else {
      call.forEach(this, tiles.rows().count(), nanos);
    }
  }

  @Override
  public void run(long group, Execution call, Scratch scratch) {
    long[] picks = scratch.memory(indices).longs();
    select(call, scratch, group, scratch.memory(keys).longs(), picks);
  }

  private void selectMany(Execution call) {
    SoftReference<long[][]> kept = LARGE.getAndSet(null);
    long[][] arrays = kept == null ? null : kept.get();
    if (arrays == null || arrays[0].length < capacity) {
      arrays = new long[][] {new long[capacity], new long[capacity]};
      kept = new SoftReference<>(arrays);
    }
    try {
      for (long row = 0; row < tiles.rows().count(); row++) {
        select(call, call.scratch(), row, arrays[0], arrays[1]);
      }
    } finally {
      call.scratch().local(SHORTLIST).release();
      LARGE.set(kept);
    }
  }

  private void select(Execution call, Scratch scratch, long group, long[] ranks, long[] picks) {
    Shortlist best = scratch.local(SHORTLIST);
    long chunks = tiles.columns().count();
    if (chunks > 1) {
      best.start(ranks, picks, capacity, k);
      offerChunks(call, scratch, best, group, 0, chunks);
      best.sort();
      writer.write(call, scratch, group, picks);
      return;
    }
    int rows = tiles.rows().length(group);
    int n = tiles.columns().longest();
    Memory values = x.memory(call, scratch);
    long at = x.load(call, scratch, group, 0);
    Memory run = scratch.memory(runKeys);
    long[] ofGroup = scratch.memory(groupPicks).longs();
    boolean dense = x.rowStride() == n;
    for (int row = 0; row < rows; row++) {
      if (row == 0 || !dense) {
        kernel.keys(values, at + row * x.rowStride(), dense ? rows * n : n, isLargest(), run);
      }
      int first = dense ? row * n : 0;
      if (k <= Shortlist.MOST_FOR_INSERTION && n <= Shortlist.SHORT_RUN) {
        best.pickFew(run.longs(), first, n, k, ofGroup, row * k);
      } else {
        best.start(ranks, picks, capacity, k);
        best.offer(run.longs(), first, n, 0);
        System.arraycopy(picks, 0, ofGroup, row * k, best.sort());
      }
    }
    writer.write(call, scratch, group, ofGroup);
  }

  private boolean isLargest() {
    return selection.order() == TopK.Order.LARGEST;
  }

  /** Offers the chunks of a row that are visited from one turn up to another. */
  private void offerChunks(
      Execution call, Scratch scratch, Shortlist best, long row, long firstTurn, long end) {
    Cut chunks = tiles.columns();
    Memory run = scratch.memory(runKeys);
    // Sorted rows have their best at one end, and the first turn takes the last chunk.
    long chunk = chunkStep == 1 ? 0 : chunks.count() - 1;
    for (long turn = 0; turn < end; turn++) {
      if (turn >= firstTurn) {
        int n = chunks.length(chunk);
        long at = x.load(call, scratch, row, chunk);
        kernel.keys(x.memory(call, scratch), at, n, isLargest(), run);
        offerRun(best, run, n, chunks.start(chunk), scratch);
      }
      chunk += chunkStep;
      chunk -= chunk >= chunks.count() ? chunks.count() : 0;
    }
  }

  private void offerRun(Shortlist best, Memory run, int n, long start, Scratch scratch) {
    int stretches = tiles.columns().nest().length() / STRETCH > 2L * k ? n / STRETCH : 0;
    Memory greatest = scratch.memory(peakKeys);
    if (stretches > 0) {
      try {
        peaks.kernel(ReduceKernel.class).alongRows(run, 0, STRETCH, stretches, STRETCH, greatest);
      } catch (Exception | LinkageError | AssertionError e) {
        throw peaks.fault(e);
      }
    }
    best.offer(
        run.longs(),
        stretches * STRETCH,
        n - stretches * STRETCH,
        start + (long) stretches * STRETCH);
    long[] ofStretches = greatest.longs();
    boolean rises = stretches > 0 && ofStretches[stretches - 1] > ofStretches[0];
    for (int i = 0; i < stretches; i++) {
      int first = (rises ? stretches - 1 - i : i) * STRETCH;
      if (best.admits(ofStretches[first / STRETCH], start + first)) {
        best.offer(run.longs(), first, STRETCH, start + first);
      }
    }
  }

  private void selectPart(long part, Execution call, Scratch scratch) {
    long chunks = tiles.columns().count();
    long[] ranks = scratch.memory(keys).longs();
    long[] picks = scratch.memory(indices).longs();
    Shortlist best = scratch.local(SHORTLIST);
    best.start(ranks, picks, capacity, k);
    offerChunks(
        call, scratch, best, call.cursor(), chunks * part / parts, chunks * (part + 1) / parts);
    best.keepBest();
    long[] ofParts = call.shared(partials).longs();
    System.arraycopy(ranks, 0, ofParts, (int) (2 * part * k), k);
    System.arraycopy(picks, 0, ofParts, (int) ((2 * part + 1) * k), k);
  }

  private void mergeParts(Execution call, long row) {
    Scratch scratch = call.scratch();
    long[] ofParts = call.shared(partials).longs();
    long[] picks = scratch.memory(indices).longs();
    Shortlist best = scratch.local(SHORTLIST);
    best.start(scratch.memory(keys).longs(), picks, capacity, k);
    for (int part = 0; part < parts; part++) {
      for (int i = 0; i < k; i++) {
        best.offer(ofParts[2 * part * k + i], ofParts[(2 * part + 1) * k + i]);
      }
    }
    best.sort();
    writer.write(call, scratch, row, picks);
  }
}
