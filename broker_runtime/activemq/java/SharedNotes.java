package mqplane;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * What the members of a pair tell each other through their store, with no plane between them.
 * shared_store.py reads the same files before a launch, and describes them.
 */
final class SharedNotes {
    static final class Refusal extends IOException {
        Refusal(String sentence) {
            super(sentence);
        }
    }

    private static final String SERVED = "served";
    private static final String OPENED_BY = "opened-by-";

    private final Path notes = Launcher.path("notesDirectory");
    private final Path rosters = Launcher.path("rostersDirectory");
    private final String instanceId = System.getProperty("mqplane.instanceId");
    private final String build = System.getProperty("mqplane.build");
    private boolean expectsJournal;
    private long checkedRoster = -1;

    /** Throws if this instance may not have the store, now or later. */
    void check() throws IOException {
        for (String name : namesIn(notes)) {
            expectsJournal |= name.equals(SERVED);
            if (name.matches(OPENED_BY + "[0-9]{1,4}(\\.[0-9]{1,4}){2}")) {
                refuseIfNewer(name.substring(OPENED_BY.length()));
            }
        }
        expectsJournal = expectsJournal || hasJournal();
        checkRoster();
    }

    void requireJournal() throws IOException {
        if (expectsJournal && !hasJournal()) {
            throw new Refusal("The shared message store has lost its journal.");
        }
    }

    void recordOpening() throws IOException {
        record(OPENED_BY + build);
    }

    void recordServing() throws IOException {
        record(SERVED);
    }

    private void record(String name) throws IOException {
        if (!Files.exists(notes.resolve(name))) {
            Markers.create(notes.resolve(name));
        }
    }

    private void refuseIfNewer(String other) throws Refusal {
        if (Arrays.compare(lineOf(other), lineOf(build)) > 0) {
            throw new Refusal("The message store has been in use with engine " + other
                + ", so the older " + build + " cannot open it.");
        }
    }

    private void checkRoster() throws IOException {
        long newest = namesIn(rosters).stream().filter(name -> name.matches("[0-9]{1,18}"))
            .mapToLong(Long::parseLong).max().orElse(-1);
        if (newest > checkedRoster) {
            List<String> lines = Files.readAllLines(rosters.resolve(Long.toString(newest)));
            if (lines.indexOf("mqplane-roster 1") != 0 || !lines.contains(instanceId)) {
                throw new Refusal("This instance is no longer a member of the pair.");
            }
            checkedRoster = newest;
        }
    }

    private static boolean hasJournal() throws IOException {
        return StoreContents.hasJournal(Launcher.path("journalDirectory"))
            || Files.exists(Launcher.path("noJournalMarker"));
    }

    private static int[] lineOf(String build) {
        return Stream.of(build.split("\\.")).limit(2).mapToInt(Integer::parseInt).toArray();
    }

    /** Opening a directory makes an NFS client ask the server, which a look-up by name may not. */
    private static List<String> namesIn(Path directory) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.map(file -> file.getFileName().toString()).toList();
        }
    }
}
