<?xml version="1.0" encoding="UTF-8"?>
<!-- For .ci/shaded. Hands the library's jar to the program through the reactor, so that nothing is installed. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.lockstep.shaded</groupId>
  <artifactId>library</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <modules>
    <module>program</module>
  </modules>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>attach-artifact</goal>
            </goals>
            <configuration>
              <artifacts>
                <artifact>
                  <file>lockstep.jar</file>
                  <classifier>packaged</classifier>
                </artifact>
              </artifacts>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
