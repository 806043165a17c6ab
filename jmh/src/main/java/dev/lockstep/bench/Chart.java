package dev.lockstep.bench;

import dev.lockstep.check.Ratio;
import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.knowm.xchart.CategoryChart;
import org.knowm.xchart.CategoryChartBuilder;
import org.knowm.xchart.VectorGraphicsEncoder;
import org.knowm.xchart.style.Styler;

/** Draws the grid's training cells: each baseline's speed as a share of Lockstep's. */
final class Chart {
    private static final List<Baseline> SHOWN =
            List.of(Baseline.LOCKSTEP, Baseline.C, Baseline.NETLIB_VECTOR, Baseline.OPENBLAS, Baseline.SCALAR);

    private Chart() {}

    /** Draws nothing unless Lockstep ran on some cell. */
    static void draw(Results results, String title, Path file) throws IOException {
        List<Cell> cells = Cell.GRID.stream()
                .filter(cell -> cell.use() == Use.TRAIN && results.has(Job.grid(cell, Baseline.LOCKSTEP)))
                .toList();
        if (cells.isEmpty()) {
            return;
        }
        CategoryChart chart = new CategoryChartBuilder()
                .width(1100)
                .height(520)
                .title(title)
                .yAxisTitle("speed, with Lockstep at 1")
                .build();
        chart.getStyler()
                .setXAxisLabelRotation(60)
                .setXAxisLabelAlignmentVertical(org.knowm.xchart.style.AxesChartStyler.TextAlignment.Right)
                .setPlotGridLinesStroke(new BasicStroke(0.5f))
                .setPlotGridVerticalLinesVisible(false)
                .setYAxisMin(0.0);
        chart.getStyler()
                .setLegendPosition(Styler.LegendPosition.OutsideE)
                .setChartBackgroundColor(Color.WHITE)
                .setSeriesColors(new Color[] {
                    new Color(0x0072B2),
                    new Color(0x999999),
                    new Color(0xE69F00),
                    new Color(0xD55E00),
                    new Color(0x009E73)
                });
        List<String> labels = cells.stream()
                .map(cell -> cell.toString()
                        .replaceAll("dense-|double-|logistic-|(?<=sparse-)stream-", "")
                        .replace('-', ' '))
                .toList();
        for (Baseline baseline : SHOWN) {
            List<Double> speeds = cells.stream()
                    .map(cell -> results.ratio(Job.grid(cell, Baseline.LOCKSTEP), Job.grid(cell, baseline)))
                    .map(ratio -> ratio.map(Ratio::value).orElse(0.0))
                    .toList();
            chart.addSeries(baseline.key, labels, speeds);
        }
        VectorGraphicsEncoder.saveVectorGraphic(chart, file.toString(), VectorGraphicsEncoder.VectorGraphicsFormat.SVG);
    }
}
