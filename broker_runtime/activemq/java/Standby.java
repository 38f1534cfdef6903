package mqplane;

/** Whether this instance of a pair is waiting for its store's lock. */
final class Standby {
    private static volatile boolean waiting;

    /** A locker calls it each time that it finds the lock held by the other instance. */
    static void waits() {
        waiting = true;
    }

    /** A locker calls it once it has the lock, before the store is read. */
    static void takesOver() throws Exception {
        waiting = false;
    }

    static boolean isWaiting() {
        return waiting;
    }
}
