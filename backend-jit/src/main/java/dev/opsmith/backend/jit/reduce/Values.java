package dev.opsmith.backend.jit.reduce;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.IMUL;
import static dev.opsmith.DType.I32;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.link.Routines;
import dev.opsmith.backend.jit.offer.UniformFamily;
import dev.opsmith.backend.jit.simd.Cursor;
import dev.opsmith.backend.jit.simd.Fold;
import dev.opsmith.backend.jit.simd.Sweep;
import dev.opsmith.backend.jit.simd.Vectors;
import dev.opsmith.spi.Kind;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.ReduceKernel;
import java.util.List;

/** Generates the reductions that give a value. */
public final class Values implements Reducer.Generators {
  private final Reduction reduction;
  private final DType type;
  private final DType lane;

  private Values(Reduction reduction, DType type) {
    this.reduction = reduction;
    this.type = type;
    this.lane = reduction.lane(type);
  }

  private ReduceKernel kernel(Routines routines, Kind<?> kind) {
    boolean isExtreme = reduction == Reduction.MIN || reduction == Reduction.MAX;
    return Reducer.of(
        routines, kind, type, isExtreme ? Reducer.GROUPED_ROW : Reducer.GROUPED_SUM, this);
  }

  @Override
  public void along(Assembler asm, boolean brief) {
    Vectors v = new Vectors(asm, lane);
    Block block = Block.of(asm, type);
    block.eachRow(
        result -> {
          Vec value = reduction.along(v, block.x(), type, block.n(), brief).low(Long.BYTES);
          v.as(Block.resultType(lane)).widen(value, lane);
          v.storeBytes(result, value, Long.BYTES);
        });
  }

  @Override
  public void grouped(Assembler asm) {
    Vectors v = new Vectors(asm, lane.byteSize() < Integer.BYTES ? I32 : lane);
    Fold fold = reduction.fold(v);
    Block block = Block.of(asm, type);
    block.eachGroup(
        v,
        type,
        v.lane(),
        group -> {
          Vec totals = asm.vector();
          fold.reset(totals);
          block.eachColumn(group, x -> reduction.include(fold, totals, x));
          reduction.finish(v, totals);
          return totals;
        });
  }

  /** Takes the rows in bands, so that memory is read in a few long streams. */
  @Override
  public void across(Assembler asm) {
    Fold fold = reduction.fold(new Vectors(asm, lane));
    Block block = Block.of(asm, type);
    Gpr partials = block.lanesOfColumns(lane);
    try (var _ = asm.scope()) {
      Sweep.fill(fold.v(), partials, block.n(), fold.v().held(fold.identities()));
    }
    asm.inPieces(
        block.rows(),
        block.band(),
        rows -> {
          mergeBand(fold, block, rows, partials);
          asm.emit(IMUL, rows, block.rowStride());
          asm.emit(ADD, block.x(), rows);
        });
    block.widenColumns(partials, lane, reduction.negates(fold.v()));
  }

  private void mergeBand(Fold fold, Block block, Gpr rows, Gpr partials) {
    Sweep sweep = new Sweep(fold.v(), 4, 4);
    Cursor top = sweep.align(sweep.over(block.x(), type));
    Cursor partial = sweep.over(partials, lane);
    sweep.run(
        block.n(),
        step -> {
          Vec accumulators = step.load(partial);
          block.down(top, rows, row -> reduction.include(fold, accumulators, step, row));
          step.store(partial, accumulators);
        });
  }

  /** Offers one reduction. */
  public static final class Row extends UniformFamily {
    private final Reduction reduction;

    /** Makes the row. */
    public Row(Kind<?> kind, Reduction reduction, List<DType> types, double nanosPerVector) {
      super(kind, types, nanosPerVector);
      this.reduction = reduction;
    }

    @Override
    public Object kernel(Offer<?> offer, Routines routines) {
      return new Values(reduction, offer.type()).kernel(routines, kind());
    }
  }
}
