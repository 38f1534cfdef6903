package mqplane;

import java.io.File;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import org.apache.activemq.broker.Broker;
import org.apache.activemq.broker.BrokerFilter;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.usage.SystemUsage;
import org.apache.activemq.usage.Usage;
import org.slf4j.LoggerFactory;

/**
 * Moves each store's limit with the free disk, so that producers block before the disk fills and
 * go on when there is room. It lives in the broker, and so works while the node's agent is down.
 */
final class DiskGuard extends BrokerFilter {
    private static final long PERIOD_MILLISECONDS = 500;
    /** To ActiveMQ, a limit of zero is no limit. */
    private static final long LEAST_LIMIT = 4096;

    private record Store(Usage<?> usage, File directory, long fullLimit) {
        Store(Usage<?> usage, File directory) {
            this(usage, directory, usage.getLimit());
        }
    }

    private final List<Store> stores;
    private final long reserve;
    private final Timer timer = new Timer("disk guard", true);

    DiskGuard(Broker next, BrokerService broker, long reserve) throws Exception {
        super(next);
        this.reserve = reserve;
        SystemUsage usage = broker.getSystemUsage();
        File journal = broker.isPersistent()
            ? broker.getPersistenceAdapter().getDirectory()
            : broker.getDataDirectoryFile();
        Store temp = new Store(usage.getTempUsage(), broker.getDataDirectoryFile());
        stores = broker.getPersistenceAdapter() instanceof DatabaseMessages
            ? List.of(temp) // the others are not on this node's disk
            : List.of(
                new Store(usage.getStoreUsage(), journal),
                temp,
                new Store(usage.getJobSchedulerUsage(), broker.getSchedulerDirectoryFile()));
    }

    /** Runs once the stores know their sizes, and before any listener opens. */
    @Override
    public void start() throws Exception {
        super.start();
        adjust();
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                adjust();
            }
        }, PERIOD_MILLISECONDS, PERIOD_MILLISECONDS);
    }

    @Override
    public void stop() throws Exception {
        timer.cancel();
        super.stop();
    }

    private void adjust() {
        for (Store store : stores) {
            try {
                // Never below what is used: ActiveMQ keeps the percentage in an int that overflows.
                long room = Math.max(0, store.directory().getUsableSpace() - reserve);
                long possible = Math.max(LEAST_LIMIT, store.usage().getUsage() + room);
                long limit = Math.min(store.fullLimit(), possible);
                if (limit != store.usage().getLimit()) {
                    store.usage().setLimit(limit);
                }
            } catch (RuntimeException error) {
                LoggerFactory.getLogger(DiskGuard.class)
                    .warn("Cannot measure {}: {}", store.directory(), error.toString());
            }
        }
    }
}
