package mqplane;

import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.broker.BrokerService;

/**
 * Holds tenants back until the start has succeeded, and leaves a mark before the first gets in.
 * Without the mark, the node knows that an earlier copy of the store lacks nothing of theirs.
 */
final class Admissions {
    private final CountDownLatch started = new CountDownLatch(1);
    private final BrokerService broker;
    private final Path marker;
    private boolean marked;

    Admissions(BrokerService broker, Path marker) {
        this.broker = broker;
        this.marker = marker;
    }

    void open() {
        started.countDown();
    }

    /** A failed start stops the broker, which waits for its connections, so they must give up. */
    void awaitOpen() throws InterruptedException {
        while (!started.await(50, TimeUnit.MILLISECONDS)) {
            if (broker.isStopping()) {
                throw new IllegalStateException("The broker is stopping.");
            }
        }
    }

    synchronized void record() throws IOException {
        if (!marked) {
            Markers.create(marker);
            marked = true;
        }
    }
}
