import dev.merapi.algorithm.DeviceRange;
import dev.merapi.algorithm.DeviceVector;
import dev.merapi.runtime.Context;
import java.util.Locale;

/**
 * Plain Java lambdas on the best device.
 *
 * <pre>./merapi run examples/Quickstart.java</pre>
 */
class Quickstart {
    record Trade(int account, float price, long quantity) {
        double value() {
            return (double) price * quantity;
        }
    }

    void main() {
        try (Context gpu = Context.open()) {
            IO.println("Running on " + gpu.device().name() + " (" + gpu.device().id() + ")");

            DeviceVector<Trade> book = DeviceRange.counting(gpu, 1_000_000)
                    .map(i -> new Trade((int) (i * 31 % 97), i % 400 * 0.25f, i % 13))
                    .toVector();

            // The filter, the map and the sum are one kernel. The captured limit is its argument.
            long limit = 10;
            double exposure =
                    book.filter(t -> t.quantity() > limit).map(Trade::value).reduce(0.0, Double::sum);
            System.out.printf(Locale.ROOT, "Trades of more than %d units are worth %.2f%n", limit, exposure);

            book.sortBy(Trade::value);
            IO.println("The largest is " + book.last());
        }
    }
}
