package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.capture.Origin;
import dev.merapi.internal.bytecode.classfile.Callee;
import dev.merapi.internal.bytecode.classfile.ClassCode;
import dev.merapi.internal.bytecode.classfile.ClassFiles;
import dev.merapi.internal.bytecode.classfile.HostLambda;
import dev.merapi.internal.bytecode.classfile.MethodCode;
import dev.merapi.internal.bytecode.classfile.Platform;
import dev.merapi.internal.bytecode.classfile.Refusal;
import dev.merapi.internal.bytecode.value.Closure;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.ir.Type;
import dev.merapi.internal.kernel.Outlined;
import dev.merapi.internal.kernel.Scalar;
import dev.merapi.internal.report.UserCode;
import java.io.OutputStream;
import java.io.Serializable;
import java.lang.constant.ClassDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Finds the method that a call runs, and inlines it, or has it replaced, or compiled as one of the {@link Functions}. A receiver is the first argument. */
public final class Calls {
    /** Merapi's own methods do not count: they nest only as a lazy chain does, which has its own limit. */
    static final int MAX_DEPTH = 256;

    /** Only a long lazy chain nests as many of Merapi's own methods. */
    private static final int LONG_CHAIN = 64;

    /** How many steps a method may take inside itself before it is marked as recursive. */
    private static final int RECURSION_BUDGET = 2_000;

    /** And how deep it may go, since the interpreter needs far more stack for a call than the JVM does. */
    private static final int RECURSION_LEVELS = 32;

    private static final Callee EQUALS = new Callee(Object.class, "equals", "(Ljava/lang/Object;)Z");

    /**
     * An inlined call that has not returned.
     *
     * @param steps those of the compilation when it began
     */
    private record Open(Activation activation, MethodCode method, List<Datum> arguments, int steps) {}

    private final Compilation compilation;
    private final List<Open> chain = new ArrayList<>();
    /** How many of those count towards the limit. */
    private int depth;
    /** Set while the inner part of a long chain is interpreted. */
    private @Nullable LargeStack relay;

    Calls(Compilation compilation) {
        this.compilation = compilation;
    }

    private Functions.Shared shared() {
        return compilation.functions.shared();
    }

    private Functions.Recursive recursive() {
        return compilation.functions.recursive();
    }

    public Datum invokeStatic(Callee callee, Datum... arguments) {
        Datum replaced = compilation.replacements.invokeStatic(compilation, callee, arguments);
        return replaced != null ? replaced : inline(ClassCode.find(callee), callee, arguments);
    }

    public Datum invokeSpecial(Callee callee, Datum[] arguments) {
        if (callee.name.equals("<init>") && (callee.owner == Object.class || callee.owner == Record.class))
            return Null.NULL;
        return inline(ClassCode.find(callee), callee, arguments);
    }

    /** Runs the constructor of a new cell, and gives the finished object. */
    Datum construct(Callee constructor, Datum[] arguments) {
        Cell cell = (Cell) arguments[0];
        if (cell.type == StringBuilder.class) {
            if (arguments.length > 1 && !(arguments[1] instanceof Primitive))
                compilation.state.write(cell, 0, compilation.messages.concat(arguments[1]));
            return cell;
        }
        if (cell.type == BigDecimal.class) return compilation.substitutes.construct(constructor, arguments);
        if (Throwable.class.isAssignableFrom(cell.type))
            return compilation.exceptions.construct(constructor, arguments);
        invokeSpecial(constructor, arguments);
        return compilation.instances.freeze(cell);
    }

    public Datum invokeVirtual(Callee callee, Datum... arguments) {
        Datum receiver = arguments[0];
        if (receiver == Null.NULL || receiver instanceof Choice) {
            return compilation.each(receiver, object -> invokeVirtual(callee, withReceiver(object, arguments)));
        }
        Datum replaced = compilation.replacements.invokeVirtual(compilation, callee, arguments);
        if (replaced != null) return replaced;
        Class<?> type = Instances.classOf(receiver);
        if (type.isEnum() && type.isSealed() && receiver instanceof Composite constant) {
            return invokeVirtual(callee, withReceiver(compilation.instances.constantsOf(constant), arguments));
        }
        if (receiver instanceof Composite lambda && lambda.form instanceof Closure closure) {
            MethodCode method = defaultMethod(closure.interfaces, callee);
            return method != null ? inline(method, callee, arguments) : apply(closure, lambda.parts, callee, arguments);
        }
        if (HostLambda.isLambda(type)) return invokeHostLambda(callee, arguments);
        if (ClassFiles.isPlatform(type)) Platform.requireSupported(type, callee);
        compilation.host.requireKnown(type);
        // IDEs and test runners replace System.out with a subclass of their own, whose code would only mislead.
        if (OutputStream.class.isAssignableFrom(type)) Platform.requireSupported(OutputStream.class, callee);
        return inline(ClassCode.select(type, callee), callee, arguments);
    }

    /** What {@link Objects#equals} gives, as a Java boolean. */
    public Datum equal(Datum a, Datum b) {
        Output out = compilation.out;
        Choice first = Choice.of(out, compilation.state.narrow(out, a));
        return compilation.either(
                first.present,
                () -> compilation.each(first.whenPresent(out), object -> equalObject(object, b)),
                () -> new Primitive(out.integer(out.not(Choice.of(out, b).present))));
    }

    private Datum equalObject(Datum object, Datum other) {
        if (isReflexive(Instances.classOf(object))) return invokeVirtual(EQUALS, object, other);
        return compilation.either(
                compilation.identities.surelyIdentical(object, other),
                () -> new Primitive(compilation.out.i32(1)),
                () -> invokeVirtual(EQUALS, object, other));
    }

    /** Whether the class's {@code equals} surely finds an object equal to itself, so that identity need not be asked. */
    private static boolean isReflexive(Class<?> type) {
        if (type.isArray() || type.isInterface() || HostLambda.isLambda(type) || ClassFiles.isPlatform(type))
            return true;
        MethodCode equals = ClassCode.select(type, EQUALS);
        return equals == null
                || ClassFiles.isPlatform(equals.owner)
                || UserCode.isMerapis(equals.owner)
                || equals.isGeneratedEquals();
    }

    /** The place in the code that is being interpreted, with the calls that led to it. */
    public List<Object> place() {
        List<Object> place = new ArrayList<>();
        for (Open call : chain) place.add(List.of(call.method, call.activation.current));
        return place;
    }

    private static Datum[] withReceiver(Datum receiver, Datum[] arguments) {
        Datum[] copy = arguments.clone();
        copy[0] = receiver;
        return copy;
    }

    /** The method that a lambda inherits, or null for the one that it implements. */
    private static @Nullable MethodCode defaultMethod(List<Class<?>> interfaces, Callee callee) {
        if (callee.owner == Object.class) return ClassCode.find(callee);
        MethodCode named = ClassCode.of(callee.owner).declared(callee);
        if (named != null && Modifier.isPrivate(named.flags)) return named;
        boolean implemented =
                named != null && Modifier.isAbstract(named.flags) && interfaces.getFirst() == callee.owner;
        return implemented ? null : ClassCode.inherited(interfaces, callee);
    }

    private Datum invokeHostLambda(Callee callee, Datum[] arguments) {
        Object lambda = Instances.hostObject(arguments[0]);
        MethodCode method = defaultMethod(List.of(lambda.getClass().getInterfaces()), callee);
        if (method != null) return inline(method, callee, arguments);
        if (!HostLambda.tellsItsCode(lambda)) {
            if (lambda instanceof Comparator && ClassFiles.isPlatform(lambda.getClass()))
                throw Platform.hostsComparator();
            throw new Refusal(
                    "a captured lambda of type " + callee.owner.getSimpleName()
                            + (lambda instanceof Serializable ? " belongs to the JDK" : " is not serializable")
                            + ", so its code cannot be found",
                    "declare it as a DeviceFunction or one of its kin, or let its interface extend Serializable");
        }
        Closure closure = compilation.closureOf(lambda);
        List<Field> fields = HostLambda.fieldsOf(lambda);
        Datum[] captured = new Datum[fields.size()];
        for (int i = 0; i < captured.length; i++) captured[i] = compilation.fields.get(arguments[0], fields.get(i));
        return apply(closure, captured, callee, arguments);
    }

    private Datum apply(Closure closure, Datum[] captured, Callee called, Datum[] arguments) {
        LargeStack back = relayBackFor(closure.target.owner);
        if (back != null) return back.handBack(() -> apply(closure, captured, called, arguments));
        StandIns standIns = compilation.standIns;
        if (standIns == null) return invokeTarget(closure, captured, called, arguments);
        return standIns.resultOf(
                () -> invokeTarget(closure, captured, called, arguments),
                closure.instantiated.returnType(),
                closure.home);
    }

    /** Calls a lambda's target, with the casts, boxing, unboxing and widening that the JVM would put in between. */
    private Datum invokeTarget(Closure closure, Datum[] captured, Callee called, Datum[] arguments) {
        Datum[] all = Arrays.copyOf(captured, captured.length + arguments.length - 1);
        for (int i = captured.length; i < all.length; i++) {
            int given = i - captured.length;
            ClassDesc expected = closure.instantiated.parameterType(given);
            Datum checked = adapt(arguments[given + 1], called.signature.parameterType(given), expected, closure.home);
            all[i] = adapt(checked, expected, closure.signature.parameterType(i), closure.target.owner);
        }
        Datum result = switch (closure.kind) {
            case STATIC, INTERFACE_STATIC -> invokeStatic(closure.target, all);
            case SPECIAL, INTERFACE_SPECIAL -> invokeSpecial(closure.target, all);
            case CONSTRUCTOR -> {
                Datum[] withObject = new Datum[all.length + 1];
                withObject[0] = compilation.instances.allocate(closure.target.owner);
                System.arraycopy(all, 0, withObject, 1, all.length);
                yield construct(closure.target, withObject);
            }
            default -> invokeVirtual(closure.target, all);
        };
        if (called.descriptor.endsWith(")V")) return Null.NULL;
        return adapt(result, closure.signature.returnType(), called.signature.returnType(), called.owner);
    }

    private Datum adapt(Datum datum, ClassDesc from, ClassDesc to, Class<?> home) {
        Scalar source = Callee.scalar(from);
        Scalar target = Callee.scalar(to);
        if (source != null) {
            return target == null
                    ? Instances.box(source, datum)
                    : new Primitive(compilation.out.cast(Type.of(target), datum.value()));
        }
        if (target != null) return compilation.instances.unbox(datum, target);
        return from.equals(to) ? datum : compilation.instances.cast(datum, compilation.resolve(home, to));
    }

    /** It stays on the stack while the method is interpreted, so what takes room is done in calls that return first. */
    public Datum inline(@Nullable MethodCode method, Callee callee, Datum[] arguments) {
        if (method == null) throw missing(callee);
        Datum result = withoutInlining(method, callee, arguments);
        if (result != null) return result;
        Runnable returned = shared().watch(method, arguments);
        result = recursive().isMarked(method) ? recursive().call(method, arguments) : activate(method, arguments);
        returned.run();
        return result;
    }

    private static Refusal missing(Callee callee) {
        return new Refusal("the method " + callee + " is missing from its class file", "build the program again");
    }

    /** Checks the call, and gives its result unless the method's code is to come here. */
    private @Nullable Datum withoutInlining(MethodCode method, Callee callee, Datum[] arguments) {
        LargeStack back = relayBackFor(method.owner);
        if (back != null) return back.handBack(() -> inline(method, callee, arguments));
        if (relay == null && chain.size() - depth == LONG_CHAIN) return onLargeStack(method, callee, arguments);
        if (ClassFiles.isPlatform(method.owner)) {
            Platform.requireSupported(method.owner, callee);
            Datum known = Throwable.class.isAssignableFrom(method.owner)
                    ? compilation.exceptions.invoke(method, callee, arguments)
                    : null;
            if (known != null) return known;
        }
        // Random has such methods, and one that the kernel has made is its thread's own.
        if (Modifier.isSynchronized(method.flags) && method.owner != Random.class) throw Refusal.locks();
        if (method.instructions.isEmpty()) {
            throw new Refusal(
                    "the native method " + callee + " cannot run on a device",
                    "call it on the host and capture the result");
        }
        if (Modifier.isStatic(method.flags)) compilation.initialize(method.owner);
        if (ClassFiles.mayChange(method.owner)) compilation.captures.read(new Origin.CodeOf(method.owner));
        if (isOutlined(method)) return shared().callAlways(method, arguments);
        if (!isUsers(method)) return null;
        if (recursive().isOpen() && recursive().isMarked(method))
            return recursive().call(method, arguments);
        watchForRecursion(method, Arrays.asList(arguments));
        return shared().call(method, callee, arguments);
    }

    private boolean isOutlined(MethodCode method) {
        return Outlined.class.isAssignableFrom(method.owner)
                && Modifier.isStatic(method.flags)
                && !Modifier.isPrivate(method.flags)
                && (chain.isEmpty() || chain.getLast().method.owner != method.owner);
    }

    public static boolean isUsers(MethodCode method) {
        return !UserCode.isMerapis(method.owner) && !UserCode.isJdks(method.owner.getName());
    }

    private void watchForRecursion(MethodCode method, List<Datum> arguments) {
        int levels = 0;
        for (Open call : chain) {
            if (!repeats(call, method, arguments)) continue;
            if (++levels == RECURSION_LEVELS || compilation.steps() - call.steps > RECURSION_BUDGET)
                recursive().mark(method);
        }
    }

    /** Interprets the method's own code. */
    public Datum activate(MethodCode method, Datum[] arguments) {
        int levels = UserCode.isMerapis(method.owner) ? 0 : 1;
        if (depth + levels > MAX_DEPTH) throw tooDeep();
        Activation activation = new Activation(compilation, method);
        chain.add(new Open(activation, method, Arrays.asList(arguments), compilation.steps()));
        depth += levels;
        try {
            return activation.run(arguments);
        } finally {
            depth -= levels;
            chain.removeLast();
        }
    }

    private Datum onLargeStack(MethodCode method, Callee callee, Datum[] arguments) {
        relay = new LargeStack();
        try {
            return relay.sendAway(() -> inline(method, callee, arguments));
        } finally {
            relay = null;
        }
    }

    /** A user's code is read on the user's thread, which may be initializing its class or hold what that needs. */
    private @Nullable LargeStack relayBackFor(Class<?> owner) {
        return relay != null && relay.isAway() && !UserCode.isMerapis(owner) && !ClassFiles.isPlatform(owner)
                ? relay
                : null;
    }

    private Refusal tooDeep() {
        for (int inner = 1; inner < chain.size(); inner++) {
            Open call = chain.get(inner);
            for (Open outer : chain.subList(0, inner)) {
                if (repeats(outer, call.method, call.arguments) && isUsers(call.method))
                    recursive().mark(call.method);
            }
        }
        return overLimit(
                "calls nest deeper than the limit of " + MAX_DEPTH,
                "flatten the calls, or store an intermediate result");
    }

    /** What to say of inlining that does not end. The real cause may be that a method could not become a recursion. */
    Refusal overLimit(String problem, String hint) {
        for (Open call : chain) {
            Refusal first = recursive().firstRefusalOf(call.method);
            if (first != null) return first;
        }
        return new Refusal(problem, hint);
    }

    /** A method may well run inside itself for another object, as in a chain of {@code andThen}, or with another lambda. */
    private static boolean repeats(Open call, MethodCode method, List<Datum> arguments) {
        if (!call.method.equals(method)) return false;
        for (int i = 0; i < arguments.size(); i++) {
            Datum a = call.arguments.get(i);
            Datum b = arguments.get(i);
            boolean ofHost = a instanceof Captured || (a instanceof Known known && !(known.object() instanceof Enum));
            if (ofHost && !Datum.same(a, b)) return false;
            if (a instanceof Composite x && b instanceof Composite y && !x.form.equals(y.form)) return false;
        }
        return true;
    }
}
