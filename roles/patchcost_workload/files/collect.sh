flock "$WORK/.running" true
grep -q '^==patchcost== status$' "$WORK/.printed" || fail "the client did not run: $(tail -n 3 "$WORK/.errors")"
cat "$WORK/.printed"
rm "$WORK/.printed"
