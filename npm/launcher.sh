#!/bin/sh
# Starts this system's program for the plugin's hooks and banner, without Node. The package has it as bin/break-time.

system=$(PATH=/usr/bin:/bin:$PATH uname -sm)
case $system in
'Linux x86_64') program=programs/linux-x64/break-time ;;
'Linux aarch64') program=programs/linux-arm64/break-time ;;
'Darwin x86_64') program=programs/darwin-x64/break-time ;;
'Darwin arm64') program=programs/darwin-arm64/break-time ;;
MINGW* | MSYS* | CYGWIN*) program=bin/break-time.exe ;;
*) program=none ;;
esac

program=${0%/*}/../$program
if [ ! -f "$program" ]; then
    echo "break-time: this package has no program for $system" >&2
    # Never 2: a client takes that as an order to block the prompt.
    exit 1
fi
exec "$program" "$@"
