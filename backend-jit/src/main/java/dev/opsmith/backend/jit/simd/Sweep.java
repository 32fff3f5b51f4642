package dev.opsmith.backend.jit.simd;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.AND;
import static com.github.icedland.iced.x86.Mnemonic.CMP;
import static com.github.icedland.iced.x86.Mnemonic.JE;
import static com.github.icedland.iced.x86.Mnemonic.JL;
import static com.github.icedland.iced.x86.Mnemonic.LEA;
import static com.github.icedland.iced.x86.Mnemonic.NEG;
import static com.github.icedland.iced.x86.Mnemonic.SHR;
import static com.github.icedland.iced.x86.Mnemonic.SUB;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Label;
import dev.opsmith.backend.jit.asm.Operand;
import dev.opsmith.backend.jit.asm.Vec;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Emits a loop over runs of equal length: a masked head that aligns one of them, an unrolled loop,
 * single vectors, and a masked tail.
 */
public final class Sweep {
  /** In a run of fewer vectors, a head costs more than the accesses that straddle cache lines. */
  private static final int LEAST_ALIGNED_VECTORS = 20;

  private final Vectors v;
  private final Assembler asm;
  private final int unroll;
  private final int batch;
  private final List<Cursor> cursors = new ArrayList<>();
  private @Nullable Cursor aligned;

  /** Starts a sweep whose body gets few enough vectors at once to take four registers for each. */
  public Sweep(Vectors v, int unroll) {
    this(v, unroll, v.asm().isa().vectorRegisters() / 8);
  }

  /**
   * Starts a sweep.
   *
   * @param unroll the vectors in one turn of the unrolled loop
   * @param batch the most of them that the body gets at once
   */
  public Sweep(Vectors v, int unroll, int batch) {
    this.v = v;
    this.asm = v.asm();
    this.unroll = unroll;
    this.batch = batch;
  }

  /** Emits a loop that sets a run of the lanes' type to a vector's value. */
  public static void fill(Vectors v, Operand start, Operand length, Vec value) {
    try (var _ = v.asm().scope()) {
      Sweep sweep = new Sweep(v, 4);
      Cursor to = sweep.over(start, v.lane());
      sweep.run(length, step -> step.store(to, value.repeated(step.count())));
    }
  }

  /** Adds a run, and takes a register for its cursor. */
  public Cursor over(Operand start, DType type) {
    return moving(asm.copyOf(start), type);
  }

  /** Adds a run whose pointer is itself the cursor. */
  public Cursor moving(Gpr pointer, DType type) {
    Cursor cursor = new Cursor(pointer, type);
    cursors.add(cursor);
    return cursor;
  }

  /** Chooses the run whose vectors will not straddle cache lines, and returns its cursor. */
  public Cursor align(Cursor cursor) {
    aligned = cursor;
    return cursor;
  }

  Vectors vectors() {
    return v;
  }

  boolean hasHead() {
    return aligned != null;
  }

  int unroll() {
    return unroll;
  }

  /** Emits the loop, which leaves each cursor at the end of its run. */
  public void run(Operand length, Consumer<Step> body) {
    try (var _ = asm.scope()) {
      Gpr left = asm.copyOf(length);
      Cursor leader = aligned;
      if (leader != null) {
        asm.emit(CMP, left, LEAST_ALIGNED_VECTORS * v.lanes());
        asm.unless(JL, () -> head(leader, left, body));
      }
      Label done = new Label();
      if (unroll > 1) {
        asm.whileAtLeast(left, unroll * v.lanes(), () -> whole(Step.Stage.BULK, unroll, body));
        asm.jump(JE, done);
      }
      asm.whileAtLeast(left, v.lanes(), () -> whole(Step.Stage.SINGLE, 1, body));
      asm.jump(JE, done);
      partial(Step.Stage.TAIL, left, body);
      asm.bind(done);
    }
  }

  private void head(Cursor leader, Gpr left, Consumer<Step> body) {
    int size = leader.type().byteSize();
    Gpr count = asm.copyOf(leader.pointer());
    asm.emit(NEG, count);
    asm.emit(AND, count, (v.lanes() - 1) * size);
    asm.unless(
        JE,
        () -> {
          if (size > 1) {
            asm.emit(SHR, count, Integer.numberOfTrailingZeros(size));
          }
          asm.emit(SUB, left, count);
          partial(Step.Stage.HEAD, count, body);
        });
  }

  private void whole(Step.Stage stage, int vectors, Consumer<Step> body) {
    for (int first = 0; first < vectors; first += batch) {
      try (var _ = asm.scope()) {
        body.accept(new Step(v, stage, first, Math.min(batch, vectors - first), null));
      }
    }
    for (Cursor cursor : cursors) {
      asm.emit(ADD, cursor.pointer(), vectors * v.lanes() * cursor.type().byteSize());
    }
  }

  private void partial(Step.Stage stage, Gpr count, Consumer<Step> body) {
    body.accept(new Step(v, stage, 0, 1, v.tail(count)));
    for (Cursor cursor : cursors) {
      asm.emit(LEA, cursor.pointer(), cursor.pointer().at(count, cursor.type().byteSize()));
    }
  }
}
