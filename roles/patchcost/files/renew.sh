# shellcheck shell=sh
hold 0
