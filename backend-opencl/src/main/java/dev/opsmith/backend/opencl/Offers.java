package dev.opsmith.backend.opencl;

import dev.opsmith.BlockFormat;
import dev.opsmith.DType;
import dev.opsmith.backend.opencl.launch.Sources;
import dev.opsmith.backend.opencl.launch.Work;
import dev.opsmith.backend.opencl.protocol.DeviceInfo;
import dev.opsmith.spi.Access;
import dev.opsmith.spi.Cost;
import dev.opsmith.spi.Kind;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.Operator;
import java.util.ArrayList;
import java.util.List;

/** Lists every operator for every type, at the costs of a modest GPU. */
final class Offers {
  private static final double NANOS_PER_CALL = 100_000;

  /** Through shared memory and over the bus. */
  private static final double NANOS_PER_BYTE = 0.3;

  private static final double NANOS_PER_ELEMENT = 0.03;
  private static final double NANOS_PER_PRODUCT = 0.001;

  /** What a product is taken to reach. */
  private static final double SHARE_OF_PEAK = 0.5;

  /**
   * Weights, caches and indexes are read again and again, so these calls should find them on a
   * device already, and never send them unasked.
   */
  private static final double NANOS_PER_RESIDENT_PRODUCT = 0.25;

  private static final List<Operator> ON_WEIGHTS =
      List.of(Operator.LINEAR, Operator.LOOKUP, Operator.DEQUANTIZE);
  private static final List<Operator> SEARCHES = List.of(Operator.SCORE, Operator.NEAREST);
  private static final List<Operator> SPREADS =
      List.of(Operator.VARIANCE, Operator.STD, Operator.SAMPLE_VARIANCE, Operator.SAMPLE_STD);

  private final List<Offer<?>> offers = new ArrayList<>();
  private final boolean mayFlush;

  private Offers(boolean mayFlush) {
    this.mayFlush = mayFlush;
  }

  /**
   * Returns the offers.
   *
   * @param mayFlush whether to allow for a device whose F32 arithmetic has no subnormals
   */
  static List<Offer<?>> all(boolean mayFlush) {
    Offers list = new Offers(mayFlush);
    for (DType type : Sources.TYPES) {
      list.add(
          type,
          Operator.NRM2,
          Operator.NORM,
          Operator.TAKE,
          Operator.COPY,
          Operator.CONCAT,
          Operator.PUT,
          Operator.PUT_ADD);
      if (type.isComplex()) {
        list.add(type, Operator.VDOT, Operator.DOTU);
      } else {
        list.addForReals(type);
      }
    }
    for (BlockFormat format : BlockFormat.values()) {
      for (Operator operator : ON_WEIGHTS) {
        list.add(Offer.of(operator, format));
      }
    }
    return list.offers;
  }

  private void addForReals(DType type) {
    add(
        type,
        Operator.SUM,
        Operator.MEAN,
        Operator.PROD,
        Operator.SUM_OF_SQUARES,
        Operator.MIN,
        Operator.MAX,
        Operator.ARGMIN,
        Operator.ARGMAX,
        Operator.TOP_K);
    add(
        type,
        Operator.MINIMUM,
        Operator.MAXIMUM,
        Operator.FMIN,
        Operator.FMAX,
        Operator.ADD,
        Operator.SUBTRACT,
        Operator.MULTIPLY,
        Operator.CUMSUM);
    for (Operator operator : SPREADS) {
      add(type, operator);
    }
    // A formula is offered for the type that it computes in.
    if (Work.arithmetic(type) == type || type.isInteger()) {
      add(type, Operator.MAP, Operator.ABS, Operator.CLAMP, Operator.WHERE);
      if (type.isFloat()) {
        add(type, Operator.EXP, Operator.LOG, Operator.SQRT, Operator.TANH, Operator.SIGMOID);
      }
    }
    if (type.isFloat()) {
      add(
          type,
          Operator.LOG_SUM_EXP,
          Operator.LOG_SOFTMAX,
          Operator.ATTENTION,
          Operator.ROPE,
          Operator.SCORE,
          Operator.NEAREST);
      for (Operator operator : ON_WEIGHTS) {
        add(Offer.of(operator, DType.F32, type));
      }
      add(
          type,
          Operator.MATMUL,
          Operator.DOT,
          Operator.DIVIDE,
          Operator.RELU,
          Operator.GELU,
          Operator.GELU_TANH,
          Operator.SILU);
      add(
          type,
          Operator.NORMALIZE,
          Operator.RMS_NORM,
          Operator.ADD_RMS_NORM,
          Operator.LAYER_NORM,
          Operator.BATCH_NORM,
          Operator.SOFTMAX);
    }
    for (DType second : Sources.TYPES) {
      if (second != type && !second.isComplex()) {
        add(Offer.of(Operator.CAST, type, second));
      }
      if (type.byteSize() == 1 && second.byteSize() == 1) {
        add(Offer.of(Operator.MATMUL, type, second));
        add(Offer.of(Operator.DOT, type, second));
      } else if (type == DType.F32 && second.isFloat() && second.byteSize() == 2) {
        add(Offer.of(Operator.MATMUL, type, second));
        add(Offer.of(Operator.ATTENTION, type, second));
      }
      boolean narrow = second.byteSize() == 1 || (second.isFloat() && second.byteSize() == 2);
      if (type == DType.F32 ? narrow : type.byteSize() == 1 && second.byteSize() == 1) {
        for (Operator operator : SEARCHES) {
          add(Offer.of(operator, type, second));
        }
      }
    }
  }

  private void add(DType type, Operator... operators) {
    for (Operator operator : operators) {
      add(Offer.of(operator, type));
    }
  }

  private void add(Offer<?> offer) {
    // Most GPUs have a sixteenth of their F32 rate in F64, or less.
    double perUnit =
        switch (offer.kind().name()) {
          case "matmul" -> NANOS_PER_PRODUCT * (offer.type() == DType.F64 ? 16 : 1);
          case "linear", "attention", "score", "nearest" -> NANOS_PER_RESIDENT_PRODUCT;
          default -> NANOS_PER_ELEMENT;
        };
    Offer<?> priced =
        offer.accessing(Access.DEVICE).costing(new Cost(NANOS_PER_CALL, perUnit, NANOS_PER_BYTE));
    offers.add(
        mayFlush && (isNarrowFloat(offer.type()) || isNarrowFloat(offer.secondType()))
            ? priced.flushingSubnormals()
            : priced);
  }

  /**
   * Returns an offer's cost on a device.
   *
   * @param threads how many share a call on the host. The costs that this one is ranked against are
   *     those of one thread, so it is raised to match.
   */
  static Cost costOn(DeviceInfo device, int threads, Offer<?> offer) {
    Cost declared = offer.cost();
    double ofProducts = 1 / (SHARE_OF_PEAK * device.productsPerNanosecond() * NANOS_PER_PRODUCT);
    // The other operators are bound by memory, which more arithmetic does not speed up.
    double slowness = offer.kind() == Operator.MATMUL ? ofProducts : Math.max(1, ofProducts);
    return new Cost(
        declared.nanosPerCall() * threads,
        declared.nanosPerUnit() * slowness * threads,
        declared.nanosPerByte() * threads);
  }

  private static boolean isNarrowFloat(DType type) {
    return type.realType().isFloat() && type.realType() != DType.F64;
  }

  /** Returns whether every call of an offer computes in F64. */
  static boolean needsFp64(Offer<?> offer) {
    Kind<?> kind = offer.kind();
    if (List.of(Operator.COPY, Operator.TAKE, Operator.TOP_K, Operator.CONCAT, Operator.PUT)
        .contains(kind)) {
      return false;
    }
    return offer.type().realType() == DType.F64
        || offer.secondType() == DType.F64
        || (offer.type().isInteger()
            && (kind == Operator.MEAN
                || kind == Operator.NORM
                || kind == Operator.NRM2
                || SPREADS.contains(kind)));
  }
}
