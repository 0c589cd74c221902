import dev.merapi.algorithm.DeviceRange;
import dev.merapi.kernel.Philox;
import dev.merapi.runtime.Context;
import java.util.Locale;

/**
 * Prices a European call by Monte Carlo, in one fused pass that stores nothing, and compares it with Black-Scholes.
 *
 * <pre>./merapi run examples/OptionPricing.java [PATHS]</pre>
 */
class OptionPricing {
    record Call(double spot, double strike, double rate, double volatility, double years) {
        /** The discounted payoff on the path that ends {@code shock} standard deviations from the mean. */
        double payoff(double shock) {
            double end = spot * Math.exp((rate - volatility * volatility / 2) * years + spread() * shock);
            return Math.max(end - strike, 0) * Math.exp(-rate * years);
        }

        double blackScholes() {
            double d = (Math.log(spot / strike) + rate * years) / spread() + spread() / 2;
            return spot * normalCdf(d) - strike * Math.exp(-rate * years) * normalCdf(d - spread());
        }

        double spread() {
            return volatility * Math.sqrt(years);
        }
    }

    record Sums(double values, double squares) {
        static Sums of(double value) {
            return new Sums(value, value * value);
        }

        Sums plus(Sums other) {
            return new Sums(values + other.values, squares + other.squares);
        }
    }

    void main(String[] args) {
        if (args.length > 1 || (args.length == 1 && !args[0].matches("[1-9][0-9]{1,14}"))) {
            System.err.println("OptionPricing: the one argument is the number of paths, from 10 to below 10^15");
            System.exit(1);
        }
        long paths = args.length == 1 ? Long.parseLong(args[0]) : 10_000_000;
        Call call = new Call(100, 105, 0.05, 0.2, 1);
        Philox random = new Philox(2026);

        try (Context gpu = Context.open()) {
            Sums sums = DeviceRange.counting(gpu, paths)
                    .map(path -> Sums.of(call.payoff(random.normal(path))))
                    .reduce(new Sums(0, 0), Sums::plus);

            double price = sums.values() / paths;
            double error = Math.sqrt((sums.squares() / paths - price * price) / (paths - 1));
            IO.println(paths + " paths on " + gpu.device().name());
            System.out.printf(
                    Locale.ROOT,
                    "Monte Carlo:    %.5f%nStandard error: %.5f%nBlack-Scholes:  %.5f%n",
                    price,
                    error,
                    call.blackScholes());
        }
    }

    /** By its series: 1/2 + pdf(x) (x + x^3/3 + x^5/(3*5) + ...). */
    static double normalCdf(double x) {
        double sum = 0;
        double term = x;
        for (int odd = 3; sum + term != sum; odd += 2) {
            sum += term;
            term *= x * x / odd;
        }
        return 0.5 + sum * Math.exp(-x * x / 2) / Math.sqrt(2 * Math.PI);
    }
}
