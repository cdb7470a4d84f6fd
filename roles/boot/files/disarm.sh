# shellcheck shell=sh
mine
hold 0
disarm
