package dev.opsmith.backend.vector;

import dev.opsmith.DType;
import dev.opsmith.backend.vector.elementwise.Conversions;
import dev.opsmith.backend.vector.matmul.TiledMatmul;
import dev.opsmith.backend.vector.variant.Target;
import dev.opsmith.spi.Backend;
import dev.opsmith.spi.Cost;
import dev.opsmith.spi.Kind;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.BinaryKernel;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.ReduceKernel;
import dev.opsmith.spi.kernel.SquaresKernel;
import dev.opsmith.spi.kernel.UnaryKernel;
import java.util.Set;

/** Finds the generated class of an offer, which is named for its kind and type. */
record VectorBackend(Target target) implements Backend {
  /** The kinds whose kernels use masks on every type, and those that do on floats. */
  private static final Set<Kind<?>> MASKED = Set.of(KernelKind.ARGMIN, KernelKind.ARGMAX);

  private static final Set<Kind<?>> MASKED_ON_FLOATS =
      Set.of(
          KernelKind.FMIN,
          KernelKind.FMAX,
          KernelKind.RELU,
          KernelKind.SILU,
          KernelKind.GELU,
          KernelKind.GELU_TANH,
          KernelKind.SOFTMAX);

  /** About how many times slower a kernel is when its vectors are boxed. */
  private static final double BOXING = 100;

  @Override
  public Object kernel(Offer<?> offer) {
    Kind<?> kind = offer.kind();
    DType type = offer.computedType().realType();
    DType second = offer.secondComputedType();
    if (kind == KernelKind.MATMUL) {
      return new TiledMatmul(target, type, second, offer.type().isInteger() ? DType.I32 : type);
    }
    if (kind == KernelKind.CONVERT) {
      return Conversions.kernel(target, type, second);
    }
    if (kind == KernelKind.DOT) {
      return target.kernel("reduce.Dot" + type + second);
    }
    Class<?> shape = kind.kernelType();
    String job =
        shape == BinaryKernel.class || shape == UnaryKernel.class
            ? "elementwise."
            : shape == ReduceKernel.class || shape == SquaresKernel.class ? "reduce." : "norm.";
    String name = twin(kind, type).name();
    boolean wraps =
        kind == KernelKind.ADD || kind == KernelKind.SUBTRACT || kind == KernelKind.MULTIPLY;
    return target.kernel(
        job
            + Character.toUpperCase(name.charAt(0))
            + name.substring(1)
            + (wraps ? Conversions.signed(type) : type));
  }

  /** Returns the kind whose kernel does the same on this type. */
  private static Kind<?> twin(Kind<?> kind, DType type) {
    if (type.isInteger() && kind == KernelKind.FMIN) {
      return KernelKind.MINIMUM;
    }
    if (type.isInteger() && kind == KernelKind.FMAX) {
      return KernelKind.MAXIMUM;
    }
    return kind == KernelKind.NRM2 ? KernelKind.SUM_OF_SQUARES : kind;
  }

  @Override
  public Cost cost(Offer<?> offer) {
    double factor =
        512.0 / target.bits() * (offer.kind() == KernelKind.MATMUL && !target.fma() ? 2 : 1);
    double boxing = boxes(offer) ? BOXING : 1;
    return Cost.of(
        offer.cost().nanosPerCall() * boxing, offer.cost().nanosPerUnit() * factor * boxing);
  }

  private boolean boxes(Offer<?> offer) {
    DType type = offer.computedType();
    return !target.masksLongs()
        && type.byteSize() == Long.BYTES
        && (MASKED.contains(offer.kind())
            || (type.isFloat() && MASKED_ON_FLOATS.contains(offer.kind())));
  }
}
