package dev.merapi.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.List;

/** A card as {@code nvidia-smi} lists it, which is where Spark's discovery script has its addresses from. */
record NvidiaCard(String index, String uuid, String model) {
    /** In the order of the PCI bus; none on a machine without that tool. */
    static List<NvidiaCard> installed() {
        ProcessBuilder query = new ProcessBuilder("nvidia-smi", "--query-gpu=index,uuid,name", "--format=csv,noheader");
        try (var output = query.redirectError(Redirect.DISCARD).start().getInputStream()) {
            return parse(new String(output.readAllBytes(), UTF_8));
        } catch (IOException missing) {
            return List.of();
        }
    }

    /** Passes over the lines in which the tool complains. */
    static List<NvidiaCard> parse(String listing) {
        return listing.lines()
                .map(line -> line.strip().split(", ", 3))
                .filter(fields -> fields.length == 3 && fields[0].matches("\\d+"))
                .map(fields -> new NvidiaCard(fields[0], fields[1], fields[2]))
                .toList();
    }

    /** CUDA takes the start of a UUID too. */
    boolean isCalled(String name) {
        return name.equals(index) || (name.startsWith("GPU-") && uuid.startsWith(name));
    }
}
