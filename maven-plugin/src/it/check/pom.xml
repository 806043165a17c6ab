<?xml version="1.0" encoding="UTF-8"?>
<!-- Someone else's project: a library, and its JMH suite in a second module. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>shop</groupId>
  <artifactId>shop</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <modules>
    <module>library</module>
    <module>bench</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.compiler.proc>full</maven.compiler.proc>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <version>3.14.1</version>
      </plugin>
      <plugin>
        <groupId>dev.lockstep</groupId>
        <artifactId>lockstep-maven-plugin</artifactId>
        <version>@project.version@</version>
        <configuration>
          <against>HEAD</against>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- It breaks the build, unless the plugin passes on that it was switched off. -->
    <profile>
      <id>broken</id>
      <activation>
        <property>
          <name>broken</name>
        </property>
      </activation>
      <properties>
        <maven.compiler.release>1</maven.compiler.release>
      </properties>
    </profile>
  </profiles>
</project>
