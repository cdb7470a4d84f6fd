# shellcheck shell=sh disable=SC2034 # client-lib.sh reads `status`
(client "$COMMAND") || status=$?
# Only a client that takes a count is listened to.
if [ -n "$OPERATIONS" ]; then report stdout stderr; else report; fi
