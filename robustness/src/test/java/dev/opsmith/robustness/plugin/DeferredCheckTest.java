package dev.opsmith.robustness.plugin;

import static dev.opsmith.DType.F32;
import static org.assertj.core.api.Assertions.assertThat;

import dev.opsmith.MatmulOptions;
import dev.opsmith.Ops;
import dev.opsmith.Tensor;
import dev.opsmith.backend.jit.JitProvider;
import dev.opsmith.robustness.fork.Workload;
import dev.opsmith.robustness.platform.NeedsAvx2;
import dev.opsmith.spi.Feature;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.Epilogue;
import dev.opsmith.spi.kernel.FixedMatmul;
import dev.opsmith.spi.kernel.KernelKind;
import dev.opsmith.spi.kernel.MatmulKernel;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A backend that generates code has each path of its matmul checked when a plan first takes it. */
@NeedsAvx2
class DeferredCheckTest {
  @RegisterExtension final Warnings warnings = new Warnings();
  private final Tensor a = Workload.data(F32, 1, 70, 90);
  private final Tensor b = Workload.data(F32, 2, 90, 90);

  @ParameterizedTest
  @ValueSource(strings = {"packB", "multiplyTransposed", "specialize", "epilogue", "one row"})
  void aSpoiltPathIsQuarantinedBeforeItServes(String path) {
    MatmulOptions biased = MatmulOptions.defaults().withBias(b.select(0, 0));
    Function<Ops, Tensor> call =
        switch (path) {
          case "packB" -> o -> o.matmul(a, b.transpose());
          case "multiplyTransposed" -> o -> o.matmul(a.select(0, 0), b.transpose());
          case "one row" -> o -> o.matmul(a.slice(0, 0, 1), b);
          case "specialize" ->
              o -> o.matmul(a.slice(0, 0, 3).slice(1, 0, 3), b.slice(0, 0, 3).slice(1, 0, 3));
          default -> o -> o.matmul(a, b, biased);
        };
    Plug plug = spoiling(path);
    try (Ops ops = plug.start();
        Ops scalar = Ops.builder().backends("scalar").build()) {
      assertThat(ops.explain(o -> o.matmul(a, b)).backend()).isEqualTo(plug.id());
      assertThat(warnings.all()).isEmpty();

      assertThat(call.apply(ops).toFloatArray()).isEqualTo(call.apply(scalar).toFloatArray());
      assertThat(warnings.all()).singleElement().asString().contains("first-use check");
      assertThat(ops.explain(o -> o.matmul(a, b)).backend()).isEqualTo("scalar");
    }
  }

  /** Returns the jit's F32 matmul for AVX2, with one path that does nothing. */
  private static Plug spoiling(String path) {
    JitProvider jit = new JitProvider();
    Offer<?> offer =
        jit.describe().offers().stream()
            .filter(each -> each.kind() == KernelKind.MATMUL && each.secondType() == F32)
            .filter(each -> each.features().contains(Feature.AVX2))
            .findFirst()
            .orElseThrow();
    return Plug.of(
        List.of(offer),
        context -> {
          Object sound = jit.open(context).kernel(offer);
          InvocationHandler spoilt =
              (_, method, given) -> {
                if (path.equals("specialize") && method.getName().equals(path)) {
                  return (FixedMatmul) (_, _, _, _, _, _, _) -> {};
                }
                boolean biased =
                    given != null
                        && given[given.length - 1] instanceof Epilogue terms
                        && terms.bias() != null;
                // The jit has a function of its own for one row of at least so many columns.
                boolean oneRow =
                    method.getName().equals("multiplyUnpacked")
                        && (int) given[9] == 1
                        && (int) given[10] >= 128;
                boolean idle =
                    switch (path) {
                      case "epilogue" -> biased;
                      case "one row" -> oneRow;
                      default -> method.getName().equals(path);
                    };
                return idle ? null : method.invoke(sound, given);
              };
          Class<?>[] types = {MatmulKernel.class};
          return _ -> Proxy.newProxyInstance(MatmulKernel.class.getClassLoader(), types, spoilt);
        });
  }
}
