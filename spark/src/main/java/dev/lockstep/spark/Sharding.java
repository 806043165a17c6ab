package dev.lockstep.spark;

import dev.lockstep.internal.rows.Block;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/** Turns a data set into shards: partitions that hold one block, or none. */
final class Sharding {
    /** A shard is held twice while it is scaled, and an executor may have as little as 1 GiB for a core. */
    private static final long SHARD_BYTES = 128 << 20;

    private Sharding() {}

    static JavaRDD<Block> of(Dataset<?> data, String labelCol, String weightCol, String featuresCol, Plan plan) {
        Column weight = weightCol.isEmpty()
                ? functions.lit(1.0)
                : functions.col(weightCol).cast("double");
        RDD<InternalRow> rows = data.select(
                        functions.col(labelCol), weight, functions.unwrap_udt(functions.col(featuresCol)))
                .queryExecution()
                .toRdd();
        int shards = !plan.deal() ? 1 : plan.shards() > 0 ? plan.shards() : Math.max(1, rows.getNumPartitions());
        // Marked as sensitive to order, so that a retry on rows in another order makes Spark redo the whole shuffle.
        JavaPairRDD<Integer, Parcel<Hand>> hands = JavaPairRDD.fromJavaRDD(rows.mapPartitionsWithIndex(
                        new Deal(shards, plan),
                        false,
                        true,
                        ClassTag.<Tuple2<Integer, Parcel<Hand>>>apply(Tuple2.class))
                .toJavaRDD());
        JavaRDD<Hand> piles =
                (plan.deal() ? hands.partitionBy(new HashPartitioner(shards)) : hands).map(dealt -> dealt._2().content);
        return (plan.deal() && plan.shards() == 0 ? fitted(piles) : piles)
                .glom()
                .filter(blocks -> !blocks.isEmpty())
                .map(Hand::join);
    }

    /** Joins the piles, one for each partition, into as few shards as keep the cores busy: each has to forget the start by itself. */
    private static JavaRDD<Hand> fitted(JavaRDD<Hand> piles) {
        int count = piles.getNumPartitions(), cores = piles.context().defaultParallelism();
        if (count <= cores) {
            return piles;
        }
        // The deal is random, so one pile tells the size of all. Spark keeps the shuffle's files for the next job.
        long first = Jobs.run(() -> piles.map(Hand::room).collectPartitions(new int[] {0})[0].stream()
                .mapToLong(Long::longValue)
                .sum());
        return piles.rdd()
                .coalesce(shards(first * count, count, cores), false, Option.apply(new InTurn()), null)
                .toJavaRDD();
    }

    /** Whole waves of tasks, so that no core waits for the last. */
    static int shards(long bytes, int partitions, int cores) {
        long waves = 1 + bytes / (SHARD_BYTES * cores);
        return (int) Math.min(partitions, waves * cores);
    }

    /** Spark's own groups partitions by where they lie, which would let the cluster's state into the result's bits. */
    private static final class InTurn implements PartitionCoalescer, Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public PartitionGroup[] coalesce(int count, RDD<?> piles) {
            PartitionGroup[] groups = new PartitionGroup[count];
            Arrays.setAll(groups, group -> new PartitionGroup(Option.empty()));
            for (Partition pile : piles.partitions()) {
                groups[pile.index() % count].partitions().addOne(pile);
            }
            return groups;
        }
    }

    private static final class Deal
            extends AbstractFunction2<
                    Object,
                    scala.collection.Iterator<InternalRow>,
                    scala.collection.Iterator<Tuple2<Integer, Parcel<Hand>>>>
            implements Serializable {
        private static final long serialVersionUID = 1;
        private final int shards;
        private final Plan plan;

        Deal(int shards, Plan plan) {
            this.shards = shards;
            this.plan = plan;
        }

        @Override
        public scala.collection.Iterator<Tuple2<Integer, Parcel<Hand>>> apply(
                Object partition, scala.collection.Iterator<InternalRow> rows) {
            return CollectionConverters.asScala(
                    new Dealer(CollectionConverters.asJava(rows), (int) partition, shards, plan));
        }
    }
}
