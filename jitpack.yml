jdk:
  - openjdk17
before_install:
  # JitPack's own Maven is older than our plugins need.
  - sdk install maven 3.9.9
  - sdk use maven 3.9.9
install:
  # Maven refuses a plugin whose descriptor has other coordinates than it was fetched by, so the POMs take JitPack's.
  - sed -i "s|<groupId>dev.lockstep<|<groupId>$GROUP.$ARTIFACT<|; 0,/<version>/s|<version>.*<|<version>$VERSION<|" pom.xml */pom.xml
  # A module's version must start with a digit, and a tag or a commit need not.
  - mvn -B -Dmaven.test.skip -Dmaven.compiler.moduleVersion="0-$VERSION" -pl src,check,maven-plugin -am install
