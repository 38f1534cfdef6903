package mqplane;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.activemq.broker.BrokerPlugin;
import org.apache.activemq.broker.BrokerService;
import org.apache.activemq.usage.SystemUsage;
import org.apache.activemq.util.DefaultIOExceptionHandler;

/** A pair's store in PostgreSQL. controller/stores/schema.sql makes its tables and functions. */
final class DatabaseStore {
    /** Before the start, and after the launcher has set its own handler of store failures. */
    static void prepare(BrokerService broker, Secrets secrets) throws Exception {
        Map<String, String> settings = secrets.section("database");
        if (settings.isEmpty()) {
            return;
        }
        Database database = new Database(settings, broker);
        DatabaseLease lease = new DatabaseLease(
            database, settings.get("storeId"), Boolean.parseBoolean(settings.get("expectsStore")));
        DatabaseMessages messages = new DatabaseMessages(database, lease);

        broker.setPersistenceAdapter(messages);
        SystemUsage usage = broker.getSystemUsage();
        usage.getStoreUsage().setStore(messages);
        if (broker.isSchedulerSupport()) {
            DatabaseScheduler scheduler = new DatabaseScheduler(broker, new DatabaseJobs(database));
            broker.setJobSchedulerStore(scheduler);
            usage.getJobSchedulerUsage().setStore(scheduler);
        }

        List<BrokerPlugin> plugins = new ArrayList<>(List.of(broker.getPlugins()));
        plugins.add(0, next -> new DatabaseGuard(next, lease));
        broker.setPlugins(plugins.toArray(new BrokerPlugin[0]));
        broker.setIoExceptionHandler(new DefaultIOExceptionHandler() {
            @Override
            public void handle(IOException error) {
                Database.giveUp(error);
            }
        });
    }
}
