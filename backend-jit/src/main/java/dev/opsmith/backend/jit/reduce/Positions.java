package dev.opsmith.backend.jit.reduce;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.BSF;
import static com.github.icedland.iced.x86.Mnemonic.IMUL;
import static com.github.icedland.iced.x86.Mnemonic.JNE;
import static com.github.icedland.iced.x86.Mnemonic.JP;
import static com.github.icedland.iced.x86.Mnemonic.KANDW;
import static com.github.icedland.iced.x86.Mnemonic.MOV;
import static com.github.icedland.iced.x86.Mnemonic.SHR;
import static com.github.icedland.iced.x86.Mnemonic.SUB;
import static com.github.icedland.iced.x86.Mnemonic.TEST;
import static com.github.icedland.iced.x86.Mnemonic.VANDPS;
import static dev.opsmith.DType.I32;
import static dev.opsmith.DType.I64;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Address;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Label;
import dev.opsmith.backend.jit.asm.Mask;
import dev.opsmith.backend.jit.asm.Operand;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.link.Routines;
import dev.opsmith.backend.jit.offer.Offers;
import dev.opsmith.backend.jit.offer.UniformFamily;
import dev.opsmith.backend.jit.simd.Comparison;
import dev.opsmith.backend.jit.simd.Cursor;
import dev.opsmith.backend.jit.simd.Step;
import dev.opsmith.backend.jit.simd.Sweep;
import dev.opsmith.backend.jit.simd.Vectors;
import dev.opsmith.spi.Kind;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.ReduceKernel;
import java.util.function.Function;

/** Generates argmin and argmax. */
public final class Positions implements Reducer.Generators {
  private final boolean largest;
  private final DType type;

  private Positions(boolean largest, DType type) {
    this.largest = largest;
    this.type = type;
  }

  private ReduceKernel kernel(Routines routines, Kind<?> kind) {
    return Reducer.of(routines, kind, type, Reducer.GROUPED_ROW, this);
  }

  /** Finds the value and then its place, which is quicker than to carry indices along. */
  @Override
  public void along(Assembler asm, boolean brief) {
    Reduction extreme = largest ? Reduction.MAX : Reduction.MIN;
    Vectors v = new Vectors(asm, extreme.lane(type));
    Block block = Block.of(asm, type);
    block.eachRow(
        result -> {
          Vec best = extreme.along(v, block.x(), type, block.n(), brief);
          v.broadcast(best, best);
          if (type.isInteger()) {
            search(v, block, result, x -> v.sameBits(x, best));
          } else {
            v.compareFirst(best, best);
            asm.branch(
                JP,
                () -> search(v, block, result, x -> v.compare(x, Comparison.UNORDERED, x)),
                () -> search(v, block, result, x -> v.compare(x, Comparison.EQUAL, best)));
          }
        });
  }

  /** Stores the index of the first element that passes a test. One does, before any empty lane. */
  private void search(Vectors v, Block block, Address result, Function<Vec, Operand> test) {
    Assembler asm = v.asm();
    Sweep sweep = new Sweep(v, 1);
    Cursor x = sweep.over(block.x(), type);
    Gpr lanes = asm.gpr();
    Label found = new Label();
    sweep.run(
        block.n(),
        step -> {
          v.conditionBits(lanes, test.apply(step.load(x)));
          asm.emit(TEST, lanes, lanes);
          asm.jump(JNE, found);
        });
    asm.bind(found);
    Gpr index = x.pointer();
    asm.emit(SUB, index, block.x());
    asm.emit(SHR, index, Integer.numberOfTrailingZeros(type.byteSize()));
    asm.emit(BSF, lanes, lanes);
    asm.emit(ADD, index, lanes);
    asm.emit(MOV, result, index);
  }

  @Override
  public void across(Assembler asm) {
    Vectors v = lanesOfKeys(asm);
    Vectors integers = v.onBits();
    Block block = Block.of(asm, type);
    Gpr indices = block.lanesOfColumns(integers.lane());
    if (v.lane().byteSize() == Integer.BYTES) {
      inBands(v, block, indices);
    } else {
      downAllRows(v, block, indices);
    }
    block.widenColumns(indices, integers.lane(), /* negates= */ false);
  }

  private void downAllRows(Vectors v, Block block, Gpr indices) {
    DType index = v.onBits().lane();
    Sweep sweep = new Sweep(v, 4, 4);
    Cursor top = sweep.over(block.x(), type);
    Cursor out = sweep.over(indices, index);
    sweep.run(
        block.n(),
        step -> {
          Contest contest = new Contest(v, step.count());
          block.down(
              top,
              block.rows(),
              row -> {
                // No hardware prefetcher follows so many rows.
                step.prefetch(row, step.count() * v.lanes() * type.byteSize());
                contest.enter(step.load(row));
              });
          step.as(index).store(out, contest.winners);
        });
  }

  /** Takes a few rows at a time. The best so far wait in the half of the results that is free. */
  private void inBands(Vectors v, Block block, Gpr indices) {
    Assembler asm = v.asm();
    try (var _ = asm.scope()) {
      Sweep sweep = new Sweep(v, 1);
      Cursor best = sweep.over(block.results(), v.lane());
      Cursor winners = sweep.over(indices, I32);
      Contest start = new Contest(v, 1);
      sweep.run(block.n(), step -> start.store(step, best, winners));
    }
    Vec firstRow = v.zeros(1);
    Vec index = asm.vector();
    asm.inPieces(
        block.rows(),
        block.band(),
        rows -> {
          try (var _ = asm.scope()) {
            Sweep sweep = new Sweep(v, 2, 2);
            Cursor top = sweep.over(block.x(), type);
            Cursor best = sweep.over(block.results(), v.lane());
            Cursor winners = sweep.over(indices, I32);
            sweep.run(
                block.n(),
                step -> {
                  v.move(index, firstRow);
                  Contest contest =
                      new Contest(v, step.load(best), step.as(I32).load(winners), index);
                  block.down(top, rows, row -> contest.enter(step.load(row)));
                  contest.store(step, best, winners);
                });
          }
          v.move(firstRow, index);
          asm.emit(IMUL, rows, block.rowStride());
          asm.emit(ADD, block.x(), rows);
        });
  }

  @Override
  public void grouped(Assembler asm) {
    Vectors v = lanesOfKeys(asm);
    Block block = Block.of(asm, type);
    block.eachGroup(
        v,
        type,
        v.onBits().lane(),
        group -> {
          Contest contest = new Contest(v, 1);
          block.eachColumn(group, contest::enter);
          return contest.winners;
        });
  }

  private Vectors lanesOfKeys(Assembler asm) {
    return new Vectors(
        asm, type.isFloat() ? Vectors.accumulator(type) : type.byteSize() < 8 ? I32 : I64);
  }

  /**
   * Finds in each lane the index of the first best element. Integers are compared by their keys.
   */
  private final class Contest {
    private final Vectors v;
    private final Vec best;
    private final Vec winners;
    private final Vec index;

    Contest(Vectors v, int count) {
      this.v = v;
      best = v.asm().vectors(count);
      double worst = largest ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      v.move(best, type.isFloat() ? v.constant(worst) : v.bits(v.signBit()));
      winners = v.zeros(count);
      index = v.zeros(1);
    }

    /** Goes on from a state, in which {@code index} is that of the next row. */
    Contest(Vectors v, Vec best, Vec winners, Vec index) {
      this.v = v;
      this.best = best;
      this.winners = winners;
      this.index = index;
    }

    void store(Step step, Cursor ofBest, Cursor ofWinners) {
      step.store(ofBest, best);
      step.as(I32).store(ofWinners, winners);
    }

    void enter(Vec elements) {
      for (int i = 0; i < best.count(); i++) {
        try (var _ = v.asm().scope()) {
          Vec x =
              type.isFloat() ? elements.member(i) : Keys.of(v, elements.member(i), type, largest);
          Operand wins = type.isFloat() ? beats(x, best.member(i)) : v.exceeds(x, best.member(i));
          v.select(best.member(i), wins, x, best.member(i));
          v.select(winners.member(i), wins, index, winners.member(i));
        }
      }
      v.onBits().add(index, index, v.bits(1));
    }

    /** A NaN beats every number, and nothing beats a NaN. */
    private Operand beats(Vec x, Vec leader) {
      Operand wins =
          v.compare(x, largest ? Comparison.NOT_AT_MOST : Comparison.NOT_AT_LEAST, leader);
      Operand open = v.compare(leader, Comparison.ORDERED, leader);
      v.asm().emit(wins instanceof Mask ? KANDW : VANDPS, wins, wins, open);
      return wins;
    }
  }

  /** Offers argmax or argmin for the real types. */
  public static final class Row extends UniformFamily {
    private final boolean largest;

    /** Makes the row. */
    public Row(Kind<?> kind, boolean largest) {
      super(kind, Offers.REALS, 2);
      this.largest = largest;
    }

    @Override
    public Object kernel(Offer<?> offer, Routines routines) {
      return new Positions(largest, offer.type()).kernel(routines, kind());
    }
  }
}
