# shellcheck shell=bash disable=SC2154
# Sourced by ./dev, whose variables and helpers it uses. Makes a command build/drivers/NAME/client for each driver.

drivers_source=$root/tests/drivers
drivers_output=$root/build/drivers

# Runs INSTALLER with a new folder, unless that was done for the same FILES. Sets `installed` to the folder.
install_once() {
  local name=$1 installer=$2
  shift 2
  installed=$cache/$name-$(digest <(cat "$@"))
  (
    flock 9
    [[ -e $installed/.complete ]] && exit
    rm -rf "$installed"
    "$installer" "$installed" >&2
    touch "$installed/.complete"
  ) 9>"$installed.lock"
}

install_runtimes() { install_environment "$drivers_source/environment.yml" "$1"; }

install_jars() {
  say "fetching the JDBC driver (once)"
  # conda's Java ignores the system's certificates, which a company's mirror may need.
  local certificates=/etc/ssl/certs/java/cacerts
  if [[ -e $certificates ]]; then export MAVEN_OPTS="-Djavax.net.ssl.trustStore=$certificates ${MAVEN_OPTS:-}"; fi
  mvn --quiet --batch-mode --file "$drivers_source/jdbc/pom.xml" -Dmaven.repo.local="$1/maven" -DoutputDirectory="$1" \
    org.apache.maven.plugins:maven-dependency-plugin:3.7.0:copy-dependencies
  rm -rf "$1/maven"
}

install_node_modules() {
  say "fetching the Node.js driver (once)"
  mkdir -p "$1"
  cp "$drivers_source"/node/package*.json "$1"
  (cd "$1" && npm ci --loglevel=error --ignore-scripts --no-audit --no-fund --no-update-notifier)
}

use_runtimes() {
  install_once runtimes install_runtimes "$drivers_source/environment.yml"
  runtimes=$installed
  export PATH=$runtimes/bin:$PATH JAVA_HOME=$runtimes/lib/jvm GOROOT=$runtimes/go GOTOOLCHAIN=local CGO_ENABLED=0
  export GOMODCACHE=$cache/go/modules GOCACHE=$cache/go/build GOFLAGS="-modcacherw -trimpath -buildvcs=false"
}

use_node_modules() {
  install_once node install_node_modules "$drivers_source"/node/package*.json
  export NODE_PATH=$installed/node_modules
}

write_launcher() {
  local file=$drivers_output/$1/client
  shift
  printf '#!/usr/bin/env bash\nexec %s\n' "${*@Q}" >"$file"
  chmod +x "$file"
}

build_jdbc_client() {
  install_once jdbc install_jars "$drivers_source/jdbc/pom.xml"
  local classes=$drivers_output/jdbc
  if [[ ! -e $classes/client || -n $(find "$drivers_source" -newer "$classes/client") ]]; then
    javac -Xlint:all -Werror -proc:none -cp "$installed/*" -d "$classes" "$drivers_source"/jdbc/*.java
  fi
  # With no hosts file to read, Java can look up no name.
  write_launcher jdbc "$JAVA_HOME/bin/java" --add-opens=java.base/java.nio=ALL-UNNAMED -XX:TieredStopAtLevel=1 \
    -Duser.timezone=UTC -Duser.home=. -Djdk.net.hosts.file=/dev/null -cp "$classes:$installed/*" Client
}

build_go_client() { go build -C "$drivers_source/go" -o "$drivers_output/go/client" .; }

build_node_client() {
  use_node_modules
  write_launcher node env NODE_PATH="$NODE_PATH" "$runtimes/bin/node" "$drivers_source/node/client.js"
}

build_drivers() {
  (($# > 0)) || set -- jdbc go node
  use_runtimes
  local name
  for name in "$@"; do
    if [[ ! -d $drivers_source/$name ]]; then
      say "there is no driver '$name': choose jdbc, go or node"
      exit 2
    fi
    mkdir -p "$drivers_output/$name"
    "build_${name}_client" >&2
  done
  echo "$drivers_output"
}

lint_drivers() (
  build_drivers jdbc >/dev/null
  local program
  for program in "$drivers_source/go" "$root/tests/services/google"; do
    gofmt -d "$program"
    go vet -C "$program" .
  done
  use_node_modules
  cd "$drivers_source/node" || exit
  node "$NODE_PATH/.bin/eslint" --max-warnings 0
  # ESLint reads only files under the current folder.
  cd "$root/src/javascript/worker" || exit
  node "$NODE_PATH/.bin/eslint" --max-warnings 0 --config "$drivers_source/node/eslint.config.js" runtime.js
)
