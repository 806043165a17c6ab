<?xml version="1.0" encoding="UTF-8"?>
<!-- Each sweep is written once, for double and with FMA. This derives the other forms. -->
<project default="derive">
  <target name="derive">
    <!-- Rows and weights both become float. "@Wide double" stays as it is. -->
    <copy todir="${twins}" encoding="UTF-8" overwrite="true" preservelastmodified="true">
      <fileset dir="main/java" includes="**/DoubleDense*.java **/DoubleKernels.java"/>
      <regexpmapper from="(.*)Double(.*)" to="\1Float\2"/>
      <filterchain>
        <tokenfilter>
          <filetokenizer/>
          <replaceregex pattern="(?&lt;!@Wide\s{1,20})\bdouble\b" replace="float" flags="g"/>
          <replaceregex pattern="\bDouble(?=[A-Z&gt;]|\.BYTES)" replace="Float" flags="g"/>
        </tokenfilter>
      </filterchain>
    </copy>

    <!-- Only the row, always named x, becomes float. -->
    <copy todir="${twins}" encoding="UTF-8" overwrite="true" preservelastmodified="true">
      <fileset dir="main/java" includes="**/DoubleSparse*.java **/DoubleLanes*.java"/>
      <regexpmapper from="(.*)Double(.*)" to="\1Float\2"/>
      <filterchain>
        <replaceregex pattern="double\[\] x\b" replace="float[] x" flags="g"/>
        <replaceregex pattern="\bDouble(?=Sparse|Lanes)" replace="Float" flags="g"/>
      </filterchain>
    </copy>

    <!-- For CPUs without FMA. A helper method would do, but one that C2 fails to inline boxes its vectors. -->
    <copy todir="${twins}" encoding="UTF-8" overwrite="true" preservelastmodified="true">
      <fileset dir="main/java" includes="**/*Simd.java"/>
      <fileset dir="${twins}" includes="**/*Simd.java"/>
      <globmapper from="*Simd.java" to="*SimdNoFma.java"/>
      <filterchain>
        <replaceregex pattern="\.fma\((\w+), " replace=".mul(\1).add(" flags="g"/>
        <replaceregex pattern="Simd\b" replace="SimdNoFma" flags="g"/>
      </filterchain>
    </copy>
  </target>
</project>
