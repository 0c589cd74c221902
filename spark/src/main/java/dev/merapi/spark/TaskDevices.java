package dev.merapi.spark;

import dev.merapi.error.ComputeException;
import dev.merapi.error.ErrorCode;
import dev.merapi.runtime.Device;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;

/**
 * Chooses the devices of an executor's tasks.
 *
 * @param named what the user has set as the executor's device
 * @param local whether tasks run in the driver's JVM, where Spark assigns no resources
 * @param preferredId is asked only if needed, since it starts drivers
 * @param idAt gives the device of a back end that has one of Spark's addresses
 */
record TaskDevices(Optional<String> named, boolean local, Supplier<String> preferredId, BinaryOperator<String> idAt) {
    private static final Set<String> GPU_BACK_ENDS = Set.of("cuda", "hip", "opencl");

    static TaskDevices ofThisExecutor() {
        return new TaskDevices(
                Optional.ofNullable(System.getProperty("merapi.device", System.getenv("MERAPI_DEVICE")))
                        .map(id -> id.strip().toLowerCase(Locale.ROOT))
                        .filter(id -> !id.isEmpty()),
                SparkEnv.get().executorId().equals("driver"),
                () -> Device.preferred().id(),
                GpuAddresses::idOnThisMachine);
    }

    String idFor(Optional<String> assignedAddress) {
        // In a cluster, a GPU that Spark did not assign may be another job's.
        if (assignedAddress.isEmpty()) return named.isPresent() || local ? preferredId.get() : "cpu";
        // The name of a back end alone leaves the choice of the card to Spark.
        if (named.isPresent() && !GPU_BACK_ENDS.contains(named.get())) return preferredId.get();
        String backEnd = preferredId.get().replaceFirst(":.*", "");
        if (!GPU_BACK_ENDS.contains(backEnd)) {
            throw new ComputeException(
                    ErrorCode.DEVICE_NOT_FOUND,
                    "Spark assigned GPU " + assignedAddress.get()
                            + ", but this executor would run on the CPU; run 'merapi devices' on it");
        }
        return idAt.apply(backEnd, assignedAddress.get());
    }
}
