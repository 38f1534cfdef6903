package mqplane;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.File;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.broker.scheduler.CronParser;
import org.apache.activemq.broker.scheduler.Job;
import org.apache.activemq.broker.scheduler.JobListener;
import org.apache.activemq.broker.scheduler.JobScheduler;
import org.apache.activemq.broker.scheduler.JobSchedulerStore;
import org.apache.activemq.broker.scheduler.memory.InMemoryJob;
import org.apache.activemq.util.ByteSequence;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Scheduled messages in the pair's database. ActiveMQ would keep them on the node's disk, where the
 * other instance cannot find them. A job is sent and then removed, so a crash can only repeat it.
 */
final class DatabaseScheduler implements JobSchedulerStore, JobScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(DatabaseScheduler.class);
    private static final long LONGEST_NAP_MILLISECONDS = 500;
    private static final long STOPPING_MILLISECONDS = 3000;
    private static final long NEVER = Long.MAX_VALUE;

    private final BrokerService broker;
    private final DatabaseJobs jobs;
    private final List<JobListener> listeners = new CopyOnWriteArrayList<>();
    private final Semaphore wakeUps = new Semaphore(0);
    /** No job is due before this, so an idle scheduler asks the database nothing. */
    private final AtomicLong earliest = new AtomicLong();
    private volatile Thread dispatcher;
    private volatile Thread abandoned;

    DatabaseScheduler(BrokerService broker, DatabaseJobs jobs) {
        this.broker = broker;
        this.jobs = jobs;
    }

    @Override
    public void start() throws SQLException {
        jobs.size.measureIfDue();
    }

    @Override
    public void stop() throws InterruptedException {
        stopDispatching();
    }

    @Override
    public synchronized void startDispatching() {
        if (dispatcher == null) {
            dispatcher = new Thread(this::keepDispatching, "scheduler");
            dispatcher.setDaemon(true);
            dispatcher.start();
        }
    }

    @Override
    public synchronized void stopDispatching() throws InterruptedException {
        Thread stopped = dispatcher;
        dispatcher = null;
        if (stopped != null) {
            wakeUps.release();
            stopped.join(STOPPING_MILLISECONDS);
            abandoned = stopped;
        }
    }

    @Override
    public void schedule(String id, ByteSequence payload, long delay) throws Exception {
        schedule(id, payload, "", delay, 0, 0);
    }

    @Override
    public void schedule(String id, ByteSequence payload, String cron) throws Exception {
        schedule(id, payload, cron, 0, 0, 0);
    }

    @Override
    public void schedule(String id, ByteSequence payload, String cron, long delay, long period,
            int repeat) throws Exception {
        DatabaseGuard.checkText("a cron entry", cron);
        long now = System.currentTimeMillis();
        InMemoryJob job = new InMemoryJob(id);
        job.setStart(now);
        job.setCronEntry(cron == null ? "" : cron);
        job.setDelay(delay);
        job.setPeriod(period);
        job.setRepeat(repeat);
        job.setPayload(Arrays.copyOfRange(
            payload.getData(), payload.getOffset(), payload.getOffset() + payload.getLength()));
        long from = job.isCron() ? CronParser.getNextScheduledTime(cron, now) : now;
        job.setNextTime(after(from, delay > 0 ? delay : period));
        jobs.add(job);
        earliest.accumulateAndGet(job.getNextTime(), Math::min);
        wakeUps.release();
    }

    @Override
    public void remove(String id) throws SQLException {
        DatabaseGuard.checkText("a job's id", id);
        jobs.remove(id);
    }

    @Override
    public void remove(long time) throws SQLException {
        jobs.removeBetween(time, time);
    }

    @Override
    public void removeAllJobs() throws SQLException {
        jobs.removeBetween(0, NEVER);
    }

    @Override
    public void removeAllJobs(long first, long last) throws SQLException {
        jobs.removeBetween(first, last);
    }

    @Override
    public long getNextScheduleTime() throws SQLException {
        return jobs.nextTime();
    }

    @Override
    public List<Job> getNextScheduleJobs() throws SQLException {
        long next = jobs.nextTime();
        return jobs.between(next, next);
    }

    @Override
    public List<Job> getAllJobs() throws SQLException {
        return jobs.between(0, NEVER);
    }

    @Override
    public List<Job> getAllJobs(long first, long last) throws SQLException {
        return jobs.between(first, last);
    }

    @Override
    public void addListener(JobListener listener) {
        listeners.add(listener);
    }

    @Override
    public void removeListener(JobListener listener) {
        listeners.remove(listener);
    }

    @Override
    public long size() {
        return jobs.size.bytes();
    }

    /** The broker asks for only one. */
    @Override
    public JobScheduler getJobScheduler(String name) {
        return this;
    }

    @Override
    public boolean removeJobScheduler(String name) {
        return false;
    }

    @Override
    public String getName() {
        return "JMS";
    }

    @Override
    public File getDirectory() {
        return null;
    }

    @Override
    public void setDirectory(File directory) {}

    private void keepDispatching() {
        try {
            while (dispatcher == Thread.currentThread()) {
                wakeUps.drainPermits();
                jobs.size.measureIfDue();
                long wait = earliest.get() - System.currentTimeMillis();
                if (wait > 0) {
                    wakeUps.tryAcquire(Math.min(wait, LONGEST_NAP_MILLISECONDS), MILLISECONDS);
                } else if (canSend()) {
                    dispatchOne();
                } else {
                    Thread.sleep(50);
                }
            }
        } catch (Exception error) {
            if (!broker.isStopping()) {
                Database.giveUp(error);
            }
        }
    }

    /** A send would fail or wait, and the job can still be removed while it waits here. */
    private boolean canSend() {
        return broker.isStarted() && !broker.isStopping()
            && !broker.getSystemUsage().getStoreUsage().isFull();
    }

    private void dispatchOne() throws Exception {
        long now = System.currentTimeMillis();
        InMemoryJob job = jobs.firstDue(now);
        if (job == null) {
            earliest.set(NEVER); // before the query, so that a job added meanwhile is not missed
            long next = jobs.nextTime();
            earliest.accumulateAndGet(next < 0 ? NEVER : next, Math::min);
            return;
        }
        ByteSequence payload = new ByteSequence(job.getPayload());
        int repeat = job.getRepeat();
        if (job.isCron() && repeat != 0) { // each of its times begins a series
            schedule(UUID.randomUUID().toString(), payload, "", job.getDelay(), job.getPeriod(),
                repeat);
        } else {
            listeners.forEach(listener -> listener.scheduledJob(job.getJobId(), payload));
        }
        if (abandoned == Thread.currentThread()) {
            return; // the stop has not waited, and may have cut the send short
        }
        long next = job.isCron() ? nextCronTime(job, now) : after(now, job.getPeriod());
        if (job.isCron() ? next > now : repeat != 0) {
            jobs.postpone(job.getJobId(), next, job.isCron() || repeat < 0 ? repeat : repeat - 1);
        } else {
            jobs.remove(job.getJobId());
        }
    }

    private static long nextCronTime(Job job, long now) {
        try {
            return CronParser.getNextScheduledTime(job.getCronEntry(), now);
        } catch (Exception error) {
            LOG.warn("The job {} has no next time: {}", job.getJobId(), error.toString());
            return now;
        }
    }

    private static long after(long time, long wait) {
        return wait > NEVER - time ? NEVER : time + Math.max(0, wait);
    }
}
