#!/bin/sh
# Installs the programs that the tests use as independent peers, from Debian, where missing.
set -eu

packages="mbpoll mosquitto mosquitto-clients curl openssl chromium fonts-noto-cjk systemd
make gcc libc6-dev simavr libsimavr-dev libelf-dev gcc-avr avr-libc arduino-core-avr"

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian. Install the equivalents of:" $packages >&2
    exit 0
fi

missing=""
for package in $packages; do
    status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
    [ "$status" = installed ] || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

sudo=""
[ "$(id -u)" = 0 ] || sudo=sudo
echo "Installing:$missing" >&2
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
