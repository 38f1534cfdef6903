package mqplane;

/** What the node reads. The limits may be read once Serving is true. */
public interface StatusMBean {
    /** Waits a moment for the start to finish, so that the node learns of it without polling. */
    boolean isServing() throws InterruptedException;

    long getHeapBytes();

    int getProcessors();

    int getConnections();

    long getStoreBytes();

    int getStorePercentUsed();

    long getTempBytes();
}
