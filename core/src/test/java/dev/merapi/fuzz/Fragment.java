package dev.merapi.fuzz;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Source code as a tree, in which any statement can be left out and the rest still compiles. */
record Fragment(String text, List<Fragment> parts, boolean isStatement) {
    static Fragment of(String text) {
        return new Fragment(text, List.of(), false);
    }

    String source() {
        return text + parts.stream().map(Fragment::source).collect(Collectors.joining()) + (isStatement ? "\n" : "");
    }

    /** Each way to leave out one statement, the outer ones first. */
    List<Fragment> smaller() {
        List<Fragment> smaller = new ArrayList<>();
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i).isStatement) smaller.add(with(i, of("")));
        }
        for (int i = 0; i < parts.size(); i++) {
            for (Fragment part : parts.get(i).smaller()) smaller.add(with(i, part));
        }
        return smaller;
    }

    private Fragment with(int index, Fragment part) {
        List<Fragment> changed = new ArrayList<>(parts);
        changed.set(index, part);
        return new Fragment(text, changed, isStatement);
    }
}
