package dev.merapi.internal.bytecode;

import dev.merapi.internal.bytecode.capture.Origin;
import dev.merapi.internal.bytecode.classfile.ClassFields;
import dev.merapi.internal.bytecode.interpret.Captures;
import dev.merapi.internal.ir.Op;
import dev.merapi.internal.ir.Procedure;
import dev.merapi.internal.ir.UsualArguments;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.reflect.Reflection;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.UserCode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Says what to expect of the launches of a lambda: plain pointers, and a grid of ints with the axes that the code asks for. */
final class UsualLaunch {
    private static final List<Integer> KINDS = List.of(Invocation.LINE, Invocation.SMALL_PLANE, Invocation.ANY_GRID);

    private UsualLaunch() {}

    /** A field of the invocation. */
    static Origin field(String name) {
        return new Origin.FieldOf(0, Reflection.opened(ClassFields.find(Invocation.class, name)));
    }

    static UsualArguments of(Invocation invocation, Procedure kernel, Captures captures) {
        // The algorithms have checked their bounds and made their alignment known, so one version serves them.
        if (invocation.shape().threads() != 0
                || UserCode.isMerapis(invocation.body().getClass())) return UsualArguments.NONE;
        UsualArguments pointers = captures.usual();
        Map<Integer, Integer> limits = new HashMap<>(pointers.limits());
        for (String size : List.of("globalSize", "globalSizeY", "globalSizeZ"))
            limits.put(wordOf(size, kernel, captures), UsualArguments.MOST_THREADS);
        limits.put(wordOf("gridKind", kernel, captures), KINDS.get(axesOfBody(kernel) - 1));
        return new UsualArguments(limits, pointers.elementBytes());
    }

    private static int wordOf(String field, Procedure kernel, Captures captures) {
        return kernel.parameters().indexOf(captures.read(field(field)).value());
    }

    /** How many axes the body knows of. The test of the grid's end, which is not in the body, asks for all. */
    private static int axesOfBody(Procedure kernel) {
        int axes = 1;
        for (Value value : kernel.instructions()) {
            if (value.op() instanceof Op.Position position && isInBody(value))
                axes = Math.max(axes, position.axis() + 1);
        }
        return axes;
    }

    private static boolean isInBody(Value value) {
        for (Location at = value.location(); at != null; at = at.caller()) {
            if (!at.className().equals(Invocation.class.getName())) return true;
        }
        return false;
    }
}
