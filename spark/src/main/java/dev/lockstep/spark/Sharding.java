package dev.lockstep.spark;

import dev.lockstep.internal.rows.Block;
import java.io.Serializable;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.spark.HashPartitioner;
import org.apache.spark.Partition;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.ml.param.shared.HasWeightCol;
import org.apache.spark.rdd.PartitionCoalescer;
import org.apache.spark.rdd.PartitionGroup;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.AbstractFunction2;

/** Turns a data set into shards, which are partitions that hold at most one block of rows. */
final class Sharding {
    /** A shard is held twice while it is scaled, and an executor may have as little as 1 GiB for a core. */
    private static final long SHARD_BYTES = 128 << 20;

    private Sharding() {}

    /** Spark requires a numeric weight column, but any that casts to double will do here, such as a boolean one. */
    static StructType transformSchema(HasWeightCol estimator, StructType schema, UnaryOperator<StructType> sparks) {
        StructField[] given = schema.fields();
        StructField[] fields = sparks.apply(new StructType(Arrays.stream(given)
                        .map(field -> field.name().equalsIgnoreCase(estimator.getWeightCol())
                                        && !(field.dataType() instanceof NumericType)
                                ? DataTypes.createStructField(field.name(), DataTypes.DoubleType, true)
                                : field)
                        .toArray(StructField[]::new)))
                .fields();
        System.arraycopy(given, 0, fields, 0, given.length);
        return new StructType(fields);
    }

    static JavaRDD<Block> of(Dataset<?> data, String labelCol, String weightCol, String featuresCol, FitParams params) {
        Column weight = weightCol.isEmpty()
                ? functions.lit(1.0)
                : functions.col(weightCol).cast("double");
        RDD<InternalRow> rows = data.select(
                        functions.col(labelCol), weight, functions.unwrap_udt(functions.col(featuresCol)))
                .queryExecution()
                .toRdd();
        int shards = !params.repartition()
                ? 1
                : params.shards() > 0 ? params.shards() : Math.max(1, rows.getNumPartitions());
        // The step is marked as order-sensitive, so that Spark redoes the whole shuffle if a retry reorders the rows.
        JavaPairRDD<Integer, Parcel<PackedRows>> packed = JavaPairRDD.fromJavaRDD(rows.mapPartitionsWithIndex(
                        new PackPartition(shards, params),
                        false,
                        true,
                        ClassTag.<Tuple2<Integer, Parcel<PackedRows>>>apply(Tuple2.class))
                .toJavaRDD());
        JavaRDD<PackedRows> shuffled = (params.repartition() ? packed.partitionBy(new HashPartitioner(shards)) : packed)
                .map(pair -> pair._2().content);
        return (params.repartition() && params.shards() == 0 ? coalesced(shuffled) : shuffled)
                .glom()
                .filter(blocks -> !blocks.isEmpty())
                .map(PackedRows::join);
    }

    /** Coalesces the partitions into the fewest shards that keep the cores busy, since SGD converges further on a larger shard. */
    private static JavaRDD<PackedRows> coalesced(JavaRDD<PackedRows> shuffled) {
        int count = shuffled.getNumPartitions(), cores = shuffled.context().defaultParallelism();
        if (count <= cores) {
            return shuffled;
        }
        // Rows are assigned at random, so one partition gives the size of all. Spark keeps the shuffle's files for the
        // next job.
        long first = Jobs.run(() -> shuffled.map(PackedRows::scaledBytes).collectPartitions(new int[] {0})[0].stream()
                .mapToLong(Long::longValue)
                .sum());
        return shuffled.rdd()
                .coalesce(shards(first * count, count, cores), false, Option.apply(new RoundRobin()), null)
                .toJavaRDD();
    }

    /** Returns a multiple of the cores where it can, so that no core is idle during the last tasks. */
    static int shards(long bytes, int partitions, int cores) {
        long waves = 1 + bytes / (SHARD_BYTES * cores);
        return (int) Math.min(partitions, waves * cores);
    }

    /** Spark's own coalescer groups partitions by location, which would make the result depend on the cluster's state. */
    private static final class RoundRobin implements PartitionCoalescer, Serializable {
        private static final long serialVersionUID = 1;

        @Override
        public PartitionGroup[] coalesce(int count, RDD<?> shuffled) {
            PartitionGroup[] groups = new PartitionGroup[count];
            Arrays.setAll(groups, group -> new PartitionGroup(Option.empty()));
            for (Partition partition : shuffled.partitions()) {
                groups[partition.index() % count].partitions().addOne(partition);
            }
            return groups;
        }
    }

    private static final class PackPartition
            extends AbstractFunction2<
                    Object,
                    scala.collection.Iterator<InternalRow>,
                    scala.collection.Iterator<Tuple2<Integer, Parcel<PackedRows>>>>
            implements Serializable {
        private static final long serialVersionUID = 1;
        private final int shards;
        private final FitParams params;

        PackPartition(int shards, FitParams params) {
            this.shards = shards;
            this.params = params;
        }

        @Override
        public scala.collection.Iterator<Tuple2<Integer, Parcel<PackedRows>>> apply(
                Object partition, scala.collection.Iterator<InternalRow> rows) {
            return CollectionConverters.asScala(
                    new RowPacker(CollectionConverters.asJava(rows), (int) partition, shards, params));
        }
    }
}
