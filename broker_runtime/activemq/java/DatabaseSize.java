package mqplane;

import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The bytes in a table, for ActiveMQ's limits, which ask at every send. Additions count at once,
 * and removals at the next measurement. A counter in the database would make commits take turns.
 */
final class DatabaseSize {
    /** Roughly, a row's other columns and its entries in the indexes. */
    private static final int ROW_BYTES = 256;

    private final AtomicLong bytes = new AtomicLong();
    private final DatabaseChore measuring;

    DatabaseSize(Database database, String table, String column) {
        String query = "SELECT sum(octet_length(" + column + ") + " + ROW_BYTES + ") FROM " + table;
        measuring = new DatabaseChore(() -> {
            long before = bytes.get(); // what is added meanwhile stays counted
            bytes.addAndGet(database.number(query) - before);
        });
    }

    long bytes() {
        return bytes.get();
    }

    void added(int length) {
        bytes.addAndGet(length + ROW_BYTES);
        changed();
    }

    void changed() {
        measuring.request();
    }

    void measureIfDue() throws SQLException {
        measuring.runIfDue();
    }
}
