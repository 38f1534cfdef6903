package mqplane;

import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;

/** Work that reads a whole table. It runs only after a change, and for a small part of the time. */
final class DatabaseChore {
    interface Work {
        void run() throws SQLException;
    }

    private static final int REST_FACTOR = 20;
    /** A change is announced before it is committed, so one run would not be enough. */
    private static final int RUNS_AFTER_A_CHANGE = 3;
    /** For a commit that was slower still. */
    private static final long LATE_RUN_NANOSECONDS = 30_000_000_000L;

    private final Work work;
    private final AtomicInteger runsOwed = new AtomicInteger(2);
    private long restsUntil = System.nanoTime();

    DatabaseChore(Work work) {
        this.work = work;
    }

    void request() {
        runsOwed.set(RUNS_AFTER_A_CHANGE + 1);
    }

    synchronized void runIfDue() throws SQLException {
        long began = System.nanoTime();
        int owed = runsOwed.get();
        if (owed == 0 || began - restsUntil < (owed == 1 ? LATE_RUN_NANOSECONDS : 0)) {
            return;
        }
        runsOwed.decrementAndGet();
        work.run();
        restsUntil = began + (System.nanoTime() - began) * REST_FACTOR;
    }
}
