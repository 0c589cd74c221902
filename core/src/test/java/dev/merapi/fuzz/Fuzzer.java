package dev.merapi.fuzz;

import dev.merapi.fuzz.Vocabulary.Input;
import dev.merapi.kernel.DeviceFunction;
import dev.merapi.runtime.Context;
import dev.merapi.runtime.Device;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/**
 * The differential fuzzer. The method with a given seed is always the same, so a finding is repeated with that seed and
 * a count of 1. As a program it takes a device, a count, the first seed and a number of threads.
 */
public final class Fuzzer {
    private static final int METHODS_PER_COMPILATION = 60;
    private static final int METHODS_PER_KERNEL = 4;
    private static final int MAX_FINDINGS = 5;
    private static final int SHRINKING_STEPS = 40;

    private final Device device;
    private final Map<String, Integer> constructs = new ConcurrentSkipListMap<>();
    private final Queue<Finding> findings = new ConcurrentLinkedQueue<>();
    private final AtomicLong refusalsOfIdentity = new AtomicLong();

    record Finding(long seed, Fragment body, String difference) {
        @Override
        public String toString() {
            return "the method of seed " + seed + " " + difference + "\n" + body.source();
        }
    }

    Fuzzer(Device device) {
        this.device = device;
        for (Grammar.Construct construct : Grammar.CONSTRUCTS) constructs.put(construct.name(), 0);
    }

    public static void main(String[] args) throws InterruptedException {
        Fuzzer fuzzer = new Fuzzer(Device.named(args[0]));
        long count = Long.parseLong(args[1]);
        long seed = Long.parseLong(args[2]);
        int threads = Integer.parseInt(args[3]);
        List<Thread> workers = new ArrayList<>();
        long[] compared = new long[threads];
        for (int i = 0; i < threads; i++) {
            int worker = i;
            workers.add(Thread.ofPlatform()
                    .start(() -> compared[worker] =
                            fuzzer.run(seed + count * worker / threads, seed + count * (worker + 1) / threads)));
        }
        for (Thread worker : workers) worker.join();
        long total = LongStream.of(compared).sum();
        System.out.println(fuzzer.constructs());
        System.out.println(total + " methods on " + fuzzer.device.name() + ", " + fuzzer.findings.size()
                + " with a mismatch or a refusal, and " + fuzzer.refusalsOfIdentity() + " more refused for identity");
        for (Finding finding : fuzzer.findings) System.out.println(finding.seed() + " " + finding.difference());
        for (Finding finding : fuzzer.findings.stream().limit(2).toList()) System.out.println(fuzzer.shrink(finding));
        System.exit(fuzzer.findings.isEmpty() && total == count ? 0 : 1);
    }

    /** Compares the methods of a range of seeds, and gives how many: it stops after a few findings. */
    long run(long firstSeed, long endSeed) {
        long seed = firstSeed;
        while (seed < endSeed && findings.size() < MAX_FINDINGS) {
            List<Fragment> bodies = LongStream.range(seed, Math.min(endSeed, seed + METHODS_PER_COMPILATION))
                    .mapToObj(each -> Generator.body(each, name -> constructs.merge(name, 1, Integer::sum)))
                    .toList();
            compare(seed, bodies);
            seed += bodies.size();
        }
        return seed - firstSeed;
    }

    /** A context holds its kernels until it closes, and one thread's faults must not reach another. */
    private void compare(long firstSeed, List<Fragment> bodies) {
        List<DeviceFunction<Input, Long>> methods = Javac.compile(bodies);
        try (Context context = Context.open(device)) {
            for (int from = 0; from < methods.size(); from += METHODS_PER_KERNEL) {
                int to = Math.min(methods.size(), from + METHODS_PER_KERNEL);
                Optional<String> together = Comparison.difference(context, methods.subList(from, to));
                if (together.isEmpty()) continue;
                List<Finding> alone = new ArrayList<>();
                for (int i = from; i < to; i++) {
                    Optional<String> difference = Comparison.difference(context, List.of(methods.get(i)));
                    if (difference.isPresent()) alone.add(new Finding(firstSeed + i, bodies.get(i), difference.get()));
                }
                if (alone.isEmpty()) {
                    alone.add(new Finding(
                            firstSeed + from,
                            Fragment.of(""),
                            "or one of the next, only in one kernel with them, " + together.get()));
                }
                for (Finding finding : alone) {
                    if (Comparison.isRefusalOfIdentity(finding.difference())) refusalsOfIdentity.incrementAndGet();
                    else findings.add(finding);
                }
            }
        }
    }

    /** Leaves out statements for as long as some difference remains. */
    Finding shrink(Finding finding) {
        Finding smallest = finding;
        try (Context context = Context.open(device)) {
            int next = 0;
            for (int step = 0; step < SHRINKING_STEPS; step++) {
                List<Fragment> all = smallest.body().smaller();
                if (next >= all.size()) break;
                List<Fragment> candidates = all.subList(next, Math.min(all.size(), next + METHODS_PER_KERNEL));
                List<DeviceFunction<Input, Long>> methods = Javac.compile(candidates);
                for (int i = 0; i < methods.size(); i++, next++) {
                    Optional<String> difference = Comparison.difference(context, List.of(methods.get(i)));
                    if (difference.isEmpty() || Comparison.isRefusalOfIdentity(difference.get())) continue;
                    smallest = new Finding(finding.seed(), candidates.get(i), difference.get());
                    break;
                }
            }
        }
        return smallest;
    }

    List<Finding> findings() {
        return List.copyOf(findings);
    }

    /** How many methods were refused for an {@code ==} that the manual rules out. They are no findings. */
    long refusalsOfIdentity() {
        return refusalsOfIdentity.get();
    }

    /** How often each construct was generated. */
    Map<String, Integer> constructs() {
        return Collections.unmodifiableMap(constructs);
    }
}
