package dev.opsmith.certification;

import dev.opsmith.certification.Result.Status;
import dev.opsmith.certification.cases.Case;
import dev.opsmith.certification.cases.Catalogue;
import dev.opsmith.certification.cases.Target;
import dev.opsmith.certification.isolation.Bench;
import dev.opsmith.certification.isolation.Lender;
import dev.opsmith.certification.storage.GuardedPages;
import dev.opsmith.spi.Access;
import dev.opsmith.spi.BackendDescriptor;
import dev.opsmith.spi.Feature;
import dev.opsmith.spi.Offer;
import dev.opsmith.spi.kernel.KernelKind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One run of a certification: the opened backend, and the verdict on each of its checks. */
final class Session implements AutoCloseable {
  private static final String DEPTH = "opsmith.certify.depth";
  private static final String SEED = "opsmith.certify.seed";
  private static final String ONLY = "opsmith.certify.only";

  private final Options options;
  private final Depth depth;
  private final long seed;
  private final Selection narrowing;
  private final BackendDescriptor descriptor;
  private final List<Trial> chosen;
  private final GuardedPages pages = new GuardedPages();
  private @Nullable Lender lender;

  Session(Options options) {
    this.options = options;
    depth = depthOr(options.depth);
    String givenSeed = System.getProperty(SEED);
    seed = givenSeed == null ? options.seed : Long.parseLong(givenSeed.strip());
    narrowing = Selection.of(System.getProperty(ONLY, "*"));
    descriptor = options.provider.describe();
    chosen =
        Trial.of(descriptor).stream()
            .filter(
                trial ->
                    options.offers.test(trial.offer()) && options.selection.includes(trial.check()))
            .toList();
  }

  private static Depth depthOr(Depth usual) {
    String given = System.getProperty(DEPTH, usual.name());
    return Arrays.stream(Depth.values())
        .filter(depth -> depth.name().equalsIgnoreCase(given.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    DEPTH + " is '" + given + "', but must be quick, standard or thorough"));
  }

  /** The property is exempt, because it applies to every certification in the JVM. */
  Session requireTrials() {
    if (chosen.isEmpty()) {
      throw new IllegalArgumentException(
          "of the "
              + descriptor.offers().size()
              + " offers of "
              + descriptor.id()
              + ", none passes the filter and matches '"
              + options.selection
              + "'");
    }
    return this;
  }

  List<Trial> trials() {
    return chosen.stream().filter(trial -> narrowing.includes(trial.check())).toList();
  }

  String propertiesToRepeat(Result failed) {
    return "-D"
        + DEPTH
        + "="
        + depth.name().toLowerCase(Locale.ROOT)
        + " -D"
        + SEED
        + "="
        + seed
        + " -D"
        + ONLY
        + "="
        + failed.failure();
  }

  synchronized Result run(Trial trial, Certification.Listener listener) {
    long start = System.nanoTime();
    Check check = trial.check();
    listener.starting(check, check.name());
    Examiner examiner = new Examiner(trial, depth, pages, listener);
    Status status = Status.PASSED;
    String detail;
    try {
      String obstacle = examine(trial, examiner);
      status = obstacle == null ? status : Status.NOT_CERTIFIED;
      detail = obstacle == null ? examiner.declines() : obstacle;
    } catch (Fault fault) {
      status = Status.FAILED;
      detail = String.valueOf(fault.getMessage());
    }
    return new Result(
        check,
        status,
        examiner.passed(),
        detail,
        status == Status.FAILED ? examiner.place() : null,
        System.nanoTime() - start);
  }

  /** Returns why this host cannot run the offer, or null once it has passed. */
  private @Nullable String examine(Trial trial, Examiner examiner) {
    Offer<?> offer = trial.offer();
    Target target = trial.target();
    if (target == null) {
      throw new Fault("it can never run: no operator takes " + offer);
    }
    if (lender == null) {
      lender = new Lender(options.provider, descriptor, options.settings, options.device);
    }
    List<Feature> missing = lender.missingFeatures(offer);
    if (!missing.isEmpty()) {
      return "this CPU lacks " + missing + ", or a setting hides it";
    }
    String refusal = lender.refusal(offer);
    if (refusal != null) {
      if (options.allowsDeclinedOffers) {
        return refusal;
      }
      throw new Fault("it never ran, though this host has its features: " + refusal);
    }
    Predicate<String> wanted = options.selection.and(narrowing).casesOf(trial.check());
    List<Case> cases =
        Fault.building(() -> Catalogue.of(target, depth.reach, seed, !offer.flushesSubnormals()))
            .stream()
            .filter(one -> wanted.test(one.name()))
            .filter(one -> one.distance() == 0 || offer.access() != Access.DEVICE)
            .toList();
    if (cases.isEmpty()) {
      return "the patterns name none of its cases at this depth";
    }
    try (Bench bench = lender.bench(offer, trial::isHelpedBy)) {
      examiner.run(cases, bench);
    }
    if (examiner.served()) {
      return null;
    }
    // A formula kernel declines every case of a function that it lacks.
    String declines = examiner.declines();
    if (!declines.isEmpty() && offer.kind() == KernelKind.FORMULA && options.allowsDeclinedOffers) {
      return declines;
    }
    throw new Fault("it never ran: " + (declines.isEmpty() ? "no case reached it" : declines));
  }

  @Override
  public synchronized void close() {
    if (lender != null) {
      lender.close();
    }
    pages.close();
  }
}
