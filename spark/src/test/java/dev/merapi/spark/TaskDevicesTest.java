package dev.merapi.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.merapi.runtime.Device;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskDevicesTest {
    private static String choose(String named, boolean local, String preferred, String address) {
        return new TaskDevices(
                        Optional.ofNullable(named), local, () -> preferred, (backEnd, at) -> backEnd + " at " + at)
                .idFor(Optional.ofNullable(address));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # named, local, preferred, assigned, chosen
            ,       false, cuda:0, 3, cuda at 3
            ,       false, cuda:0,  , cpu
            ,       true,  cuda:1,  , cuda:1
            hip,    false, hip:0,   , hip:0
            hip,    false, hip:0,  3, hip at 3
            cuda:1, false, cuda:1, 3, cuda:1
            cpu,    false, cpu,    3, cpu
            """)
    void aNamedDeviceComesFirstThenTheAssignedOneAndNoOtherGpuInACluster(
            String named, boolean local, String preferred, String address, String chosen) {
        assertThat(choose(named, local, preferred, address)).isEqualTo(chosen);
    }

    @Test
    void anAssignedGpuWithNoDriverFailsTheTask() {
        assertThatThrownBy(() -> choose(null, false, "cpu", "3")).hasMessageContaining("Spark assigned GPU 3");
    }

    @Test
    void localModeRunsOnThePreferredDevice() throws IOException {
        try (SparkSession spark = LocalCluster.of(1).master("local[1]").getOrCreate()) {
            List<String> reports = DeviceDatasets.mapBatches(
                            spark.range(10).toDF(),
                            10,
                            Encoders.STRING(),
                            batch -> List.of(batch.context().device().id() + " "
                                    + TaskDevices.ofThisExecutor().local()))
                    .collectAsList();
            assertThat(reports).containsExactly(Device.preferred().id() + " true");
        }
    }
}
