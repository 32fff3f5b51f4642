package dev.opsmith.backend.jit.reduce;

import static dev.opsmith.DType.F32;
import static dev.opsmith.DType.I32;
import static dev.opsmith.DType.I64;
import static dev.opsmith.DType.U32;

import dev.opsmith.DType;
import dev.opsmith.backend.jit.asm.Address;
import dev.opsmith.backend.jit.asm.Gpr;
import dev.opsmith.backend.jit.asm.Operand;
import dev.opsmith.backend.jit.asm.Vec;
import dev.opsmith.backend.jit.simd.Accumulation;
import dev.opsmith.backend.jit.simd.Cursor;
import dev.opsmith.backend.jit.simd.Extremes;
import dev.opsmith.backend.jit.simd.Fold;
import dev.opsmith.backend.jit.simd.Step;
import dev.opsmith.backend.jit.simd.Sweep;
import dev.opsmith.backend.jit.simd.Vectors;
import dev.opsmith.spi.Scalars;
import dev.opsmith.spi.kernel.ReduceKernel;

/** The reductions that give a value. */
public enum Reduction {
  SUM,
  SUM_OF_SQUARES,
  SUM_OF_ABS,
  MAX_ABS,
  PROD,
  MIN,
  MAX;

  /** Returns the narrowest lanes that hold the result for a run of a type. */
  DType lane(DType type) {
    if (type.isFloat()) {
      return Vectors.accumulator(type);
    }
    return switch (this) {
      case MIN, MAX -> type;
      case SUM -> type.byteSize() <= 2 ? I32 : I64;
      case SUM_OF_SQUARES -> type.byteSize() == 1 ? I32 : I64;
      case PROD, SUM_OF_ABS, MAX_ABS -> I64;
    };
  }

  Fold fold(Vectors v) {
    return switch (this) {
      case SUM, SUM_OF_SQUARES, SUM_OF_ABS -> Fold.sum(v);
      // The bits of magnitudes are in their order, with NaN last.
      case MAX_ABS -> new Fold(v, 0, v.onBits()::max);
      case PROD -> new Fold(v, Scalars.fromDouble(v.lane(), 1), v::multiply);
      case MIN, MAX -> Extremes.fold(v, this == MAX && !negates(v));
    };
  }

  /**
   * Returns whether the greatest float is found as the least of the negated ones. AVX2 takes five
   * instructions for an exact maximum, and three for a minimum.
   */
  boolean negates(Vectors v) {
    return this == MAX && v.lane().isFloat() && !v.asm().isa().hasMasks();
  }

  /** Emits what turns accumulators that have included all elements into results. */
  void finish(Vectors v, Vec accumulators) {
    if (negates(v)) {
      v.xor(accumulators, accumulators, v.bits(v.signBit()));
    }
  }

  /** Emits the merging of a step's elements into accumulators. */
  void include(Fold fold, Vec accumulators, Step step, Cursor from) {
    Vectors v = fold.v();
    if (this == SUM) {
      v.add(accumulators, accumulators, step.source(from));
      return;
    }
    Address filler = negates(v) ? v.constant(Double.NEGATIVE_INFINITY) : fold.identities();
    include(fold, accumulators, fold.identity() == 0 ? step.load(from) : step.load(from, filler));
  }

  /** Emits the merging of elements into accumulators, which may overwrite the elements. */
  void include(Fold fold, Vec accumulators, Vec x) {
    Vectors v = fold.v();
    if (this == SUM_OF_SQUARES && v.lane().isFloat()) {
      v.addProduct(accumulators, x, x);
      return;
    }
    if (this == SUM_OF_SQUARES) {
      v.multiply(x, x, x);
    } else if (this == SUM_OF_ABS || this == MAX_ABS) {
      v.abs(x, x);
    } else if (negates(v)) {
      v.xor(x, x, v.bits(v.signBit()));
    }
    fold.merge().apply(accumulators, accumulators, x);
  }

  /**
   * Emits the reduction of one run, and returns the vector whose first lane holds the result.
   *
   * @param brief whether it has so few vectors that one chain beats setting up and merging many
   */
  Vec along(Vectors v, Gpr start, DType type, Operand n, boolean brief) {
    boolean isExtreme = this == MIN || this == MAX;
    if (isExtreme && !brief && v.lane() == F32 && !v.asm().isa().hasMasks()) {
      return extremeOfBits(v, start, type, n);
    }
    Fold fold = fold(v);
    // AVX2 multiplies 64-bit lanes through two temporaries each.
    boolean roomy = v.lane().isFloat() || v.asm().isa().hasMasks();
    // An extreme takes several instructions, so fewer chains fill the units, and merge sooner.
    Sweep sweep = new Sweep(v, brief ? 1 : roomy && !isExtreme ? 8 : 4);
    Cursor x = brief ? sweep.over(start, type) : sweep.align(sweep.over(start, type));
    Vec result =
        new Accumulation(sweep, fold)
            .run(
                n,
                brief ? Reducer.BRIEF_ROW : ReduceKernel.MAX_RUN,
                (step, all) -> include(fold, all.getFirst(), step, x));
    fold.collapse(result);
    finish(v, result);
    return result;
  }

  /**
   * Finds an extreme from three of the bits, which AVX2 has more ports for than for floats. As
   * integers, floats of one sign are in the order of their magnitudes, with NaN last; the negative
   * ones come first with a sign, and last without. So the answer is one of those three.
   */
  private Vec extremeOfBits(Vectors v, Gpr start, DType type, Operand n) {
    Fold exact = Extremes.fold(v, this == MAX);
    Vectors signed = v.as(I32);
    Fold[] folds = {
      new Fold(signed, exact.identity(), signed::min),
      new Fold(signed, exact.identity(), signed::max),
      new Fold(signed, exact.identity(), v.as(U32)::max)
    };
    Sweep sweep = new Sweep(signed, 4);
    Cursor x = sweep.align(sweep.over(start, type));
    Vec three =
        new Accumulation(sweep, folds)
            .run(
                n,
                ReduceKernel.MAX_RUN,
                (step, all) -> {
                  Vec bits = step.as(F32).load(x, exact.identities());
                  for (int i = 0; i < folds.length; i++) {
                    folds[i].merge().apply(all.get(i), all.get(i), bits);
                  }
                });
    Vec result = three.member(0);
    exact.merge().apply(result, result, three.member(1));
    exact.merge().apply(result, result, three.member(2));
    exact.collapse(result);
    return result;
  }
}
