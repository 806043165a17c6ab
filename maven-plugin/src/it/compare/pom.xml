<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>shop</groupId>
  <artifactId>results</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <build>
    <plugins>
      <plugin>
        <groupId>dev.lockstep</groupId>
        <artifactId>lockstep-maven-plugin</artifactId>
        <version>@project.version@</version>
        <configuration>
          <oldResults>old.json</oldResults>
          <newResults>new.json</newResults>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>compare</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
