package app;

import dev.merapi.algorithm.DeviceRange;
import dev.merapi.runtime.Context;

public class Main {
    record Square(long side) {
        long area() {
            return side * side;
        }
    }

    public static void main(String[] args) {
        try (Context gpu = Context.open()) {
            System.out.println(DeviceRange.tabulate(gpu, 10, Square::new)
                    .toVector()
                    .map(Square::area)
                    .reduce(0L, Long::sum));
        }
    }
}
