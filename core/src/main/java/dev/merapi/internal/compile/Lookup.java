package dev.merapi.internal.compile;

import dev.merapi.internal.bytecode.capture.HostNames;
import dev.merapi.internal.bytecode.capture.Transcript;
import dev.merapi.internal.cache.DiskCache;
import dev.merapi.internal.cache.Dump;
import dev.merapi.internal.cache.EntryReader;
import dev.merapi.internal.cache.EntryWriter;
import dev.merapi.internal.cache.Versions;
import org.jspecify.annotations.Nullable;

/**
 * One search of the disk cache for what the compiler would make of some objects. An entry is a {@link Transcript} and then
 * its result.
 *
 * <p>Nobody knows a whole transcript before compiling, so an entry is named by the fingerprint of a start of it. The search
 * begins with the heading alone. Where an entry's answer differs, the transcript so far, with this JVM's answer, names the next
 * entry. So the entries form a tree, of which a search reads one path.
 */
final class Lookup {
    /** A longer path gives up its last entry. */
    private static final int LONGEST_PATH = 24;

    /** How a result lies in an entry. Reading makes only plain data, and objects that the transcript has met. */
    interface Format<T> {
        void write(T result, EntryWriter out, HostNames names);

        T read(EntryReader in, HostNames names);
    }

    private final @Nullable DiskCache cache;
    private final @Nullable String heading;
    private final Object root;
    private final Object subject;

    private Transcript transcript;
    private long name;

    /** The purpose tells all that the result depends on, but for the versions and for what the compiler asks. */
    Lookup(String purpose, Object root, Object subject) {
        this.cache = DiskCache.configured();
        String versions = cache == null ? null : Versions.stamp();
        this.heading = versions == null ? null : versions + " " + purpose;
        this.root = root;
        this.subject = subject;
        this.transcript = new Transcript(heading, root, subject);
        this.name = transcript.fingerprint();
    }

    /** The stored result, or null. It may run the user's static initializers, so the caller holds no lock. */
    <T> @Nullable T find(Format<T> format) {
        if (cache == null || !transcript.isRepeatable()) return null;
        for (int step = 1; ; step++) {
            EntryReader entry = cache.read(name);
            if (entry == null) return null;
            T result = replay(entry, format);
            // A dump needs the compiler's stages.
            if (result != null && !Dump.isOn()) return result;
            long next = transcript.fingerprint();
            transcript = new Transcript(heading, root, subject);
            if (result != null || next == name || step == LONGEST_PATH) return null;
            name = next;
        }
    }

    private <T> @Nullable T replay(EntryReader entry, Format<T> format) {
        try {
            return transcript.replay(entry) ? format.read(entry, transcript.names()) : null;
        } catch (RuntimeException | LinkageError unanswerable) {
            // If the compiler comes to the same question, it says what is wrong.
            return null;
        }
    }

    /** That of the stored result, or else a new one for the compiler. */
    Transcript transcript() {
        return transcript;
    }

    /** Stores what the compiler has made with the transcript, if another JVM could check it. It runs no user code. */
    <T> void store(T result, Format<T> format) {
        if (cache == null || !transcript.isRepeatable()) return;
        try {
            EntryWriter entry = transcript.end();
            format.write(result, entry, transcript.names());
            cache.write(name, entry.toBytes());
        } catch (HostNames.Nameless inMessage) {
            // Each JVM compiles this kernel.
        }
    }
}
