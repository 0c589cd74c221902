package dev.merapi.benchmarks.rows;

import dev.merapi.runtime.Context;
import java.util.function.Consumer;

/** One case. It makes its own inputs, so it can run alone, or beside the others. */
public final class Row {
    private final String name;
    private final Element<?> element;
    private final Consumer<Trial> body;

    Row(String name, Element<?> element, Consumer<Trial> body) {
        this.name = name;
        this.element = element;
        this.body = body;
    }

    /** The algorithm, the element and perhaps the input, such as {@code merge/i32/skewed}. */
    public String name() {
        return name;
    }

    /** Makes the inputs for a suite's size, hands the call to the stopwatch, and frees them. */
    public void run(Context gpu, int log2n, Stopwatch stopwatch) {
        try (Inputs inputs = new Inputs(gpu, element.log2count(log2n))) {
            body.accept(new Trial(inputs, stopwatch));
        }
    }
}
