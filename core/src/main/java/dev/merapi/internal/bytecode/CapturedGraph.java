package dev.merapi.internal.bytecode;

import dev.merapi.internal.kernel.Invocation;
import dev.merapi.internal.kernel.Pointer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The host objects that one launch's code reads, and their copies. An object is copied if the code reads a part of it
 * that can change, or if it leads to a copy; all others are shared.
 */
final class CapturedGraph {
    /** A reference that the code reads from an object. */
    private record Link(Source source, @Nullable Object target) {}

    private final Invocation root;
    private final IdentityHashMap<Object, List<Link>> links = new IdentityHashMap<>();
    private final IdentityHashMap<Object, List<Object>> holders = new IdentityHashMap<>();
    private final Set<Object> changeable = identitySet();
    private final Set<Object> pointers = identitySet();
    /** The code reaches these through static fields, or hands them to the host, so no copy can stand in for them. */
    private final Set<Object> irreplaceable = identitySet();

    private final Set<Object> replaced = identitySet();
    private final IdentityHashMap<Object, Object> replacements = new IdentityHashMap<>();
    private boolean readsChangeableStatics;

    CapturedGraph(Packer<?> packer, @Nullable Object[] slots) {
        root = (Invocation) Objects.requireNonNull(slots[0]);
        boolean[] captured = new boolean[packer.guards.length + 1];
        captured[0] = true;
        for (int slot = 1; slot < captured.length; slot++) {
            Source source = packer.guards[slot - 1];
            Object value = slots[slot];
            Object holder = noteRead(source, captured, slots);
            captured[slot] = holder != null;
            if (holder != null) link(holder, new Link(source, value));
            else if (value != null) irreplaceable.add(value);
        }
        for (Packer.Copy copy : packer.copies) {
            Object value = noteRead(copy.source(), captured, slots);
            if (copy.kind() == Packer.Kind.POINTER) pointers.add(copy.source().read(slots));
            if (copy.kind() != Packer.Kind.ARRAY) continue;
            if (value != null) changeable.add(value);
            else readsChangeableStatics = true;
        }
        Collections.addAll(irreplaceable, packer.hostValues(slots));
    }

    private static Set<Object> identitySet() {
        return Collections.newSetFromMap(new IdentityHashMap<>());
    }

    /** Gives the captured object that the source reads from, or null if the way to it starts at a static field. */
    private @Nullable Object noteRead(Source source, boolean[] captured, @Nullable Object[] slots) {
        Object holder = source.holder != Source.NONE && captured[source.holder] ? slots[source.holder] : null;
        if (source.canChange()) {
            if (holder != null) changeable.add(holder);
            else readsChangeableStatics = true;
        }
        return holder;
    }

    private void link(Object holder, Link link) {
        links.computeIfAbsent(holder, _ -> new ArrayList<>()).add(link);
        if (link.target != null)
            holders.computeIfAbsent(link.target, _ -> new ArrayList<>()).add(holder);
    }

    Bound.@Nullable Detached detached(UnaryOperator<Pointer<?>> relocate) {
        for (Object pointer : pointers) {
            Pointer<?> moved = relocate.apply((Pointer<?>) pointer);
            // Equal pointers may differ in their bounds.
            @SuppressWarnings("ReferenceEquality")
            boolean stays = moved == pointer;
            if (!stays) replacements.put(pointer, moved);
        }
        Deque<Object> open = new ArrayDeque<>(changeable);
        open.addAll(replacements.keySet());
        while (!open.isEmpty()) {
            Object object = open.pop();
            if (!replaced.add(object)) continue;
            if (irreplaceable.contains(object) || !(pointers.contains(object) || Clones.canCopy(object)))
                return replacements.isEmpty() ? new Bound.Detached(root, false) : null;
            open.addAll(holders.getOrDefault(object, List.of()));
        }
        return new Bound.Detached((Invocation) copyAll(), !readsChangeableStatics);
    }

    /** Every cycle passes through an object whose fields can be set afterwards, so those are made first. */
    private Object copyAll() {
        List<Object> settable = new ArrayList<>();
        for (Object object : replaced) {
            if (replacements.containsKey(object) || Clones.needsConstructor(object)) continue;
            replacements.put(object, Clones.shallow(object));
            settable.add(object);
        }
        for (Object object : settable) {
            for (Link link : links.getOrDefault(object, List.of()))
                link.source.write(replacementOf(object), targetOf(link));
        }
        return replacementOf(root);
    }

    private @Nullable Object targetOf(Link link) {
        return link.target == null ? null : replacementOf(link.target);
    }

    private Object replacementOf(Object object) {
        if (!replaced.contains(object)) return object;
        Object copy = replacements.get(object);
        if (copy == null) {
            copy = Clones.constructed(object, (field, value) -> {
                for (Link link : links.getOrDefault(object, List.of())) {
                    if (field.equals(link.source.field)) return targetOf(link);
                }
                return value;
            });
            replacements.put(object, copy);
        }
        return copy;
    }
}
