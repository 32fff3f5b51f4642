package dev.opsmith.backend.jit.matmul;

import static com.github.icedland.iced.x86.Mnemonic.ADD;
import static com.github.icedland.iced.x86.Mnemonic.AND;
import static com.github.icedland.iced.x86.Mnemonic.CMP;
import static com.github.icedland.iced.x86.Mnemonic.JE;
import static com.github.icedland.iced.x86.Mnemonic.JNE;
import static com.github.icedland.iced.x86.Mnemonic.LEA;
import static com.github.icedland.iced.x86.Mnemonic.PREFETCHT1;
import static dev.opsmith.DType.I16;
import static dev.opsmith.DType.I8;
import static dev.opsmith.DType.U16;
import static dev.opsmith.DType.U32;
import static dev.opsmith.DType.U8;

import dev.opsmith.backend.jit.asm.Address;
import dev.opsmith.backend.jit.asm.Assembler;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.link.Generator;
import dev.opsmith.backend.jit.simd.Tail;
import dev.opsmith.backend.jit.simd.Vectors;
import org.jspecify.annotations.Nullable;

/** Generates the packing of a row-major B. Each lane gets the elements that one step takes. */
record RowPacker(Recipe recipe) implements Generator {
  /** Rows are too short for the processor's own prefetcher to get ahead within each. */
  private static final int ROWS_AHEAD = 8;

  /**
   * Panels often lie a multiple of a page apart, and so share sets of the cache. Writing this much
   * to each in turn spreads the stores over several sets.
   */
  private static final int RUN_BYTES = 256;

  private static final int CACHE_LINE = 64;

  @Override
  public void generate(Assembler asm) {
    new Body(asm).all();
  }

  private final class Body {
    private final Assembler asm;
    private final Vectors v;
    private final Gpr b;
    private final Gpr packed;
    private final Gpr stride;
    private final Gpr panelStride;
    private final Address depth;
    private final Address columns;
    private final Tail tail;

    Body(Assembler asm) {
      this.asm = asm;
      v = new Vectors(asm, recipe.group() == 1 ? recipe.sum() : U32);
      b = asm.pointer(recipe.b());
      packed = asm.pointer(recipe.packed());
      stride = asm.stride(recipe.b());
      panelStride = asm.stride(recipe.packed());
      depth = asm.argument();
      columns = asm.argument();
      Gpr last = asm.copyOf(columns);
      asm.emit(AND, last, v.lanes() - 1);
      tail = v.tail(last);
      asm.free(last);
    }

    void all() {
      int group = recipe.group();
      int band = Math.min(RUN_BYTES / recipe.stepBytes() * group, ROWS_AHEAD);
      if (band > group) {
        asm.whileAtLeast(depth, band, () -> band(band));
      }
      asm.whileAtLeast(depth, group, () -> band(group));
      for (int rows = 1; rows < group; rows++) {
        int count = rows;
        asm.emit(CMP, depth, rows);
        asm.unless(JNE, () -> band(count));
      }
    }

    /** Packs some rows into every panel: whole steps, or the last part of one. */
    private void band(int rows) {
      Gpr from = asm.copyOf(b);
      Gpr to = asm.copyOf(packed);
      Gpr left = asm.copyOf(columns);
      asm.whileAtLeast(
          left,
          recipe.vectors() * v.lanes(),
          () -> {
            prefetch(from, rows);
            pack(from, to, recipe.vectors(), rows, null);
            asm.emit(ADD, to, panelStride);
          });
      asm.whileAtLeast(
          left,
          v.lanes(),
          () -> {
            pack(from, to, 1, rows, null);
            asm.emit(ADD, to, asm.isa().vectorBytes());
          });
      asm.unless(JE, () -> pack(from, to, 1, rows, tail));
      int steps = Math.ceilDiv(rows, recipe.group());
      asm.emit(LEA, b, b.at(stride, steps * recipe.group()));
      asm.emit(ADD, packed, steps * recipe.stepBytes());
    }

    private void prefetch(Gpr from, int rows) {
      Gpr later = asm.addressOf(from.at(stride, ROWS_AHEAD));
      for (int row = 0; row < rows; row++) {
        for (int offset = 0;
            offset < recipe.vectors() * v.lanes() * recipe.b().byteSize();
            offset += CACHE_LINE) {
          asm.emit(PREFETCHT1, later.at(offset).sized(1));
        }
        asm.emit(ADD, later, stride);
      }
      asm.free(later);
    }

    private void pack(Gpr from, Gpr to, int vectors, int rows, @Nullable Tail part) {
      Vec lanes = asm.vectors(vectors);
      Gpr row = asm.copyOf(from);
      for (int step = 0; step * recipe.group() < rows; step++) {
        interleave(lanes, row, Math.min(recipe.group(), rows - step * recipe.group()), part);
        v.move(to.at(step * recipe.stepBytes()).stepping(lanes.bytes()), lanes);
      }
      asm.emit(ADD, from, vectors * v.lanes() * recipe.b().byteSize());
    }

    /** Loads the rows of one step as they lie in a panel, and moves the pointer past them. */
    private void interleave(Vec lanes, Gpr row, int rows, @Nullable Tail part) {
      load(lanes, row, part);
      asm.emit(ADD, row, stride);
      int bits = recipe.packed().byteSize() * Byte.SIZE;
      for (int i = 1; i < rows; i++) {
        Vec next = v.like(lanes);
        load(next, row, part);
        asm.emit(ADD, row, stride);
        v.shiftLeft(next, next, i * bits);
        v.or(lanes, lanes, next);
        asm.free(next);
      }
      if (recipe.shiftOfB() != 0) {
        v.xor(lanes, lanes, v.bits(0x80808080L));
      }
    }

    /** Loads one element into the low bits of each lane, and clears the rest of it. */
    private void load(Vec lanes, Gpr row, @Nullable Tail part) {
      if (recipe.group() == 1) {
        v.load(lanes, row.at(), recipe.b(), part);
      } else if (recipe.b() == I8 && recipe.packed() == I16) {
        v.load(lanes, row.at(), I8, part);
        v.and(lanes, lanes, v.bits(0xffff));
      } else {
        v.load(lanes, row.at(), recipe.b().byteSize() == 1 ? U8 : U16, part);
      }
    }
  }
}
