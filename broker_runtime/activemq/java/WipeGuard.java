package mqplane;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides at each start whether the settings that wipe stored messages may act. The renderer keeps
 * them out of the XML, so nothing is wiped unless this class says so.
 */
final class WipeGuard {
    private static final Logger LOG = LoggerFactory.getLogger(WipeGuard.class);

    private final Path noJournalMarker = Launcher.path("noJournalMarker");
    private final List<String> wanted;
    private final boolean allowed;

    WipeGuard(boolean ownerConsents) throws IOException {
        String settings = System.getProperty("mqplane.wipingSettings");
        wanted = settings.isEmpty() ? List.of() : List.of(settings.split(","));
        // On a pair, each failover is a start, and a standby may not even look into the store.
        allowed = !wanted.isEmpty() && !Standby.isPaired()
            && (ownerConsents || storeHoldsNothing());
        if (allowed) {
            // Or the node would take a journal never made, or just deleted, for a lost one.
            Markers.create(noJournalMarker);
        } else if (!wanted.isEmpty() && Standby.isPaired()) {
            LOG.warn("Withholding {}: a pair never wipes its store", wanted);
        } else if (!wanted.isEmpty()) {
            LOG.warn("Withholding {} until the owner consents: the store is not empty", wanted);
        }
    }

    boolean isPersistent() {
        return !(allowed && wanted.contains("persistent=false"));
    }

    boolean deletesMessages() {
        return allowed && wanted.contains("deleteAllMessagesOnStartup");
    }

    List<String> withheld() {
        return allowed ? List.of() : wanted;
    }

    void nowServing() throws IOException {
        if (isPersistent()) {
            Files.deleteIfExists(noJournalMarker);
        }
    }

    private static boolean storeHoldsNothing() {
        try {
            return StoreContents.isJournalEmpty(Launcher.path("journalDirectory"))
                && StoreContents.isSchedulerEmpty(Launcher.path("schedulerDirectory"));
        } catch (Exception | LinkageError error) {
            LOG.warn("Cannot tell whether the store is empty", error);
            return false;
        }
    }
}
