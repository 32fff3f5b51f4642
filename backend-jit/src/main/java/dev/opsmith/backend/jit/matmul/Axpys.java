package dev.opsmith.backend.jit.matmul;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.JNE;
import static com.github.icedland.iced.x86.Mnemonic.LEA;
import static com.github.icedland.iced.x86.Mnemonic.TEST;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Address;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Operand;
import dev.opsmith.backend.jit.asm.Strided;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.link.Generator;
import dev.opsmith.backend.jit.simd.Cursor;
import dev.opsmith.backend.jit.simd.Sweep;
import dev.opsmith.backend.jit.simd.Vectors;
import dev.opsmith.codegen.link.TileCalls;

/**
 * Generates the product of one row of A with a row-major B, as a sum of B's rows, each times its
 * element of A. A band of those elements stays in registers while B streams past, which takes a
 * third of the instructions of a tile of one row. The additions, and so the bits, are a tile's.
 */
record Axpys(DType sum, DType typeOfB) implements Generator {
  /** As many rows as the hardware prefetches at once, and as the first cache has ways. */
  static final int BAND = 2 * Strided.REACH;

  @Override
  public void generate(Assembler asm) {
    new Body(asm).all();
  }

  private final class Body {
    private final Assembler asm;
    private final Vectors v;
    private final Gpr a;
    private final Gpr b;
    private final Address out;
    private final Strided rows;
    private final Address columns;
    private final Address depth;
    private final Address flags;

    Body(Assembler asm) {
      this.asm = asm;
      v = new Vectors(asm, sum);
      a = asm.pointer(sum);
      b = asm.pointer(typeOfB);
      out = asm.spill(asm.pointer(sum));
      rows = Strided.by(asm, asm.stride(typeOfB));
      columns = asm.argument();
      depth = asm.argument();
      flags = asm.argument();
    }

    void all() {
      asm.emit(TEST, flags, TileCalls.ACCUMULATES);
      asm.unless(JNE, () -> Sweep.fill(v, out, columns, v.zeros(1)));
      Gpr left = asm.copyOf(depth);
      asm.whileAtLeast(left, BAND, () -> addBand(BAND));
      asm.whileAtLeast(left, 1, () -> addBand(1));
    }

    private void addBand(int height) {
      Vec factors = asm.vectors(height);
      for (int row = 0; row < height; row++) {
        v.broadcast(factors.member(row), a.at(row * sum.byteSize()));
      }
      Sweep sweep = new Sweep(v, 4);
      Cursor upper = sweep.align(sweep.over(b, typeOfB));
      Cursor lower =
          height > Strided.REACH
              ? sweep.moving(asm.addressOf(rows.at(b, Strided.REACH)), typeOfB)
              : upper;
      Cursor sums = sweep.over(out, sum);
      sweep.run(
          columns,
          step -> {
            Vec totals = step.load(sums);
            Vec spare = v.like(totals);
            int skipped = step.first() * v.lanes() * typeOfB.byteSize();
            for (int row = 0; row < height; row++) {
              Gpr pointer = (row < Strided.REACH ? upper : lower).pointer();
              Address at = rows.at(pointer, row % Strided.REACH).plus(skipped);
              Operand ofB = v.source(spare, at, typeOfB, step.tail());
              v.addProduct(totals, factors.member(row), ofB);
            }
            step.store(sums, totals);
          });
      asm.emit(ADD, a, height * sum.byteSize());
      asm.emit(LEA, b, b.at(rows.stride(), height));
    }
  }
}
