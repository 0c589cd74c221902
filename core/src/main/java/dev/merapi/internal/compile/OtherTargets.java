package dev.merapi.internal.compile;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.internal.artifact.Target;
import dev.merapi.internal.artifact.Targets;
import dev.merapi.internal.cache.Dump;
import dev.merapi.internal.config.Setting;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/** Compiles a device's kernels for the targets that the user has named as well, only so that they are dumped. */
public final class OtherTargets implements Consumer<KernelSource> {
    @Override
    public void accept(KernelSource source) {
        String list = Setting.DUMP_TARGETS.value().orElse(null);
        if (list == null) return;
        if (!Dump.isOn()) {
            throw new ComputeException(
                    ErrorCode.INVALID_VALUE,
                    Setting.DUMP_TARGETS.variable() + " needs a folder in " + Setting.DUMP.variable());
        }
        for (String name : list.split(",", -1)) {
            if (name.isBlank()) continue;
            Target target = named(name);
            try {
                source.compile(target);
            } catch (ComputeException refusal) {
                // The device itself may well run it.
                System.getLogger("dev.merapi")
                        .log(
                                Level.WARNING,
                                "a kernel is not dumped for " + target.name() + ": " + refusal.getMessage());
            }
        }
    }

    private static Target named(String name) {
        try {
            return Targets.named(name);
        } catch (ComputeException e) {
            throw new ComputeException(e.code(), Setting.DUMP_TARGETS.variable() + " is wrong: " + e.getMessage());
        }
    }
}
