package dev.opsmith.backend.vector;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.opsmith.DType;
import dev.opsmith.Ops;
import dev.opsmith.certification.Certification;
import dev.opsmith.certification.Depth;
import dev.opsmith.certification.Report;
import dev.opsmith.spi.Feature;
import dev.opsmith.spi.Host;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CertificationTest {
  private static final Certification VECTOR = Certification.of(new VectorProvider());

  @TestFactory
  Stream<DynamicTest> isCertified() {
    Vectors.assumeAdmitted();
    return VECTOR.depth(Depth.QUICK).tests();
  }

  /** A processor has either the tile of 16 registers or that of 32, and this runs both. */
  @TestFactory
  Stream<DynamicTest> eachRegisterTileIsCertified() {
    return Stream.of(Vectors.AVX2, Vectors.NEON)
        .flatMap(
            target ->
                Certification.of(Vectors.provider(target))
                    .depth(Depth.QUICK)
                    .only("matmul")
                    .offers(offer -> offer.type() == DType.F32 && offer.secondType() == DType.F32)
                    .tests());
  }

  /** The products of block formats walk a block in another way for each width. */
  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> blockFormatsAreCertifiedAtEachWidth() {
    return Stream.of(Vectors.AVX512, Vectors.NEON)
        .flatMap(
            target ->
                Certification.of(Vectors.provider(target))
                    .depth(Depth.QUICK)
                    .only("linear", "dequantize")
                    .tests());
  }

  @Tag("slow")
  @TestFactory
  Stream<DynamicTest> productsAndNormsAreCertifiedAt512Bits() {
    return Certification.of(Vectors.provider(Vectors.AVX512))
        .depth(Depth.QUICK)
        .only("matmul", "rmsNorm", "layerNorm", "softmax", "silu")
        .tests();
  }

  /** Each width needs a JVM of its own. */
  @Tag("slow")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "-XX:MaxVectorSize=16",
        "-XX:MaxVectorSize=32 -Dopsmith.maxIsa=avx2",
        "-XX:MaxVectorSize=64",
        "-XX:-UseFMA"
      })
  void isCertifiedInFullWith(String flags, @TempDir Path folder) throws Exception {
    Host host = Ops.shared().info().host();
    assumeTrue(
        !flags.endsWith("=64") || host.has(Feature.AVX512F) || host.has(Feature.SVE),
        "this processor has no such vectors, so the JVM would repeat a narrower width");
    Vectors.assertSucceeds(InFull.class, flags, folder);
  }

  static final class InFull {
    public static void main(String[] args) {
      // Without a fused multiply-add, it leaves exp and its kin to scalar.
      boolean fuses =
          !ManagementFactory.getRuntimeMXBean().getInputArguments().contains("-XX:-UseFMA");
      Report report = (fuses ? VECTOR : VECTOR.allowingDeclinedOffers()).run();
      System.out.println(report);
      System.exit(report.passed() ? 0 : 1);
    }
  }
}
