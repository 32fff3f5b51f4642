package dev.opsmith.core.dispatch;

import dev.opsmith.core.settings.Faults;
import dev.opsmith.core.settings.Log;
import dev.opsmith.spi.BackendDescriptor;
import dev.opsmith.spi.BackendProvider;
import dev.opsmith.spi.Offer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds providers and reads their descriptors. One that is broken is listed with its reason. */
final class Discovery {
  /**
   * A service file that cannot be read fails each time it is tried, and would never end the search.
   */
  private static final int MAX_FAILURES = 256;

  private static final List<String> BUNDLED =
      List.of(
          "dev.opsmith.backend.scalar.ScalarProvider",
          "dev.opsmith.backend.vector.VectorProvider",
          "dev.opsmith.backend.jit.JitProvider",
          "dev.opsmith.backend.neon.NeonProvider");

  private static final String UNLOADABLE = "(unloadable provider)";

  /**
   * One provider.
   *
   * @param id the descriptor's, or else the best name there is
   * @param provider null if there is a problem
   */
  record Found(
      String id,
      @Nullable BackendProvider provider,
      boolean given,
      int spiLevel,
      List<Offer<?>> offers,
      @Nullable String problem)
      implements Comparable<Found> {
    /** Orders by id. A comparator would be a lambda, which takes milliseconds to link. */
    @Override
    public int compareTo(Found other) {
      return id.compareTo(other.id);
    }

    /** Returns whether it was discovered and is sound, but is meant for other machines. */
    boolean isDormant() {
      return !given && problem == null && offers.isEmpty();
    }
  }

  private final List<Found> found = new ArrayList<>();
  private final Set<String> seen = new HashSet<>();
  private final Set<String> givenIds = new HashSet<>();

  private Discovery() {}

  /** Returns the given providers in their order, then the discovered ones by id. */
  static List<Found> find(List<BackendProvider> given, @Nullable ClassLoader loader) {
    Discovery discovery = new Discovery();
    for (BackendProvider provider : given) {
      discovery.describe(provider, true);
    }
    ClassLoader own = Discovery.class.getClassLoader();
    ClassLoader first = loader != null ? loader : Thread.currentThread().getContextClassLoader();
    if (first != null && first != own) {
      discovery.search(first);
    }
    discovery.search(own);
    discovery.reportUnlisted(own);
    discovery.found.subList(given.size(), discovery.found.size()).sort(null);
    return discovery.found;
  }

  private void search(ClassLoader loader) {
    Iterator<BackendProvider> providers =
        ServiceLoader.load(BackendProvider.class, loader).iterator();
    for (int failures = 0; failures < MAX_FAILURES; ) {
      try {
        if (!providers.hasNext()) {
          return;
        }
        BackendProvider provider = providers.next();
        if (seen.add(provider.getClass().getName())) {
          describe(provider, false);
        }
      } catch (Throwable e) {
        Faults.rethrowShortage(e);
        failures++;
        String problem = "could not be loaded: " + Faults.describe(e);
        if (seen.add(problem)) {
          // A class that failed to initialise gives another cause from the second time on.
          found.add(new Found(UNLOADABLE, null, false, 0, List.of(), problem));
          Log.warnOnce(
              e instanceof ServiceConfigurationError ? e.toString() : problem,
              "backend " + UNLOADABLE + " is skipped: it " + problem);
        }
      }
    }
  }

  /** Finds the bundle's providers that a shaded JAR holds, but whose service files it has lost. */
  private void reportUnlisted(@Nullable ClassLoader loader) {
    for (String name : BUNDLED) {
      if (loader != null
          && !seen.contains(name)
          && loader.getResource(name.replace('.', '/').concat(".class")) != null
          && found.stream().noneMatch(other -> String.valueOf(other.problem()).contains(name))) {
        Log.warnOnce(
            name
                + " is on the class path, but no service file lists it, so its backend is lost. In a"
                + " shaded JAR, merge the files in META-INF/services: with Maven, by"
                + " ServicesResourceTransformer, and with Gradle, by mergeServiceFiles()");
      }
    }
  }

  private void describe(BackendProvider provider, boolean given) {
    String name = provider.getClass().getName();
    BackendDescriptor descriptor;
    try {
      descriptor = Objects.requireNonNull(provider.describe(), "describe() returned null");
    } catch (Throwable e) {
      Faults.rethrowShortage(e);
      skip(name, "could not describe itself: " + Faults.describe(e));
      return;
    }
    String id = descriptor.id();
    if (!given && givenIds.contains(id)) {
      return;
    }
    if (descriptor.spiLevel() > BackendDescriptor.SPI_LEVEL) {
      skip(
          id,
          "needs SPI level "
              + descriptor.spiLevel()
              + ", but this Opsmith has level "
              + BackendDescriptor.SPI_LEVEL
              + "; upgrade Opsmith");
      return;
    }
    for (Found earlier : found) {
      BackendProvider owner = earlier.provider();
      if (owner != null && earlier.id().equals(id)) {
        skip(
            id,
            name
                + " repeats the id of "
                + owner.getClass().getName()
                + ", which was found first; remove one of them");
        return;
      }
    }
    if (given) {
      givenIds.add(id);
    }
    found.add(new Found(id, provider, given, descriptor.spiLevel(), descriptor.offers(), null));
    if (Log.isVerbose()) {
      Log.verbose(
          "found backend " + id + " (" + name + ") with " + descriptor.offers().size() + " offers");
    }
  }

  private void skip(String id, String problem) {
    found.add(new Found(id, null, false, 0, List.of(), problem));
    Log.warnOnce("backend " + id + " is skipped: it " + problem);
  }
}
