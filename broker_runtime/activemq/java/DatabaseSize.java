package mqplane;

import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes in a table, for ActiveMQ's limits, which ask at every send. Additions count at once,
 * and removals at the next measurement. A counter in the database would make commits take turns.
 */
final class DatabaseSize {
    /** Roughly, a row's other columns and its entries in the indexes. */
    private static final int ROW_BYTES = 256;
    /** Measuring reads every row, so it may take only this small a part of the time. */
    private static final int REST_FACTOR = 20;

    private final Database database;
    private final String query;
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicInteger measurementsOwed = new AtomicInteger(1);
    private long restsUntil = System.nanoTime();

    DatabaseSize(Database database, String table, String column) {
        this.database = database;
        query = "SELECT sum(octet_length(" + column + ") + " + ROW_BYTES + ") FROM " + table;
    }

    long bytes() {
        return bytes.get();
    }

    void added(int length) {
        bytes.addAndGet(length + ROW_BYTES);
        changed();
    }

    /** More than one, because the change may not have been committed by the first. */
    void changed() {
        measurementsOwed.set(4);
    }

    synchronized void measureIfDue() throws SQLException {
        long began = System.nanoTime();
        if (began - restsUntil < 0 || measurementsOwed.get() == 0) {
            return;
        }
        measurementsOwed.decrementAndGet();
        long before = bytes.get();
        bytes.addAndGet(database.number(query) - before);
        restsUntil = began + (System.nanoTime() - began) * REST_FACTOR;
    }
}
