<?xml version="1.0" encoding="UTF-8"?>
<!-- .ci/pins puts this above its copy of the release, so that one run of Maven builds that and fetches japicmp. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.lockstep</groupId>
  <artifactId>lockstep-japicmp</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <modules>
    <module>release</module>
  </modules>

  <dependencies>
    <dependency>
      <groupId>com.github.siom79.japicmp</groupId>
      <artifactId>japicmp</artifactId>
      <version>0.27.0</version>
    </dependency>
  </dependencies>
</project>
