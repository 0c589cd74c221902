package dev.merapi.internal.bytecode.interpret;

import dev.merapi.internal.bytecode.classfile.MethodCode.Handler;
import dev.merapi.internal.bytecode.value.Datum;
import dev.merapi.internal.bytecode.value.Datum.*;
import dev.merapi.internal.bytecode.value.Form;
import dev.merapi.internal.bytecode.value.Output;
import dev.merapi.internal.bytecode.value.State;
import dev.merapi.internal.ir.Block;
import dev.merapi.internal.ir.Terminator;
import dev.merapi.internal.ir.Value;
import dev.merapi.internal.report.Location;
import dev.merapi.internal.report.Message;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Where a thrown exception goes. Its class and all open calls are known when the kernel compiles, so a throw is a jump to
 * its handler, or else a fault.
 */
public final class Unwinding {
    /** The first part of an exception numbers the place where it was first thrown, and is this before. */
    static final int NOT_THROWN = -1;

    /** The open calls that are at an instruction with handlers, from the innermost. */
    record Guard(Activation call, @Nullable Guard outer) {}

    /**
     * The way out of code that several calls share.
     *
     * @param caught the classes of exception that some caller catches
     * @param receiver ends the path with an exception for the caller
     */
    public record Boundary(Set<Class<?>> caught, Consumer<Datum> receiver) {
        private boolean catches(Class<?> exception) {
            for (Class<?> type : caught) {
                if (type.isAssignableFrom(exception)) return true;
            }
            return false;
        }
    }

    public record Site(Form form, @Nullable Location location) {}

    private final Compilation compilation;
    private final Output out;
    private final Map<Site, Integer> numbers = new HashMap<>();
    /** The first throw of each exception that has been caught so far. */
    private final List<Site> caught = new ArrayList<>();

    @Nullable
    Guard guard;

    /** The way out of the shared code that is being interpreted, behind all guards. */
    @Nullable
    Boundary boundary;

    Unwinding(Compilation compilation) {
        this.compilation = compilation;
        this.out = compilation.out;
    }

    /** Whether the code is under a handler that its programmer wrote. */
    public boolean isUnderTry() {
        for (Guard each = guard; each != null; each = each.outer) {
            for (Handler handler : each.call.handlers()) {
                if (!handler.ofPattern()) return true;
            }
        }
        return boundary != null && !boundary.caught.isEmpty();
    }

    /** The classes that some handler would catch here. */
    public Set<Class<?>> caughtClasses() {
        Set<Class<?>> classes = new LinkedHashSet<>();
        for (Guard each = guard; each != null; each = each.outer) {
            for (Handler handler : each.call.handlers()) {
                ClassDesc type = handler.type();
                classes.add(type == null ? Throwable.class : each.call.resolve(type));
            }
        }
        if (boundary != null) classes.addAll(boundary.caught);
        return classes;
    }

    /** Grows with each caught exception. */
    public int mark() {
        return caught.size();
    }

    public List<Site> caughtSince(int mark) {
        return List.copyOf(new LinkedHashSet<>(caught.subList(mark, caught.size())));
    }

    /** Ends the block with an exception that has come out of shared code, where it was first thrown at one of the sites. */
    public void passOn(Datum exception, List<Site> sites) {
        int since = mark();
        caught.addAll(sites);
        try {
            raise(exception, since);
        } catch (PathEnd end) {
            // The block has ended in a jump to the handler, or in a fault.
        }
    }

    /** Ends the block with one of the JVM's own exceptions. The path's state stays as it is. */
    public void fault(Message exception, Value[] values) {
        Consumer<Datum> catcher = catcherOf(Exceptions.classOf(exception));
        if (catcher == null) {
            out.block().terminate(new Terminator.Fault(exception, out.location(), List.of(values)));
            return;
        }
        State before = compilation.state;
        compilation.state = before.enter(0, 0, out.block());
        deliver(compilation.exceptions.make(exception, values), catcher);
        compilation.state = before;
    }

    /**
     * Ends the path by throwing. The caller throws the result.
     *
     * @param since the {@link #mark} at the start of the call that throws
     */
    PathEnd raise(Datum reference, int since) {
        compilation.each(reference, exception -> {
            Consumer<Datum> catcher = catcherOf(Instances.classOf(exception));
            if (catcher != null) deliver(exception, catcher);
            else escape(exception, since);
            throw new PathEnd();
        });
        return new PathEnd();
    }

    private @Nullable Consumer<Datum> catcherOf(Class<?> exception) {
        for (Guard each = guard; each != null; each = each.outer) {
            for (Handler handler : each.call.handlers()) {
                ClassDesc type = handler.type();
                Activation call = each.call;
                if (type == null || call.resolve(type).isAssignableFrom(exception))
                    return thrown -> call.receive(handler, thrown);
            }
        }
        return boundary != null && boundary.catches(exception) ? boundary.receiver : null;
    }

    private void deliver(Datum exception, Consumer<Datum> catcher) {
        Datum thrown = exception;
        if (exception instanceof Composite made) {
            Datum[] parts = made.parts.clone();
            Value fresh = out.equal(parts[0].value(), out.i32(NOT_THROWN));
            if (!Output.isFalse(fresh)) {
                Site site = new Site(made.form, out.location());
                caught.add(site);
                parts[0] = new Primitive(out.select(fresh, out.i32(numberOf(site)), parts[0].value()));
            }
            thrown = new Composite(made.form, 0, made.number, parts);
        }
        catcher.accept(thrown);
    }

    private int numberOf(Site site) {
        return numbers.computeIfAbsent(site, _ -> numbers.size());
    }

    /** An exception that a handler throws again is reported with the place of its first throw, as its stack trace would be. */
    private void escape(Datum exception, int since) {
        List<Value> values = new ArrayList<>();
        Message message = compilation.messages.ofException(exception, values);
        if (exception instanceof Composite made && compilation.settings.giveUp() == null) {
            for (Site site : caughtSince(since)) {
                if (!site.form.equals(made.form)) continue;
                compilation.spend();
                Value there = out.equal(made.parts[0].value(), out.i32(numberOf(site)));
                if (Output.isFalse(there)) continue;
                Terminator fault = new Terminator.Fault(message, site.location, List.copyOf(values));
                if (Output.isTrue(there)) {
                    out.block().terminate(fault);
                    return;
                }
                Block reported = new Block();
                Block rest = new Block();
                reported.terminate(fault);
                out.split(there, reported, rest);
                out.moveTo(rest);
            }
        }
        if (!compilation.givesUp()) out.block().terminate(new Terminator.Fault(message, out.location(), values));
    }
}
