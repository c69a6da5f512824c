#!/bin/sh
# Installs the programs that the tests use as independent peers, where missing: from Debian, and
# from npm at the versions in the lock file.
set -eu

packages="mbpoll mosquitto mosquitto-clients curl openssl nginx-light chromium fonts-noto-cjk systemd
make gcc g++ libc6-dev simavr libsimavr-dev libelf-dev gcc-avr avr-libc arduino-core-avr"
# A Node.js from elsewhere brings its own npm and headers, and Debian's would clash with them.
command -v npm >/dev/null || packages="$packages nodejs npm libnode-dev"

install_from_debian() {
    missing=""
    for package in $packages; do
        status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
        [ "$status" = installed ] || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    sudo=""
    [ "$(id -u)" = 0 ] || sudo=sudo
    echo "Installing:$missing" >&2
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

install_from_npm() {
    cd "$(dirname "$0")/../tests/line/plc/peers"
    wanted="$(node --version) $(cksum <package-lock.json)"
    [ "$(cat node_modules/.installed 2>/dev/null)" != "$wanted" ] || return 0
    echo "Installing the PLC peers from npm." >&2
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
    # Built against the installed headers, so that no binary and no header is downloaded.
    prefix=$(node --print 'path.resolve(process.execPath, "../..")')
    JOBS=max CPATH="$prefix/include" CXXFLAGS=-w npm_config_nodedir="$prefix" \
        npm_config_build_from_source=true npm rebuild node-snap7
    echo "$wanted" >node_modules/.installed
}

if command -v dpkg-query >/dev/null; then
    install_from_debian
else
    echo "This is not Debian. Install the equivalents of:" $packages >&2
fi
if command -v npm >/dev/null; then
    install_from_npm
fi
