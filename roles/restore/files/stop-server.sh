# shellcheck shell=sh
stop_server
