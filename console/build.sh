# shellcheck shell=bash disable=SC2154
# Sourced by ./dev, whose variables and helpers it uses. Installs what builds and lints the console.

console_source=$root/console

install_console_node() { install_environment "$console_source/environment.yml" "$1"; }

use_console_node() {
  install_once console-node install_console_node "$console_source/environment.yml"
  export PATH=$installed/bin:$PATH
}

# install_console_packages FOLDER [NPM FLAGS]
install_console_packages() (
  use_console_node
  say "fetching the console's packages (once)"
  mkdir -p "$1"
  cp "$console_source"/package*.json "$1"
  cd "$1" || exit
  npm ci --loglevel=error --ignore-scripts --no-audit --no-fund --no-update-notifier "${@:2}"
)

install_console_libraries() { install_console_packages "$1" --omit=dev; }
install_console_linters() { install_console_packages "$1" --include=dev; }

# Sets `console_modules` to the folder of esbuild and CodeMirror.
use_console_modules() {
  install_once console-libraries install_console_libraries "$console_source"/package*.json
  # shellcheck disable=SC2034 # for ./dev
  console_modules=$installed/node_modules
}

use_console_linters() {
  use_console_node
  install_once console-linters install_console_linters "$console_source"/package*.json
  export PATH=$installed/node_modules/.bin:$PATH
}

# tsc finds packages only in a node_modules above the sources, so it checks a copy of them.
lint_console() (
  use_console_linters
  local copy=$root/build/console-lint
  rm -rf "$copy"
  mkdir -p "$copy"
  cp -r "$console_source"/{src,styles,*.html,*.js,*.json} "$copy"
  ln -s "$installed/node_modules" "$copy"
  cd "$copy" || exit
  prettier --log-level warn --check .
  tsc
  eslint --max-warnings 0 src
)

format_console() (
  use_console_linters
  prettier --log-level warn --write "$console_source"
)
