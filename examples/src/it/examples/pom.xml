<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches the installed examples and what they depend on, as a user's project would. .ci/run then runs each from those jars. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>shop</groupId>
  <artifactId>examples</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>dev.lockstep</groupId>
      <artifactId>lockstep-examples</artifactId>
      <version>@project.version@</version>
    </dependency>
  </dependencies>
</project>
