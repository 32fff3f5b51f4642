<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.opsmith</groupId>
    <artifactId>opsmith-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>opsmith-api</artifactId>
  <description>The Ops facade, tensors and the backend SPI.</description>

  <properties>
    <!-- Editors show these names for the parameters. -->
    <maven.compiler.debuglevel>lines,vars,source</maven.compiler.debuglevel>
  </properties>
</project>
