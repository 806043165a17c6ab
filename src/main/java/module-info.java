/** SIMD kernels for averaged stochastic gradient descent on linear models, and a thin optimizer on them. */
@org.jspecify.annotations.NullMarked
module dev.lockstep {
    requires ch.randelshofer.fastdoubleparser;
    requires jdk.management;
    requires static jdk.incubator.vector;
    requires static org.jspecify;

    exports dev.lockstep.data;
    exports dev.lockstep.fit;
    exports dev.lockstep.kernel;
    exports dev.lockstep.sgd;
}
