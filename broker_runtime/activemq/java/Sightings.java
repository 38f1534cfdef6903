package mqplane;

import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.Message;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.util.LRUCache;

/** Which messages of topics have come over bridges lately. One may come by several routes. */
final class Sightings {
    /** Each holds a bit for 64 of one producer's messages. */
    private static final int BLOCKS = 20_000;

    private record Block(ActiveMQDestination topic, ProducerId producer, long number) {}

    private record Sighting(Block block, long bit) {}

    private final Map<Block, Long> published = new LRUCache<>(BLOCKS);
    private final Map<Block, Long> heldUp = new LRUCache<>(BLOCKS);
    private final Map<Sighting, CompletableFuture<Void>> underWay = new ConcurrentHashMap<>();

    /**
     * A copy is dropped only once another has been published, not while one may still fail.
     * `publish` returns false if flow control has put the message aside, where a crash loses it.
     */
    void publishOnce(Message message, Callable<Boolean> publish) throws Exception {
        long sequence = message.getMessageId().getProducerSequenceId();
        Block block = new Block(
            message.getDestination(), message.getMessageId().getProducerId(), sequence >> 6);
        Sighting sighting = new Sighting(block, 1L << (sequence & 63));
        CompletableFuture<Void> ours = new CompletableFuture<>();
        for (CompletableFuture<Void> other;
                (other = underWay.putIfAbsent(sighting, ours)) != null; ) {
            other.get();
        }
        try {
            if (!isIn(published, sighting)) {
                if (isIn(heldUp, sighting)) {
                    message.setRedeliveryCounter(Math.max(1, message.getRedeliveryCounter()));
                }
                add(publish.call() || !message.isPersistent() ? published : heldUp, sighting);
            }
        } finally {
            underWay.remove(sighting);
            ours.complete(null);
        }
    }

    private synchronized boolean isIn(Map<Block, Long> blocks, Sighting sighting) {
        return (blocks.getOrDefault(sighting.block(), 0L) & sighting.bit()) != 0;
    }

    private synchronized void add(Map<Block, Long> blocks, Sighting sighting) {
        blocks.merge(sighting.block(), sighting.bit(), (bits, bit) -> bits | bit);
    }
}
