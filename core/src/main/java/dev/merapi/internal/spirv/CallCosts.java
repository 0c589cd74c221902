package dev.merapi.internal.spirv;

import dev.merapi.internal.spirv.module.Instruction;
import dev.merapi.internal.spirv.module.Limits;
import dev.merapi.internal.spirv.module.Routine;
import dev.merapi.internal.spirv.module.SpirvModule;
import dev.merapi.internal.spirv.translate.FunctionBody;
import dev.merapi.internal.spirv.translate.Translation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Checks every function once, and tells what each costs with its calls inlined. */
final class CallCosts {
    private record Cost(long operations, int depth) {}

    private record Call(Instruction site, Routine callee) {}

    private final Map<Routine, Long> ownOperations = new HashMap<>();
    private final Map<Routine, List<Call>> calls = new HashMap<>();
    private final Map<Routine, Cost> costs = new HashMap<>();
    private final Set<Routine> path = new HashSet<>();

    CallCosts(List<SpirvModule> modules, Translation checker) {
        for (SpirvModule module : modules) {
            for (Routine routine : module.routines.values()) {
                if (!routine.hasBody() || calls.containsKey(routine)) continue;
                List<Call> sites = new ArrayList<>();
                long before = checker.code.spent();
                FunctionBody.check(checker, routine, (site, callee) -> sites.add(new Call(site, callee)));
                ownOperations.put(routine, checker.code.spent() - before);
                calls.put(routine, sites);
            }
        }
    }

    /** Refuses a kernel that recurses, or that would be too deep or too large when inlined. */
    void checkKernel(Instruction entryPoint, Routine routine) {
        cost(entryPoint, routine);
    }

    private Cost cost(Instruction site, Routine routine) {
        Cost known = costs.get(routine);
        site.limit(path.size() + (known == null ? 1L : known.depth), Limits.CALL_DEPTH, "levels of calls");
        if (known != null) return known;
        if (!path.add(routine)) throw site.unsupported("recursion");
        long operations = ownOperations.getOrDefault(routine, 0L);
        int depth = 0;
        for (Call call : calls.getOrDefault(routine, List.of())) {
            Cost callee = cost(call.site, call.callee);
            operations += callee.operations;
            depth = Math.max(depth, callee.depth);
        }
        site.limit(operations, Limits.KERNEL_OPERATIONS, "operations in a kernel with its calls inlined");
        path.remove(routine);
        Cost cost = new Cost(operations, depth + 1);
        costs.put(routine, cost);
        return cost;
    }
}
