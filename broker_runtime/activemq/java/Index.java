package mqplane;

import java.io.File;
import org.apache.activemq.broker.BrokerService;

/**
 * After a checkpoint on a full disk, KahaDB's index can look sound and lack acknowledged messages.
 * The journal has them all, and KahaDB rebuilds a missing index from it at the next start.
 */
final class Index {
    private static final long FULL_BELOW_BYTES = 1024 * 1024;

    /** If it returns true, the process must end. Deleting needs no free space. */
    static boolean discardIfDiskIsFull(BrokerService broker, Throwable error) {
        File directory;
        try {
            directory = broker.getPersistenceAdapter().getDirectory();
        } catch (Exception noStore) {
            return false;
        }
        if (!broker.isPersistent() || directory == null || !directory.isDirectory()) {
            return false;
        }
        boolean saidSo = error != null && Causes.explain(error).contains("No space left");
        if (!saidSo && directory.getUsableSpace() >= FULL_BELOW_BYTES) {
            return false;
        }
        new File(directory, "db.redo").delete();
        new File(directory, "db.data").delete();
        return true;
    }
}
