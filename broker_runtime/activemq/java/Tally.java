package mqplane;

import java.util.HashSet;
import java.util.Set;

/** What one link or connector has carried, over all the connections that it has had. */
final class Tally {
    private final Set<Bridge> current = new HashSet<>();
    private long earlier;

    synchronized void add(Bridge bridge) {
        current.add(bridge);
    }

    synchronized void retire(Bridge bridge) {
        if (current.remove(bridge)) {
            earlier += bridge.carried();
        }
    }

    synchronized long carried() {
        return earlier + current.stream().mapToLong(Bridge::carried).sum();
    }

    synchronized Set<Bridge> bridges() {
        return Set.copyOf(current);
    }
}
