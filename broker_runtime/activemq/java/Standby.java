package mqplane;

import java.io.IOException;
import java.nio.file.Files;
import org.apache.activemq.broker.BrokerService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Whether this instance of a pair is waiting for its store's lock. */
final class Standby {
    private static final Logger LOG = LoggerFactory.getLogger(Standby.class);
    private static final boolean PAIRED = System.getProperty("mqplane.pairStore") != null;

    private static volatile boolean waiting;
    private static volatile boolean tookOver;
    private static volatile Rehearsal rehearsal;

    static boolean isPaired() {
        return PAIRED;
    }

    /** Before any locker runs. */
    static void prepare(BrokerService broker, Tls tls) throws IOException {
        if (PAIRED) {
            Files.deleteIfExists(Launcher.path("activeMarker"));
            rehearsal = new Rehearsal(broker, tls);
        }
    }

    /** A locker calls it each time that it finds the lock held by the other instance. */
    static void waits() {
        if (!waiting) {
            LOG.info("Standing by: the other instance holds the store's lock");
            rehearsal.begin();
            waiting = true;
        }
    }

    /** A locker calls it once it has the lock, before the store is read. */
    static void takesOver() throws Exception {
        tookOver = true;
        waiting = false;
        rehearsal.abandon();
        LOG.info("This instance holds the store's lock, and becomes the active one");
        try {
            Files.write(Launcher.path("activeMarker"), new byte[0]);
        } catch (IOException error) {
            LOG.warn("Cannot tell the node so: {}", error.toString()); // it only orders a shutdown
        }
    }

    static boolean isWaiting() {
        return waiting;
    }

    /** A rolling change goes on at this word, so it is given only once a takeover would be fast. */
    static boolean isReadyToTakeOver() {
        return waiting && rehearsal.isOver();
    }

    static boolean mayTouchStore() {
        return !PAIRED || tookOver;
    }
}
