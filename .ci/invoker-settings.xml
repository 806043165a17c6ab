<?xml version="1.0" encoding="UTF-8"?>
<!-- The projects under src/it have a local repository of their own. This lets them copy from the user's, and so download less. -->
<settings>
  <profiles>
    <profile>
      <id>user-repository</id>
      <activation>
        <activeByDefault>true</activeByDefault>
      </activation>
      <repositories>
        <repository>
          <id>user</id>
          <url>@localRepositoryUrl@</url>
        </repository>
      </repositories>
      <pluginRepositories>
        <pluginRepository>
          <id>user</id>
          <url>@localRepositoryUrl@</url>
        </pluginRepository>
      </pluginRepositories>
    </profile>
  </profiles>
</settings>
