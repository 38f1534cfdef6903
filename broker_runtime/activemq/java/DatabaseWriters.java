package mqplane;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;

/** The writes that may have drawn an id for a topic's message, and have yet to commit it. */
final class DatabaseWriters {
    private final Map<Object, CountDownLatch> open = new ConcurrentHashMap<>();

    void begin(Object writer) {
        open.putIfAbsent(writer, new CountDownLatch(1));
    }

    void end(Object writer) {
        CountDownLatch ended = open.remove(writer);
        if (ended != null) {
            ended.countDown();
        }
    }

    /** A client's transaction reaches the store only with its commit, so none is open for long. */
    void awaitThoseOpenNow() throws InterruptedException {
        for (CountDownLatch ended : List.copyOf(open.values())) {
            ended.await();
        }
    }
}
