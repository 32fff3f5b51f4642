package dev.opsmith.core.call;

import dev.opsmith.DType;
import dev.opsmith.MatmulOptions;
import dev.opsmith.Norm;
import dev.opsmith.Tensor;
import dev.opsmith.TopK;
import dev.opsmith.core.dispatch.Candidate;
import dev.opsmith.core.dispatch.Dispatcher;
import dev.opsmith.core.dispatch.Plan;
import dev.opsmith.core.staging.Mover;
import dev.opsmith.core.staging.Scratch;
import dev.opsmith.core.staging.ScratchPool;
import dev.opsmith.core.threads.Job;
import dev.opsmith.core.threads.Workers;
import dev.opsmith.spi.Host;
import dev.opsmith.spi.Memory;
import dev.opsmith.spi.Operation;
import dev.opsmith.spi.Operator;
import dev.opsmith.spi.kernel.KernelKind;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One call. Validation fills in its operands, its arguments and its {@link #route}; the engine
 * chooses the kernel; a driver then runs it. To a backend of whole operations it is the {@link
 * Operation}.
 */
public final class Call implements Operation {
  // Costs are those of operands in the first-level cache. Bytes from the second, and from beyond
  // it, come no faster than this.
  private static final double CACHED_BYTES = 1 << 20;
  private static final double NANOS_PER_CACHED_BYTE = 0.017;
  private static final double NANOS_PER_BYTE = 0.04;

  private final Dispatcher dispatcher;
  private final Workers workers;
  private final Operands operands = new Operands();
  private final Shape shape = new Shape();
  private final Twins twins = new Twins();
  private final Assistance assistance;
  private final Mover mover;

  private Operator operator = Operator.COPY;
  private KernelKind<?> kind = KernelKind.COPY;
  private DType type = DType.F32;
  private DType secondType = DType.F32;
  private DType kernelType = DType.F32;
  private DType secondKernelType = DType.F32;
  private double units;

  private int axes;
  private double eps;
  private Norm norm = Norm.L2;
  private TopK.Order order = TopK.Order.LARGEST;
  private MatmulOptions options = MatmulOptions.defaults();
  private double result;

  private @Nullable Candidate chosen;
  private @Nullable Scratch scratch;
  private boolean spread;

  /** Creates a call for reuse within one {@code Ops}. */
  public Call(Dispatcher dispatcher, Workers workers) {
    this.dispatcher = dispatcher;
    this.workers = workers;
    this.assistance = new Assistance(dispatcher);
    this.mover = new Mover(assistance);
  }

  /** Starts a call, and returns its operands, as yet none. */
  public Operands begin(Operator operator) {
    this.operator = operator;
    operands.begin(operator.name());
    return operands;
  }

  /** As {@link #begin(Operator)}, for a method of the facade that is no operator. */
  public Operands begin(String method) {
    operands.begin(method);
    return operands;
  }

  /** Ends a call, however far it came. */
  public void end() {
    operands.clear();
    options = MatmulOptions.defaults();
    twins.end();
    releaseScratch();
  }

  /** Returns the operands. */
  public Operands operands() {
    return operands;
  }

  /** Returns a shape for validation to work in. */
  public Shape shape() {
    return shape;
  }

  /** Names the kind of kernel that serves this call, its types, and the work in units of cost. */
  public void route(KernelKind<?> kind, DType type, DType secondType, double units) {
    this.kind = kind;
    this.type = type;
    this.secondType = secondType;
    this.kernelType = type;
    this.secondKernelType = secondType;
    this.units = units;
  }

  /** Names the kind of kernel that serves this call, when it is an offer for another type. */
  public void routeAs(KernelKind<?> kind, DType type, DType kernelType, double units) {
    route(kind, type, type, units);
    this.kernelType = kernelType;
    this.secondKernelType = kernelType;
  }

  /** Returns the ranking of the offers on this call's route. */
  public Plan plan() {
    return dispatcher.plan(operator, type, secondType, kind, kernelType, secondKernelType);
  }

  /** Returns the kind of kernel on this call's route. */
  public KernelKind<?> kind() {
    return kind;
  }

  /** Returns the work, in units of cost. */
  public double units() {
    return units;
  }

  /** Sets the main kernel. */
  public void choose(Candidate candidate) {
    chosen = candidate;
    spread = false;
  }

  /** Returns the main kernel. */
  public Candidate chosen() {
    return Objects.requireNonNull(chosen);
  }

  /** Returns the host. */
  public Host host() {
    return dispatcher.host();
  }

  /** Returns the source of helper kernels. */
  public Assistance helpers() {
    return assistance;
  }

  /** Returns the mover. */
  public Mover mover() {
    return mover;
  }

  /** As {@link #spread(double, double)}, for a call that reads each of its elements once. */
  public int spread() {
    return spread(units, units * type.byteSize());
  }

  /** As {@link #spread()}, for a call that writes as much as it reads. */
  public int spreadRewrite() {
    return spread(units, 2 * units * type.byteSize());
  }

  /**
   * Decides whether so many units of the main kernel's work, on so many bytes, are shared, and
   * returns the most threads that they may get. Call it before {@link #memory}. Results must not
   * depend on the answer.
   */
  public int spread(double work, double bytes) {
    double nanos =
        Math.max(
            chosen().offer().cost().nanosPerUnit() * work,
            bytes * (bytes > CACHED_BYTES ? NANOS_PER_BYTE : NANOS_PER_CACHED_BYTE));
    int threads = dispatcher.settings().threads();
    spread = workers.areWorth(nanos) && twins.share(operands);
    return spread ? threads : 1;
  }

  /** Returns an operand's memory, in a form that all of this call's threads may use. */
  public Memory memory(Tensor tensor) {
    return twins.of(tensor.memory());
  }

  /** Runs tasks: on several threads if the call was {@link #spread}. */
  public void run(Job job, long tasks) {
    Scratch own = scratch();
    if (spread) {
      workers.run(job, tasks, own);
    } else {
      for (long task = 0; task < tasks; task++) {
        job.run(task, own);
      }
    }
  }

  /** Returns the calling thread's scratch, which its own tasks get too. */
  public Scratch scratch() {
    if (scratch == null) {
      // A first-use check may run inside a call that holds the pool's last scratch.
      scratch = assistance.isTrial() ? new Scratch() : ScratchPool.take();
    }
    return scratch;
  }

  /** Gives the scratch back, before something that may wait for another call. */
  public void releaseScratch() {
    if (scratch != null) {
      ScratchPool.give(scratch);
      scratch = null;
    }
  }

  /** Sets {@link #axes}. */
  public void setAxes(int axes) {
    this.axes = axes;
  }

  /** Sets {@link #eps}. */
  public void setEps(double eps) {
    this.eps = eps;
  }

  /** Sets {@link #norm}. */
  public void setNorm(Norm norm) {
    this.norm = norm;
  }

  /** Sets {@link #order}. */
  public void setOrder(TopK.Order order) {
    this.order = order;
  }

  /** Sets {@link #options}. Their tensors must also be among the operands. */
  public void setOptions(MatmulOptions options) {
    this.options = options;
  }

  /** Returns the result of dot or nrm2. */
  public double result() {
    return result;
  }

  @Override
  public void result(double value) {
    result = value;
  }

  @Override
  public Operator operator() {
    return operator;
  }

  @Override
  public Tensor first() {
    return operands.get(Role.FIRST);
  }

  @Override
  public @Nullable Tensor second() {
    return operands.find(Role.SECOND);
  }

  @Override
  public @Nullable Tensor gamma() {
    return operands.find(Role.GAMMA);
  }

  @Override
  public @Nullable Tensor beta() {
    return operands.find(Role.BETA);
  }

  @Override
  public @Nullable Tensor mean() {
    return operands.find(Role.MEAN);
  }

  @Override
  public @Nullable Tensor variance() {
    return operands.find(Role.VARIANCE);
  }

  @Override
  public Tensor out() {
    return operands.get(Role.OUT);
  }

  @Override
  public @Nullable Tensor outIndices() {
    return operands.find(Role.OUT_INDICES);
  }

  @Override
  public int axes() {
    return axes;
  }

  @Override
  public Norm norm() {
    return norm;
  }

  @Override
  public double eps() {
    return eps;
  }

  @Override
  public TopK.Order order() {
    return order;
  }

  @Override
  public MatmulOptions options() {
    return options;
  }
}
