package mqplane;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.apache.activemq.broker.scheduler.Job;
import org.apache.activemq.broker.scheduler.memory.InMemoryJob;

/** The table of scheduled messages. */
final class DatabaseJobs {
    private final Database database;
    final DatabaseSize size;

    DatabaseJobs(Database database) {
        this.database = database;
        size = new DatabaseSize(database, "jobs", "payload");
    }

    /** ActiveMQ numbers jobs from 1 in each process, while a producer's id outlives a failover. */
    void add(InMemoryJob job) throws SQLException {
        database.change(
            "INSERT INTO jobs (id, due, began, cron, delay, period, repeats, payload)"
                + " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            job.getJobId() + ":" + database.term(), job.getNextTime(), job.getStart(),
            job.getCronEntry(), job.getDelay(), job.getPeriod(), job.getRepeat(), job.getPayload());
        size.added(job.getPayload().length);
    }

    void postpone(String id, long due, int repeats) throws SQLException {
        database.change("UPDATE jobs SET due = ?, repeats = ? WHERE id = ?", due, repeats, id);
    }

    void remove(String id) throws SQLException {
        database.change("DELETE FROM jobs WHERE id = ?", id);
        size.changed();
    }

    void removeBetween(long first, long last) throws SQLException {
        database.change("DELETE FROM jobs WHERE due BETWEEN ? AND ?", first, last);
        size.changed();
    }

    List<Job> between(long first, long last) throws SQLException {
        String query = "SELECT * FROM jobs WHERE due BETWEEN ? AND ? ORDER BY due, number";
        return new ArrayList<>(database.select(DatabaseJobs::read, query, first, last));
    }

    /** Null if none is due. */
    InMemoryJob firstDue(long now) throws SQLException {
        String query = "SELECT * FROM jobs WHERE due <= ? ORDER BY due, number LIMIT 1";
        return database.select(DatabaseJobs::read, query, now).stream().findFirst().orElse(null);
    }

    /** -1 if there are no jobs. */
    long nextTime() throws SQLException {
        return database.number("SELECT coalesce(min(due), -1) FROM jobs");
    }

    private static InMemoryJob read(ResultSet row) throws SQLException {
        InMemoryJob job = new InMemoryJob(row.getString("id"));
        job.setNextTime(row.getLong("due"));
        job.setStart(row.getLong("began"));
        job.setCronEntry(row.getString("cron"));
        job.setDelay(row.getLong("delay"));
        job.setPeriod(row.getLong("period"));
        job.setRepeat(row.getInt("repeats"));
        job.setPayload(row.getBytes("payload"));
        return job;
    }
}
