package dev.opsmith.certification;

import dev.opsmith.Device;
import dev.opsmith.Explanation;
import dev.opsmith.NoBackendException;
import dev.opsmith.Ops;
import dev.opsmith.certification.cases.Case;
import dev.opsmith.certification.cases.Catalogue;
import dev.opsmith.certification.cases.Operand;
import dev.opsmith.certification.cases.Problem;
import dev.opsmith.certification.cases.Target;
import dev.opsmith.certification.isolation.Bench;
import dev.opsmith.certification.storage.GuardedPages;
import dev.opsmith.certification.storage.Placement;
import dev.opsmith.certification.storage.Site;
import dev.opsmith.certification.storage.Stage;
import dev.opsmith.spi.Access;
import dev.opsmith.spi.kernel.KernelKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs the cases of one check, each in several kinds of storage, until one fails. */
final class Examiner {
  private static final List<Placement> UNUSUAL =
      List.of(
          Placement.PAGE_START,
          Placement.MISALIGNED,
          Placement.PAGE_START,
          Placement.FOREIGN_ARRAY,
          Placement.MIXED);

  /** Above so many elements, a case is there for the threads and not for the storage. */
  private static final int LARGE = 10_000;

  /** Of the small cases that are not hard or far, one in so many is also run as a prepared call. */
  private static final int PREPARED_SHARE = 4;

  /** How a call is made. */
  private enum Manner {
    ALONE("one thread"),
    TOGETHER("all threads and the backend's own helpers"),
    PREPARED("as a prepared call");

    private final String description;

    Manner(String description) {
      this.description = description;
    }
  }

  /** How an explanation starts the reason of an offer that declined. */
  private static final String DECLINED = "declined this call: ";

  private final Trial trial;
  private final Depth depth;
  private final GuardedPages pages;
  private final Certification.Listener listener;
  private final Set<String> declineReasons = new LinkedHashSet<>();
  private String place;
  private int passed;
  private int declined;
  private boolean served;

  Examiner(Trial trial, Depth depth, GuardedPages pages, Certification.Listener listener) {
    this.trial = trial;
    this.depth = depth;
    this.pages = pages;
    this.listener = listener;
    place = trial.check().name();
  }

  /** Returns the pattern that names what is being tried. */
  String place() {
    return place;
  }

  int passed() {
    return passed;
  }

  /** Describes the cases that the offer passed on, or returns nothing. */
  String declines() {
    return declined == 0
        ? ""
        : "declined "
            + declined
            + " of "
            + (declined + passed)
            + " cases: "
            + String.join("; ", declineReasons.stream().limit(3).toList());
  }

  void run(List<Case> cases, Bench bench) {
    Thread thread = Thread.currentThread();
    String threadName = thread.getName();
    try {
      Stage cold = null;
      for (Case one : cases) {
        enter(one.name());
        Stage stage = run(one, bench);
        cold = one.name().equals(Catalogue.WARM) ? stage : cold;
      }
      if (cold != null) {
        enter(Catalogue.WARM);
        runCompiled(cold, bench);
      }
    } finally {
      thread.setName(threadName);
    }
    place = trial.check().name();
    String quarantine = bench.quarantine();
    if (quarantine != null) {
      throw new Fault(quarantine);
    }
  }

  /** Returns whether the offer served any case. */
  boolean served() {
    return served;
  }

  private void enter(String caseName) {
    place = trial.check().name() + "/" + caseName;
    // The JVM's crash report gives the thread's name.
    Thread.currentThread().setName(place);
    listener.starting(trial.check(), place);
  }

  private Stage run(Case one, Bench bench) {
    Stage stage =
        new Stage(Fault.building(one.problem()), trial.offer().flushesSubnormals(), pages);
    boolean ran = false;
    List<Site> sites =
        one.distance() > 0
            ? farSites(one.distance(), stage.problem())
            : placements(one, stage).stream().map(Site::of).toList();
    for (int i = 0; i < sites.size(); i++) {
      if (stage.fits(sites.get(i))) {
        Manner manner = i == 0 && sites.size() > 1 ? Manner.ALONE : Manner.TOGETHER;
        ran |= attempt(stage, sites.get(i), manner, 1, bench);
      } else {
        declineReasons.add("the kit could not reserve addresses for far strides");
      }
    }
    if (ran && isAlsoPrepared(one, stage)) {
      // The first far site has every operand far.
      int turn = one.distance() > 0 ? 0 : Math.floorMod(one.name().hashCode() >> 2, sites.size());
      attempt(stage, sites.get(turn), Manner.PREPARED, 1, bench);
    }
    passed += ran ? 1 : 0;
    declined += ran ? 0 : 1;
    return stage;
  }

  private boolean isAlsoPrepared(Case one, Stage stage) {
    String name = one.name();
    boolean chosen =
        depth == Depth.THOROUGH
            || one.distance() > 0
            || name.equals(Catalogue.WARM)
            || (stage.size() <= LARGE
                && (name.startsWith("hard:") || name.hashCode() % PREPARED_SHARE == 0));
    return chosen && stage.problem().isPreparable();
  }

  /** A kernel may test some of its strides and forget one, so each operand is also far alone. */
  private static List<Site> farSites(long distance, Problem problem) {
    List<Operand> tensors =
        problem.operands().stream().filter(operand -> !operand.isReturnValue()).toList();
    List<Site> sites = new ArrayList<>(List.of(new Site(Placement.FAR, distance, null)));
    if (tensors.size() > 1) {
      tensors.forEach(operand -> sites.add(new Site(Placement.FAR, distance, operand)));
    }
    return sites;
  }

  private List<Placement> placements(Case one, Stage stage) {
    int turn = Math.floorMod(one.name().hashCode(), UNUSUAL.size());
    if (stage.problem().isBulky()) {
      return List.of(Placement.ARRAY);
    }
    if (onDevice()) {
      return depth == Depth.THOROUGH || (turn == 0 && stage.size() <= LARGE)
          ? List.of(Placement.DEVICE, Placement.DEVICE_START, Placement.MIXED)
          : List.of(Placement.DEVICE);
    }
    if (depth == Depth.THOROUGH) {
      return Stream.concat(Stream.of(Placement.ARRAY, Placement.PAGE_END), UNUSUAL.stream())
          .distinct()
          .toList();
    }
    return stage.size() > LARGE
        ? List.of(Placement.ARRAY, Placement.PAGE_END)
        : List.of(Placement.ARRAY, Placement.PAGE_END, UNUSUAL.get(turn));
  }

  /** Repeats the first case until the JVM has had cause to compile it. */
  private void runCompiled(Stage cold, Bench bench) {
    int calls =
        onDevice() || depth == Depth.QUICK || cold.problem().updatesAnInput()
            ? 1
            : depth == Depth.STANDARD ? 2000 : 30_000;
    for (Placement placement :
        onDevice() ? List.of(Placement.DEVICE) : List.of(Placement.ARRAY, Placement.PAGE_END)) {
      attempt(cold, Site.of(placement), Manner.ALONE, calls, bench);
    }
  }

  private boolean onDevice() {
    return trial.offer().access() == Access.DEVICE;
  }

  /** Makes a call and judges it. Returns false if the offer declined it, with a reason. */
  private boolean attempt(Stage stage, Site site, Manner manner, int calls, Bench bench) {
    Problem problem = stage.problem();
    Placement placement = site.placement();
    Ops ops = manner == Manner.ALONE ? bench.alone() : bench.together();
    String wrong;
    bench.takeDecline();
    try (Stage.Setting setting =
        stage.set(site, ops, placement.isOnDevice() ? bench.device() : Device.host())) {
      for (int call = 1; call < calls; call++) {
        problem.call(ops, setting);
      }
      Explanation explanation = null;
      if (manner == Manner.PREPARED) {
        setting.prepare().run();
      } else {
        explanation = ops.explain(traced -> problem.call(traced, setting));
      }
      if (noteDecline(bench) || (explanation != null && noteDeclinedFormula(explanation))) {
        return false;
      }
      // A prepared call is ranked as the plain one before it, unless by a quarantine, which is
      // looked for at the end.
      wrong =
          explanation != null && stage.hasWork() ? fallback(explanation.steps().getLast()) : null;
      // Bits may depend on strides, and the core lays out a host tensor as it likes for a device.
      boolean repeatable = placement != Placement.FAR && (!onDevice() || placement.isOnDevice());
      wrong = wrong != null ? wrong : setting.judge(repeatable);
    } catch (RuntimeException | LinkageError | InternalError | AssertionError e) {
      if (e instanceof NoBackendException && noteDecline(bench)) {
        return false;
      }
      wrong = "the call threw " + describe(e);
    }
    if (wrong != null) {
      throw new Fault(
          wrong
              + " ["
              + problem
              + "; "
              + site.describe(problem)
              + (onDevice() && manner != Manner.PREPARED ? "" : "; " + manner.description)
              + (calls > 1 ? "; after " + calls + " calls" : "")
              + "]");
    }
    return true;
  }

  private boolean noteDecline(Bench bench) {
    String reason = bench.takeDecline();
    if (reason != null) {
      declineReasons.add(reason);
    }
    return reason != null;
  }

  /**
   * A formula is declined once, when it is planned, and so only the explanation tells each time.
   */
  private boolean noteDeclinedFormula(Explanation explanation) {
    if (trial.offer().kind() != KernelKind.FORMULA || explanation.steps().isEmpty()) {
      return false;
    }
    for (Explanation.Candidate loser : explanation.steps().getLast().losers()) {
      if (loser.offer() == trial.offer() && loser.reason().startsWith(DECLINED)) {
        declineReasons.add(loser.reason().substring(DECLINED.length()));
        return true;
      }
    }
    return false;
  }

  /** Describes how a call missed the offer, or returns null. */
  private @Nullable String fallback(Explanation.Step step) {
    if (Objects.requireNonNull(trial.target()).role() == Target.Role.HELPER) {
      served |= step.helpers().stream().anyMatch(helper -> helper.offer() == trial.offer());
      return null;
    }
    if (step.winner().offer() == trial.offer()) {
      served = true;
      return null;
    }
    return "it fell back to "
        + step.backend()
        + "'s "
        + step.winner().offer()
        + ": "
        + step.losers().stream()
            .filter(loser -> loser.offer() == trial.offer())
            .map(Explanation.Candidate::reason)
            .findFirst()
            .orElse("the call did not consider the offer");
  }

  private static String describe(Throwable thrown) {
    Throwable root = thrown;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String origin =
        Arrays.stream(root.getStackTrace())
            .filter(frame -> !"java.base".equals(frame.getModuleName()))
            .findFirst()
            .map(frame -> " at " + frame)
            .orElse("");
    return thrown + (root == thrown ? "" : ", caused by " + root) + origin;
  }
}
