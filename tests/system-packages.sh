#!/bin/sh
# Installs the servers that the tests run against or, where it cannot, says what to install.
set -eu
PATH="$PATH:/usr/sbin"
missing=""
for pair in redis-server:redis-server prometheus:prometheus promtool:prometheus nginx:nginx-light openssl:openssl; do
    command -v "${pair%%:*}" >/dev/null || missing="$missing ${pair##*:}"
done
[ -n "$missing" ] || exit 0

sudo=""
[ "$(id -u)" = 0 ] || sudo="sudo -n"
if command -v apt-get >/dev/null && $sudo true 2>/dev/null; then
    echo "Installing:$missing"
    $sudo apt-get update -qq
    # shellcheck disable=SC2086
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing >/dev/null
else
    echo "The tests need these programs; install them, and run make test again:$missing" >&2
    echo "  Debian or Ubuntu: sudo apt-get install$missing" >&2
    echo "  macOS: brew install redis prometheus nginx openssl" >&2
    exit 1
fi
