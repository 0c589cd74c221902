package dev.merapi.internal.driver.cpu;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MachineMemoryTest {
    @TempDir
    Path root;

    private void write(String file, String text) throws IOException {
        Files.createDirectories(root.resolve(file).getParent());
        Files.writeString(root.resolve(file), text + "\n");
    }

    @Test
    void theTightestLimitAboveTheProcessCounts() throws IOException {
        assertThat(MachineMemory.ofLinux(root)).isEmpty();
        write("proc/meminfo", "MemTotal:       8000 kB\nMemFree:        10 kB");
        write("proc/self/cgroup", "0::/pod/container");
        write("sys/fs/cgroup/pod/container/memory.max", "max");
        assertThat(MachineMemory.ofLinux(root)).hasValue(8000 * 1024);
        write("sys/fs/cgroup/pod/memory.max", "4096");
        assertThat(MachineMemory.ofLinux(root)).hasValue(4096);
    }

    @Test
    void aContainerMaySeeItsOwnGroupAsTheTop() throws IOException {
        write("proc/meminfo", "MemTotal:       8000 kB");
        write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc");
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
        assertThat(MachineMemory.ofLinux(root)).hasValue(8000 * 1024);
        write("sys/fs/cgroup/memory/memory.limit_in_bytes", "8192");
        assertThat(MachineMemory.ofLinux(root)).hasValue(8192);
    }
}
