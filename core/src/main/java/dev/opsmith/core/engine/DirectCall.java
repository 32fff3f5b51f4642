package dev.opsmith.core.engine;

import dev.opsmith.Tensor;
import dev.opsmith.core.call.CheckedCall;
import dev.opsmith.core.call.Liveness;
import dev.opsmith.core.call.Overlap;
import dev.opsmith.core.dispatch.Dispatcher;
import dev.opsmith.core.dispatch.Ranking;
import dev.opsmith.core.plan.DirectPlan;
import dev.opsmith.core.plan.Operand;
import dev.opsmith.engine.StorageKind;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link DirectPlan} on tensors that have its signature. Whatever is unusual, be it an
 * overlap, closed memory or a kernel that throws, is left to the usual way of running the same
 * plan.
 */
final class DirectCall {
  private final DirectPlan plan;
  private final Dispatcher dispatcher;
  private final Ranking ranking;
  private final int generation;
  private final boolean closable;

  /** Whether all operands lie in plain arrays, which are always open. */
  private final boolean inArrays;

  DirectCall(DirectPlan plan, Binding binding, CheckedCall<?> checked, Dispatcher dispatcher) {
    this.plan = plan;
    this.dispatcher = dispatcher;
    this.ranking = binding.ranking();
    this.generation = binding.generation();
    this.closable = checked.hasClosableOperands();
    boolean arrays = !closable;
    for (Operand operand : checked.operands()) {
      arrays &= operand.storage() == StorageKind.ARRAY && !operand.spec().isSealed();
    }
    this.inArrays = arrays;
  }

  boolean isOf(Binding binding) {
    return plan == binding.plan();
  }

  /** Returns what the plan does, or {@link DirectPlan#UNFINISHED} with the inputs unchanged. */
  double run(Tensor a, @Nullable Tensor b, @Nullable Tensor out) {
    if (generation != dispatcher.generation() || ranking.isNews()) {
      return DirectPlan.UNFINISHED;
    }
    Tensor second = b == null ? a : b;
    Tensor result = out == null ? a : out;
    // The general checks stand apart, so that this is small enough for the compiler to inline.
    boolean plain =
        inArrays && (out == null || (areUnrelated(out, a) && areUnrelated(out, second)));
    if (!plain && !areSafe(a, second, out)) {
      return DirectPlan.UNFINISHED;
    }
    try {
      return plan.run(a, second, result);
    } catch (Exception | LinkageError | AssertionError e) {
      return DirectPlan.UNFINISHED;
    }
  }

  private static boolean areUnrelated(Tensor out, Tensor input) {
    return input.memory().distanceFrom(out.memory()) == Long.MIN_VALUE;
  }

  private boolean areSafe(Tensor a, Tensor b, @Nullable Tensor out) {
    if (closable
        && !(Liveness.isUsable(a)
            && Liveness.isUsable(b)
            && (out == null || Liveness.isUsable(out)))) {
      return false;
    }
    return out == null
        || (Overlap.between(out, a, false) == Overlap.NONE
            && Overlap.between(out, b, false) == Overlap.NONE);
  }
}
