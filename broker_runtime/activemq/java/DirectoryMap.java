package mqplane;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import javax.naming.NamingException;
import javax.naming.directory.DirContext;
import org.apache.activemq.security.SimpleCachedLDAPAuthorizationMap;
import org.slf4j.LoggerFactory;

/**
 * What the renderer makes of cachedLDAPAuthorizationMap. It connects as the logins do, reads the
 * directory on a thread of its own, and grants nothing that it has not read.
 */
public final class DirectoryMap extends SimpleCachedLDAPAuthorizationMap {
    private static final long DEFAULT_MILLISECONDS = 30_000;
    private static final long LEAST_MILLISECONDS = 1_000;
    private static final long RETRY_MILLISECONDS = 5_000;

    private final CountDownLatch retired = new CountDownLatch(1);
    private volatile boolean loaded;

    boolean hasSettingsOf(DirectoryMap other) {
        return settings().equals(other.settings());
    }

    /** If the directory cannot be reached, the rights that were last read stay. */
    synchronized void load() throws Exception {
        @SuppressWarnings("unchecked") // ActiveMQ has no accessor for it
        var map = (AtomicReference<Object>)
            Policies.field(SimpleCachedLDAPAuthorizationMap.class, "map").get(this);
        Object lastRead = map.get();
        context = createContext();
        try {
            query();
            // A query only logs the searches that fail, and leaves their rights out.
            loaded = isContextAlive();
            if (!loaded) {
                map.set(lastRead);
                throw new NamingException("the directory went away while its rights were read");
            }
        } finally {
            context.close();
            context = null;
        }
    }

    /** So that the first login after a start or an outage need not wait for the next refresh. */
    void loadOnce() throws Exception {
        if (!loaded) {
            load();
        }
    }

    void startRefreshing(Runnable afterEach) {
        Thread thread = new Thread(() -> {
            try {
                long pause;
                do {
                    pause = refresh(afterEach);
                } while (!retired.await(pause, TimeUnit.MILLISECONDS));
            } catch (InterruptedException stopped) {
                Thread.currentThread().interrupt();
            }
        }, "directory rights");
        thread.setDaemon(true);
        thread.start();
    }

    void stopRefreshing() {
        retired.countDown();
    }

    @Override
    protected DirContext createContext() throws NamingException {
        return Directory.current().connect();
    }

    /** The superclass would also ask for change notifications, which few directories give. */
    @Override
    protected DirContext open() {
        return context;
    }

    /** The superclass would read the directory here, on a client's thread or the start's. */
    @Override
    protected void checkForUpdates() {}

    @Override
    public Set<Object> getTempDestinationAdminACLs() {
        return orNobody(super.getTempDestinationAdminACLs());
    }

    @Override
    public Set<Object> getTempDestinationReadACLs() {
        return orNobody(super.getTempDestinationReadACLs());
    }

    @Override
    public Set<Object> getTempDestinationWriteACLs() {
        return orNobody(super.getTempDestinationWriteACLs());
    }

    /** To ActiveMQ, null means everybody. */
    private static Set<Object> orNobody(Set<Object> allowed) {
        return allowed == null ? Set.of() : allowed;
    }

    /** Returns the milliseconds until the next. */
    private long refresh(Runnable afterwards) {
        long interval = getRefreshInterval() < 0
            ? DEFAULT_MILLISECONDS
            : Math.max(LEAST_MILLISECONDS, getRefreshInterval());
        try {
            load();
            afterwards.run();
            return interval;
        } catch (Exception error) {
            LoggerFactory.getLogger(DirectoryMap.class)
                .warn("Cannot read the rights from the directory: {}", Causes.explain(error));
            return Math.min(interval, RETRY_MILLISECONDS);
        }
    }

    private List<Object> settings() {
        return Arrays.asList(getQueueSearchBase(), getTopicSearchBase(), getTempSearchBase(),
            getRefreshInterval(), isLegacyGroupMapping(), getPermissionGroupMemberAttribute(),
            getAdminPermissionGroupSearchFilter(), getReadPermissionGroupSearchFilter(),
            getWritePermissionGroupSearchFilter(), getGroupObjectClass(), getUserObjectClass(),
            getGroupNameAttribute(), getUserNameAttribute());
    }
}
