package dev.merapi.internal.driver.cpu;

import java.util.List;
import java.util.Set;

/** A place in a kernel's code with the calls that led to it, as the compiler sees it after inlining. */
record CallSite(List<Call> calls) {
    /** The frames of lambdas' hidden classes tell which of one class's lambdas an interface call went to. */
    private static final StackWalker WALKER = StackWalker.getInstance(
            Set.of(StackWalker.Option.RETAIN_CLASS_REFERENCE, StackWalker.Option.SHOW_HIDDEN_FRAMES), 32);

    /** The method follows from the caller's call, and looking up its name is slow. */
    record Call(Class<?> type, int bytecodeIndex) {}

    /** Where the current simulated thread is. */
    static CallSite current() {
        return new CallSite(WALKER.walk(
                frames -> frames.takeWhile(frame -> frame.getDeclaringClass() != ScopedValue.Carrier.class)
                        .map(frame -> new Call(frame.getDeclaringClass(), frame.getByteCodeIndex()))
                        .toList()));
    }
}
