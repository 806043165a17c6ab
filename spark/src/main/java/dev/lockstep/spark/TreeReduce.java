package dev.lockstep.spark;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import scala.Tuple2;

/** Reduces up a tree in a fixed order. Spark's own version merges in the order of arrival, so its last bits depend on timing. */
final class TreeReduce {
    static final int FAN_IN = 16;

    interface Merger<T> extends Serializable {
        T merge(T one, T other) throws IOException;
    }

    private TreeReduce() {}

    /** Reduces partitions of at most one item each. The driver sees no more than {@link #FAN_IN} items. */
    static <T> Optional<T> reduce(JavaRDD<T> leaves, Merger<T> merge) throws IOException {
        JavaPairRDD<Integer, Parcel<T>> level = JavaPairRDD.fromJavaRDD(leaves.mapPartitionsWithIndex(
                (index, items) -> (items.hasNext()
                                ? List.of(new Tuple2<>(index, new Parcel<>(items.next())))
                                : List.<Tuple2<Integer, Parcel<T>>>of())
                        .iterator(),
                false));
        for (int width = leaves.getNumPartitions(); width > FAN_IN; ) {
            width = (width + FAN_IN - 1) / FAN_IN;
            level = level.groupBy(node -> node._1() / FAN_IN, width)
                    .mapValues(children -> new Parcel<>(inOrder(children, merge).orElseThrow()));
        }
        return inOrder(level.collect(), merge);
    }

    private static <T> Optional<T> inOrder(Iterable<Tuple2<Integer, Parcel<T>>> nodes, Merger<T> merge)
            throws IOException {
        Map<Integer, T> sorted = new TreeMap<>();
        nodes.forEach(node -> sorted.put(node._1(), node._2().content));
        T merged = null;
        for (T item : sorted.values()) {
            merged = merged == null ? item : merge.merge(merged, item);
        }
        return Optional.ofNullable(merged);
    }
}
