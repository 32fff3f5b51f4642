package dev.opsmith.core.reduce;

import static org.assertj.core.api.Assertions.assertThat;

import dev.opsmith.core.iteration.RandomViews;
import dev.opsmith.core.iteration.Tiles;
import dev.opsmith.core.tuning.Tuning;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReduceBlockingTest {
  private static final long MOST_ACROSS = Tuning.Reduce.MOST_BYTES_ACROSS / Float.BYTES;

  /** Cuts a reduction into a dense output. */
  private static ReduceBlocking cut(long[] shape, long[] x, int axes, boolean ordered) {
    return ReduceBlocking.of(shape, x, denseOver(~axes, shape), axes, ordered, MOST_ACROSS);
  }

  private static long[] denseOver(int axes, long[] shape) {
    long[] strides = new long[shape.length];
    long stride = 1;
    for (int axis = shape.length - 1; axis >= 0; axis--) {
      if ((axes >> axis & 1) != 0) {
        strides[axis] = stride;
        stride *= shape[axis];
      }
    }
    return strides;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void everyElementReachesItsOwnResultOnceAndKeepsItsIndex(boolean ordered) {
    for (int seed = 0; seed < 200; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      long[] shape = RandomViews.shape(random, 60_000);
      long[] x = RandomViews.strides(random, shape, true);
      int axes = random.nextInt(1 << shape.length);
      ReduceBlocking blocking = cut(shape, x, axes, ordered);
      Tiles tiles = blocking.tiles();
      long[] planned = RandomViews.offsets(tiles, ReduceBlocking.X);
      long[] expected = RandomViews.offsets(shape, x);

      assertThat(RandomViews.pairs(planned, RandomViews.offsets(tiles, ReduceBlocking.OUT)))
          .as("seed %d", seed)
          .isEqualTo(
              RandomViews.pairs(expected, RandomViews.offsets(shape, denseOver(~axes, shape))));
      if (ordered) {
        assertThat(RandomViews.pairs(planned, RandomViews.offsets(tiles, ReduceBlocking.INDEX)))
            .as("seed %d", seed)
            .isEqualTo(
                RandomViews.pairs(expected, RandomViews.offsets(shape, denseOver(axes, shape))));
      }
      assertThat(Math.ceilDiv(tiles.columns().count(), blocking.tilesInAPart()))
          .as("seed %d", seed)
          .isEqualTo(blocking.parts());
    }
  }

  @Test
  void aKernelCallAndThePartialResultsAreBoundedAtAnySize() {
    for (int seed = 0; seed < 3000; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      long[] shape = RandomViews.shape(random, 1L << 40);
      long[] x = RandomViews.strides(random, shape, true);
      ReduceBlocking blocking = cut(shape, x, random.nextInt(32), random.nextBoolean());
      Tiles tiles = blocking.tiles();
      assertThat((long) tiles.rows().longest() * tiles.columns().longest())
          .as("seed %d", seed)
          .isLessThanOrEqualTo(blocking.across() ? MOST_ACROSS : Tuning.Reduce.BLOCK);
      ReduceBlocking staged = blocking.forStaging();
      assertThat((long) staged.tiles().rows().longest() * staged.tiles().columns().longest())
          .as("seed %d", seed)
          .isLessThanOrEqualTo(Tuning.Reduce.BLOCK_ACROSS);
      assertThat(staged.parts()).as("seed %d", seed).isLessThanOrEqualTo(blocking.parts());
      assertThat((blocking.parts() - 1) * blocking.results())
          .as("seed %d", seed)
          .isLessThanOrEqualTo(Tuning.Reduce.MOST_PARTIALS);
    }
  }

  @Test
  void theKernelRunsAlongWhicheverAxisIsContiguous() {
    long[] shape = {1000, 1000};
    assertThat(cut(shape, new long[] {1000, 1}, 0b10, true).across()).isFalse();
    assertThat(cut(shape, new long[] {1, 1000}, 0b10, true).across()).isTrue();
    assertThat(cut(shape, new long[] {1000, 1}, 0b01, true).across()).isTrue();
  }

  @Test
  void oneLongRowFallsIntoPartsThatThreadsCanShare() {
    assertThat(cut(new long[] {1 << 24}, new long[] {1}, 1, false).parts())
        .isEqualTo(Tuning.Reduce.ENOUGH_TASKS);
  }
}
