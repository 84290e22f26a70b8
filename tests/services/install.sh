# shellcheck shell=bash disable=SC2154
# Sourced by ./dev, whose variables and helpers it uses. Installs the servers and programs that tests need.

services_source=$root/tests/services

install_minio() { install_environment "$services_source/minio.yml" "$1"; }

install_seaweedfs() { install_environment "$services_source/seaweedfs.yml" "$1"; }

install_documents() { install_environment "$services_source/documents.yml" "$1"; }

install_shells() { install_environment "$services_source/shells.yml" "$1"; }
install_trino() { install_environment "$services_source/trino.yml" "$1"; }

install_azurite() {
  say "fetching Azurite (once)"
  mkdir -p "$1"
  cp "$services_source"/azurite/* "$1"
  (cd "$1" && npm ci --loglevel=error --ignore-scripts --no-audit --no-fund --no-update-notifier)
}

install_google_emulators() {
  say "building the emulators of GCS and Pub/Sub (once)"
  go build -C "$services_source/google" -o "$1/emulators" .
}

# Prints the words of the command that starts a service, one to a line; for documents, shells and trino, a folder.
service_command() {
  case $1 in
    minio)
      install_once minio install_minio "$services_source/minio.yml"
      echo "$installed/bin/minio"
      ;;
    seaweedfs)
      install_once seaweedfs install_seaweedfs "$services_source/seaweedfs.yml"
      echo "$installed/bin/weed"
      ;;
    azurite)
      use_runtimes
      install_once azurite install_azurite "$services_source"/azurite/*
      printf '%s\n' "$runtimes/bin/node" "$installed/start.js"
      ;;
    google)
      use_runtimes
      install_once google install_google_emulators "$services_source"/google/*
      echo "$installed/emulators"
      ;;
    documents)
      install_once documents install_documents "$services_source/documents.yml"
      echo "$installed/bin"
      ;;
    shells)
      install_once shells install_shells "$services_source/shells.yml"
      echo "$installed/bin"
      ;;
    trino)
      install_once trino install_trino "$services_source/trino.yml"
      echo "$installed"
      ;;
    *)
      say "there is no service '$1': choose minio, seaweedfs, azurite, google, documents, shells or trino"
      exit 2
      ;;
  esac
}
