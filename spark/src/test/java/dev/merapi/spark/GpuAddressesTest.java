package dev.merapi.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GpuAddressesTest {
    private static final String T4 = "Tesla T4";
    private static final String A100 = "NVIDIA A100-PCIE-40GB";
    private static final List<NvidiaCard> CARDS = NvidiaCard.parse("""
            0, GPU-aa11-0, Tesla T4
            1, GPU-bb22-0, NVIDIA A100-PCIE-40GB
            Unable to determine the device handle, for one, of the cards
            2, GPU-cc33-0, Tesla T4
            3, GPU-dd44-0, Tesla P100
            """);

    private static GpuAddresses seeing(String selection, String... devices) {
        return new GpuAddresses(Map.of("CUDA_VISIBLE_DEVICES", selection), CARDS, List.of(devices));
    }

    @Test
    void anAddressCountsAlongTheBusWhereCudaPutsTheFastestCardFirst() {
        GpuAddresses machine = new GpuAddresses(Map.of(), CARDS, List.of(A100, T4, T4));
        assertThat(Stream.of("0", "1", "2", "GPU-cc33-0").map(address -> machine.id("cuda", address)))
                .containsExactly("cuda:1", "cuda:0", "cuda:2", "cuda:2");
        assertThatThrownBy(() -> machine.id("cuda", "3")).hasMessageContainingAll("Tesla P100", "merapi devices");
    }

    @Test
    void aSelectionByIndexOrUuidRenumbersTheCards() {
        assertThat(seeing("2,0", T4, T4).id("cuda", "0")).isEqualTo("cuda:1");
        assertThat(seeing("GPU-bb22, GPU-cc33-0", A100, T4).id("cuda", "2")).isEqualTo("cuda:1");
    }

    @Test
    void aCardOutsideTheSelectionIsRefusedAndNoOtherIsTaken() {
        assertThatThrownBy(() -> seeing("2", T4).id("cuda", "0")).hasMessageContaining("CUDA_VISIBLE_DEVICES=2 hides");
    }

    @Test
    void aMachineOfOneModelNeedsNoNamesAndAMigInstanceKeepsItsAddress() {
        List<NvidiaCard> alike = List.of(CARDS.get(0), CARDS.get(2));
        assertThat(new GpuAddresses(Map.of(), alike, List.of("T4", "T4")).id("cuda", "2"))
                .isEqualTo("cuda:1");
        assertThat(seeing("MIG-ee55-0", A100 + " MIG 1g.5gb").id("cuda", "0")).isEqualTo("cuda:0");
    }

    @Test
    void withoutNvidiasToolOnlyTheSelectionCounts() {
        assertThat(idWith(Map.of(), "cuda", "3")).isEqualTo("cuda:3");
        assertThat(idWith(Map.of("CUDA_VISIBLE_DEVICES", "5,3"), "cuda", "3")).isEqualTo("cuda:1");
    }

    @Test
    void hipSelectsAmongWhatRocrHasLeft() {
        assertThat(idWith(
                        Map.of(
                                "ROCR_VISIBLE_DEVICES",
                                "4,5,6",
                                "HIP_VISIBLE_DEVICES",
                                "0,2",
                                "CUDA_VISIBLE_DEVICES",
                                "2"),
                        "hip",
                        "6"))
                .isEqualTo("hip:1");
        assertThat(idWith(Map.of("CUDA_VISIBLE_DEVICES", "6"), "hip", "6")).isEqualTo("hip:0");
    }

    private static String idWith(Map<String, String> environment, String backEnd, String address) {
        return new GpuAddresses(environment, List.of(), List.of()).id(backEnd, address);
    }
}
