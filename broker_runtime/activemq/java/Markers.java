package mqplane;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Files that tell the node something by existing. Being empty, they need no free block. */
final class Markers {
    static void create(Path marker) throws IOException {
        try (FileChannel file = FileChannel.open(marker, CREATE, WRITE);
                FileChannel directory = FileChannel.open(marker.getParent(), READ)) {
            file.force(true);
            directory.force(true);
        }
    }
}
