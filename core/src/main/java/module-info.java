/** GPU computing for Java: a runtime, a compiler for lambdas and SPIR-V, and parallel algorithms. */
module dev.merapi {
    requires static jdk.management;
    requires static jdk.jfr;
    requires static org.jspecify;

    exports dev.merapi.algorithm;
    exports dev.merapi.array;
    exports dev.merapi.error;
    exports dev.merapi.kernel;
    exports dev.merapi.runtime;
}
