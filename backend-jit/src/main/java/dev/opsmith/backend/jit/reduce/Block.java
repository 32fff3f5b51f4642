package dev.opsmith.backend.jit.reduce;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.IMUL;
import static com.github.icedland.iced.x86.Mnemonic.JE;
import static com.github.icedland.iced.x86.Mnemonic.LEA;
import static dev.opsmith.DType.F64;
import static dev.opsmith.DType.I64;
import static dev.opsmith.backend.jit.asm.Immediate.imm;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Address;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Operand;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.simd.Cursor;
import dev.opsmith.backend.jit.simd.RowGroup;
import dev.opsmith.backend.jit.simd.Sweep;
import dev.opsmith.backend.jit.simd.Vectors;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The arguments of a function that reduces a block.
 *
 * @param results where the 64-bit results go
 * @param band how many rows to take at a time across the columns
 */
record Block(
    Assembler asm, Gpr x, Gpr results, Gpr rowStride, Address rows, Address n, Address band) {
  /** Takes the arguments. */
  static Block of(Assembler asm, DType type) {
    return new Block(
        asm,
        asm.pointer(type),
        asm.pointer(I64),
        asm.stride(type),
        asm.argument(),
        asm.argument(),
        asm.argument());
  }

  /** Emits a loop that stores one result for each row; the body finds the row at {@link #x}. */
  void eachRow(Consumer<Address> body) {
    asm.repeat(
        asm.copyOf(rows),
        () -> {
          body.accept(results.at());
          asm.emit(ADD, x, rowStride);
          asm.emit(ADD, results, Long.BYTES);
        });
  }

  /**
   * Emits a loop over groups of rows, and stores the lanes that the body returns as their results.
   */
  void eachGroup(Vectors v, DType type, DType resultLane, Function<RowGroup, Vec> body) {
    Gpr left = asm.copyOf(rows);
    asm.whileAtLeast(
        left, v.lanes(), () -> group(new RowGroup(v, type, v.lanes()), resultLane, body));
    asm.unless(JE, () -> asm.repeat(left, () -> group(new RowGroup(v, type, 1), resultLane, body)));
  }

  private void group(RowGroup group, DType lane, Function<RowGroup, Vec> body) {
    Vec values = body.apply(group);
    Vectors wide = group.v().as(resultType(lane));
    if (group.count() > wide.lanes()) {
      Vec upper = asm.vector();
      wide.upperHalf(upper, values, values.bytes() / 2);
      values = Vec.join(values, upper);
    }
    wide.widen(values, lane);
    if (group.count() == 1) {
      wide.storeBytes(results.at(), values, Long.BYTES);
    } else {
      wide.move(results.at().stepping(values.bytes()), values);
    }
    asm.emit(LEA, x, x.at(rowStride, group.count()));
    asm.emit(ADD, results, group.count() * Long.BYTES);
  }

  /** Emits a loop over a group's columns, whose body gets each in a register. */
  void eachColumn(RowGroup group, Consumer<Vec> body) {
    group.eachColumn(x, rowStride, n, (at, stride) -> body.accept(group.load(at, stride)));
  }

  /** Emits a loop down some rows from a cursor, which stays where it is. */
  void down(Cursor top, Operand count, Consumer<Cursor> body) {
    try (var _ = asm.scope()) {
      Cursor row = new Cursor(asm.copyOf(top.pointer()), top.type());
      asm.repeat(
          asm.copyOf(count),
          () -> {
            body.accept(row);
            asm.emit(ADD, row.pointer(), rowStride);
          });
    }
  }

  /**
   * Returns room for a lane for each column: the end of the results, so that they widen in place.
   */
  Gpr lanesOfColumns(DType lane) {
    Gpr start = asm.gpr();
    asm.emit(IMUL, start, n, imm(Long.BYTES - lane.byteSize()));
    asm.emit(ADD, start, results);
    return start;
  }

  /** Emits the conversion of {@link #lanesOfColumns} to the results, perhaps negating floats. */
  void widenColumns(Gpr lanes, DType lane, boolean negates) {
    if (lane.byteSize() == Long.BYTES && !negates) {
      return;
    }
    Vectors wide = new Vectors(asm, resultType(lane));
    Sweep sweep = new Sweep(wide, 4);
    Cursor from = sweep.moving(lanes, lane);
    Cursor to = sweep.moving(results, resultType(lane));
    sweep.run(
        n,
        step -> {
          Vec values = step.load(from);
          if (negates) {
            wide.xor(values, values, wide.bits(wide.signBit()));
          }
          step.store(to, values);
        });
  }

  static DType resultType(DType lane) {
    return lane.isFloat() ? F64 : I64;
  }
}
