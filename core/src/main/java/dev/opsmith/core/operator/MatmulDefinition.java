package dev.opsmith.core.operator;

import dev.opsmith.Activation;
import dev.opsmith.DType;
import dev.opsmith.MatmulOptions;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import dev.opsmith.core.call.Checker;
import dev.opsmith.core.call.Checks;
import dev.opsmith.core.call.Definition;
import dev.opsmith.core.call.OperationRoles;
import dev.opsmith.core.call.Shapes;
import dev.opsmith.core.call.Trial;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.core.matmul.KernelPath;
import dev.opsmith.core.matmul.Matmul;
import dev.opsmith.core.matmul.MatmulPlans;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.core.plan.Plan;
import dev.opsmith.core.plan.Planner;
import dev.opsmith.core.tuning.Tuning;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.MatmulKernel;
import dev.opsmith.spi.kernel.Tiling;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** matmul. Its arguments are a and b, and then, unless they are the defaults, the options. */
final class MatmulDefinition implements Definition<Matmul> {
  @Override
  public Matmul check(Checker call) {
    Operand a = call.input("a");
    Operand b = call.input("b");
    Operand c = call.optionalInput("c");
    Operand bias = call.optionalInput("bias");
    Operand scales = call.optionalInput("scales");
    boolean given = call.hasNumber();
    Activation activation = given ? call.option(Activation.class, "activation") : Activation.NONE;
    DType asked = call.optionalOption(DType.class);
    double alpha = given ? call.number() : 1;
    double beta = given ? call.number() : 0;
    int zeroPointA = given ? (int) call.integer() : 0;
    int zeroPointB = given ? (int) call.integer() : 0;

    checkTypes(call, a, b);
    long[] shape = resultShape(call, a, b);
    DType type = resultType(call, a, b, scales != null, asked);
    if (a.dtype().isFloat()) {
      if (scales != null || zeroPointA != 0 || zeroPointB != 0) {
        throw call.refuse(
            Checks.describe(a)
                + ", but scales and zero points are for I8 and U8 operands; use alpha");
      }
    } else {
      checkZeroPoint(call, a, zeroPointA);
      checkZeroPoint(call, b, zeroPointB);
      if (scales != null) {
        checkScales(call, scales, b);
      } else if (alpha != 1 || c != null || bias != null || activation != Activation.NONE) {
        throw call.refuse(
            Checks.describe(a)
                + " and the result is I32, but alpha, c, bias and activation are for float results;"
                + " add scales");
      }
    }
    if (c != null) {
      checkTerm(call, c, shape);
      if (c.dtype() != type) {
        throw call.refuse(
            Checks.describe(c)
                + ", but must be of the result's type, "
                + type
                + "; convert it with cast");
      }
      call.allowInPlace(c);
      if (beta == 0) {
        call.ignore(c);
      }
    }
    if (bias != null) {
      checkTerm(call, bias, shape);
      Checks.floats(call, bias);
    }
    Operand out = call.output("out", type, shape);
    call.route(KernelKind.MATMUL, a.dtype(), b.dtype(), (double) out.size() * (double) a.size(-1));
    Operand addend = beta == 0 ? null : c;
    Matmul matmul =
        new Matmul(
            a, b, addend, bias, scales, alpha, beta, activation, zeroPointA, zeroPointB, out);
    call.requireSpiLevel(matmul.spiLevel());
    return matmul;
  }

  private static void checkTypes(Checker call, Operand a, Operand b) {
    DType first = a.dtype();
    DType second = b.dtype();
    boolean floats = first.isFloat() && (second == first || (first == DType.F32 && isHalf(second)));
    if (!floats && !(Checks.isByte(first) && Checks.isByte(second))) {
      String rule =
          isHalf(first) && second == DType.F32
              ? "only b may be the narrower of two float types; cast a to F32"
              : "they must be of one float type, or each I8 or U8, or else a must be F32 and b a"
                  + " half type; convert one with cast";
      throw call.refuse(Checks.describe(a, b) + ", but " + rule);
    }
  }

  private static boolean isHalf(DType type) {
    return type.isFloat() && type.byteSize() < Float.BYTES;
  }

  private static long[] resultShape(Checker call, Operand a, Operand b) {
    if (a.rank() == 0 || b.rank() == 0) {
      throw call.refuse(
          Checks.describe(a, b) + ", but each must have at least one axis; to scale, use multiply");
    }
    long depth = b.size(b.rank() == 1 ? -1 : -2);
    if (a.size(-1) != depth) {
      throw call.refuse(
          "%s, but a's last axis (%d) must equal b's %s (%d)"
              .formatted(
                  Checks.describe(a, b),
                  a.size(-1),
                  b.rank() > 2 ? "last but one" : "first",
                  depth));
    }
    long[] shape = Shapes.broadcast(batchAxes(a), batchAxes(b));
    if (shape == null) {
      throw call.refuse(
          Checks.describe(a, b)
              + ", whose batch axes do not broadcast: before the last two, sizes must be equal or"
              + " 1");
    }
    if (a.rank() > 1) {
      shape = Shapes.splice(shape, shape.length, shape.length, a.size(-2));
    }
    return b.rank() > 1 ? Shapes.splice(shape, shape.length, shape.length, b.size(-1)) : shape;
  }

  private static long[] batchAxes(Operand matrices) {
    return Arrays.copyOf(matrices.shape(), Math.max(0, matrices.rank() - 2));
  }

  private static DType resultType(
      Checker call, Operand a, Operand b, boolean hasScales, @Nullable DType chosen) {
    boolean scaled = a.dtype().isInteger() && hasScales;
    DType usual = scaled ? DType.F32 : a.dtype().isInteger() ? DType.I32 : a.dtype();
    Operand out = call.givenOutput();
    DType asked = out != null ? out.dtype() : chosen;
    if (asked == null || asked == usual) {
      return usual;
    }
    if (scaled ? asked.isFloat() : isHalf(usual) && asked == DType.F32) {
      return asked;
    }
    String allowed =
        scaled
            ? "a float type"
            : isHalf(usual)
                ? usual + " or F32"
                : usual == DType.I32 ? "I32, or with scales a float type" : usual.name();
    String given = out != null ? Checks.describe(out) : "the result type is " + asked;
    throw call.refuse(given + ", but the product of " + a + " and " + b + " is of " + allowed);
  }

  private static void checkScales(Checker call, Operand scales, Operand b) {
    Checks.floats(call, scales);
    long columns = b.rank() == 1 ? 1 : b.size(-1);
    if (scales.rank() > 1 || (scales.size() != 1 && scales.size() != columns)) {
      throw call.refuse(
          Checks.describe(scales)
              + ", but must be one value, or a vector with one for each of the result's "
              + columns
              + " columns");
    }
  }

  private static void checkZeroPoint(Checker call, Operand operand, int zeroPoint) {
    int least = operand.dtype().isUnsigned() ? 0 : Byte.MIN_VALUE;
    if (zeroPoint < least || zeroPoint > least + 255) {
      throw call.refuse(
          "the zero point of %s is %d, but %s, whose range is %d to %d"
              .formatted(operand.name(), zeroPoint, Checks.describe(operand), least, least + 255));
    }
  }

  private static void checkTerm(Checker call, Operand term, long[] shape) {
    if (!Shapes.covers(shape, term)) {
      throw call.refuse(
          Checks.describe(term)
              + ", which does not broadcast to the result's shape, "
              + Arrays.toString(shape));
    }
  }

  @Override
  public Plan plan(Matmul matmul, Planner planner) {
    return MatmulPlans.of(matmul, planner);
  }

  @Override
  public OperationRoles roles(Matmul matmul) {
    return OperationRoles.of(matmul.a(), matmul.b(), matmul.out())
        .with(OperationRoles.Role.C, matmul.c())
        .with(OperationRoles.Role.BIAS, matmul.bias())
        .with(OperationRoles.Role.SCALES, matmul.scales());
  }

  /**
   * A trial's blocks are 16 deep, so these reach both packers, a whole tile and its edges, sums
   * that accumulate, each term of the epilogue, and B in place and transposed.
   */
  @Override
  public boolean samplesInParts() {
    return true;
  }

  @Override
  public void sample(Offer<?> offer, Trial trial) {
    Tiling tiling = trial.kernel() instanceof MatmulKernel kernel ? kernel.tiling() : null;
    int rows = Math.max(tiling == null ? 0 : tiling.rows(), Tuning.Matmul.NARROW) + 1;
    int columns = Math.max(tiling == null ? 0 : tiling.columns(), Tuning.Matmul.FEW_COLUMNS) + 3;
    int depth = 23;
    Ops ops = trial.ops();
    Tensor a = Samples.padded(trial, offer.type(), rows, depth);
    Tensor b = Samples.padded(trial, offer.secondType(), depth, columns);
    Tensor transposed = Samples.padded(trial, offer.secondType(), columns, depth).transpose();
    Tensor batch = trial.data(offer.type(), 3, 3, 5).slice(0, 1, 3);
    boolean floats = offer.type().isFloat();
    Samples.widen(a.select(0, 0));
    Samples.widen(batch.select(0, 0).select(0, 0));
    if (!floats) {
      Samples.widen(b.select(1, 0));
    }
    DType type = !floats ? DType.I32 : offer.type() == DType.F64 ? DType.F64 : DType.F32;
    MatmulOptions plain = MatmulOptions.defaults().withResultType(type);
    MatmulOptions full =
        floats
            ? plain
                .withAlpha(0.5)
                .withC(Samples.padded(trial, type, rows, columns), 2)
                .withBias(trial.data(type, columns + 1L).slice(0, 1, columns + 1L))
                .withActivation(Activation.RELU)
            : plain.withZeroPoints(3, 2);
    if (trial.includes(Candidate.FIRST_PART)) {
      Samples.compareSums(trial, ops.matmul(a, b, plain));
    }
    if (trial.includes(KernelPath.PACKING)) {
      Samples.compareSums(trial, ops.matmul(a, ops.pack(b), plain));
      Samples.compareSums(trial, ops.matmul(a, transposed, plain));
    }
    if (trial.includes(KernelPath.EPILOGUE)) {
      Samples.compareSums(trial, ops.matmul(a, ops.pack(b), full));
      // In a single block, the epilogue must not add to what the output held.
      Tensor out = Samples.padded(trial, type, rows, columns);
      Samples.compareSums(trial, ops.matmul(a.slice(1, 0, 4), b.slice(0, 0, 4), full, out));
      MatmulOptions byRows = floats ? plain.withBias(trial.data(type, rows, 1)) : full;
      Samples.compareSums(trial, ops.matmul(a, transposed, byRows));
    }
    if (trial.includes(KernelPath.DOTS)) {
      Samples.compareSums(trial, ops.matmul(a.slice(0, 0, 2), transposed, plain));
    }
    if (trial.includes(KernelPath.ONE_ROW)) {
      // A kernel may keep that path for long rows; this one also ends in part of a vector.
      Tensor wide = Samples.padded(trial, offer.secondType(), depth, 131);
      Samples.compareSums(trial, ops.matmul(a.slice(0, 0, 1), wide, plain));
    }
    if (trial.includes(KernelPath.FIXED_SHAPE)) {
      Tensor others = trial.data(offer.secondType(), 3, 5, 3).slice(0, 1, 3);
      Samples.compareSums(trial, ops.matmul(batch, others, plain));
    }
  }
}
