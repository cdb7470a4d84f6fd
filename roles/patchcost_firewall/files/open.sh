# shellcheck shell=sh
run_runtime_undo firewall
[ -n "$SOURCES" ] || fail "the load host's address is not known; set patchcost_load_address"
for source in $SOURCES; do open_port "$source" "$OPEN_PORT"; done
