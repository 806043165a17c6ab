package dev.lockstep.spark;

import dev.lockstep.internal.rows.Block;
import java.io.Serializable;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/** Turns a data set into shards: partitions that hold one block, or none. */
final class Sharding {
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
        JavaPairRDD<Integer, Hand> hands = JavaPairRDD.fromJavaRDD(rows.mapPartitionsWithIndex(
                        new Deal(shards, plan), false, true, ClassTag.<Tuple2<Integer, Hand>>apply(Tuple2.class))
                .toJavaRDD());
        return (plan.deal() ? hands.partitionBy(new HashPartitioner(shards)) : hands)
                .values()
                .glom()
                .filter(blocks -> !blocks.isEmpty())
                .map(Hand::join);
    }

    private static final class Deal
            extends AbstractFunction2<
                    Object, scala.collection.Iterator<InternalRow>, scala.collection.Iterator<Tuple2<Integer, Hand>>>
            implements Serializable {
        private static final long serialVersionUID = 1;
        private final int shards;
        private final Plan plan;

        Deal(int shards, Plan plan) {
            this.shards = shards;
            this.plan = plan;
        }

        @Override
        public scala.collection.Iterator<Tuple2<Integer, Hand>> apply(
                Object partition, scala.collection.Iterator<InternalRow> rows) {
            return CollectionConverters.asScala(
                    new Dealer(CollectionConverters.asJava(rows), (int) partition, shards, plan));
        }
    }
}
